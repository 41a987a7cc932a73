import { IsInt, IsOptional, IsString, ValidateBy } from 'class-validator';
import { Converts, CustomResource, Denied, OnMutate, OnValidate, Operator, Resource, Spec, Status } from 'kindsmith';
import { ConfigMap } from 'kindsmith/kinds';
import { TestCluster } from 'kindsmith/testing';
import { injectable } from 'tsyringe';

const [group, kind] = ['backends.example.com', 'Queue'];
const odd = ValidateBy({
  name: 'odd',
  validator: { validate: (n) => n % 2 === 1, defaultMessage: () => 'must be odd' },
});

class OldSpec {
  @IsInt() @odd replicas!: number;
  @IsOptional() @IsString() note?: string;
  @IsInt() port = 80;
  @IsOptional() @IsString() legacy?: string;
}

class NewSpec {
  @IsInt() size!: number;
  @IsOptional() @IsString() note?: string;
  @IsInt() port = 80;
  @IsString() image = 'stock';
  @IsOptional() @IsString() creator?: string;
}

class OldStatus {
  @IsString() phase?: string;
}

class NewStatus extends OldStatus {
  @IsInt() depth?: number;
}

@CustomResource({ group, kind, version: 'v1' })
class Old extends Resource {
  @Spec() spec!: OldSpec;
  @Status() status!: OldStatus;
}

@CustomResource({ group, kind, version: 'v2', storage: true })
class New extends Resource {
  @Spec() spec!: NewSpec;
  @Status() status!: NewStatus;
}

class Quota {
  most = 1;
}

@injectable()
class Hooks {
  constructor(private readonly quota: Quota) {}

  @OnMutate(New, { operations: ['CREATE'] })
  sign({ spec }, _old, { user }) {
    spec.creator = user.username;
  }

  @OnValidate(New)
  check({ spec }) {
    if (spec.size > this.quota.most) throw new Denied('is over the quota', { field: 'spec.size' });
  }

  // The label keeps it off the ConfigMaps of other tests.
  @OnValidate(ConfigMap, { selector: { [group]: 'locked' }, operations: ['UPDATE'] })
  lock() {
    throw new Denied('is locked');
  }

  @Converts(Old, New)
  up({ spec: { replicas, ...spec }, status }) {
    return { spec: { ...spec, size: replicas }, status };
  }

  @Converts(New, Old)
  down({ spec: { size, ...spec }, status }) {
    return { spec: { ...spec, replicas: size }, status };
  }
}

const operator = new Operator({ name: 'backends', webhooks: [Hooks] });

describe.each(['memory', 'real'])('webhooks (%s)', (backend) => {
  let cluster, client;
  beforeAll(async () => {
    cluster = await TestCluster.start(operator, { backend, providers: [{ provide: Quota, useValue: { most: 9 } }] });
    ({ client } = cluster);
  });
  afterAll(() => cluster.stop());

  const specOf = async (name, version = New) => ({ ...(await client.get(version, name)).spec });
  const RICH = { size: 1, port: 80, image: 'mine', creator: 'admin' };
  const rich = (name) => client.create(New, { metadata: { name }, spec: RICH }, { fieldManager: 'other' });

  it('are in force as soon as the cluster has started', async () => {
    const metadata = { name: 'locked', labels: { [group]: 'locked' } };
    await client.create(ConfigMap, { metadata });
    await expect(client.update(ConfigMap, { metadata: { name: 'locked' } })).rejects.toMatchObject({
      code: 403,
      message: 'admission webhook "backends.validate.configmaps.v1" denied the request: is locked',
    });
  });

  it('mutate and validate a write through either version', async () => {
    await client.create(Old, { metadata: { name: 'signed' }, spec: { replicas: 9 } });
    expect(await specOf('signed')).toEqual({ size: 9, port: 80, image: 'stock', creator: 'admin' });
    const refusal = (version, spec) => expect(client.patch(version, 'signed', { spec })).rejects;
    await refusal(Old, { replicas: 11 }).toMatchObject({ code: 422, causes: [{ field: 'spec.size' }] });
    await refusal(New, { size: 10 }).toThrow('spec.size: is over the quota');
    await refusal(Old, { replicas: 2 }).toThrow(/spec.replicas: .*must be odd/);
    expect((await client.patch(New, 'signed', { spec: { size: 2 } })).spec.size).toBe(2);
  });

  it.each([
    ['patch', ({ metadata }) => client.patch(Old, metadata.name, { spec: { replicas: 3 } })],
    ['update', (old) => client.update(Old, { ...old, spec: { replicas: 3 } })],
    ['apply', ({ metadata: { name } }) => client.apply(Old, { metadata: { name }, spec: { replicas: 3 } })],
    [
      'replacement',
      ({ metadata: { name, resourceVersion } }) =>
        client.update(Old, { metadata: { name, resourceVersion }, spec: { replicas: 3 } }),
    ],
    [
      'wipe-of-annotations',
      ({ metadata }) => client.patch(Old, metadata.name, { metadata: { annotations: null }, spec: { replicas: 3 } }),
    ],
  ])('keep newer fields through an older %s', async (name, write) => {
    await rich(name);
    await client.patchStatus(New, name, { status: { depth: 5 } });
    await write(await client.get(Old, name));
    const { metadata, spec, status } = await client.get(New, name);
    expect([{ ...spec }, status.depth, metadata.annotations]).toEqual([{ ...RICH, size: 3 }, 5, undefined]);
  });

  it('do not bring back older values from a saved copy', async () => {
    await rich('saved');
    const { annotations } = (await client.get(Old, 'saved')).metadata;
    await client.patch(New, 'saved', { spec: { image: 'newer' } });
    await client.apply(Old, { metadata: { name: 'saved', annotations }, spec: { replicas: 3 } });
    expect(await specOf('saved')).toEqual({ ...RICH, size: 3, image: 'newer' });
  });

  it('keep newer status through an older status write, which is no change of spec', async () => {
    await rich('status');
    await client.patchStatus(New, 'status', { status: { depth: 5 } });
    await client.patchStatus(Old, 'status', { status: { phase: 'Running' } });
    const { metadata, spec, status } = await client.get(New, 'status');
    expect([{ ...spec }, { ...status }, metadata.generation]).toEqual([RICH, { depth: 5, phase: 'Running' }, 1]);
  });

  it('keep an older field through a newer replacement', async () => {
    const { metadata } = await client.create(Old, { metadata: { name: 'legacy' }, spec: { replicas: 1, legacy: 'x' } });
    await client.update(New, {
      metadata: { name: 'legacy', resourceVersion: metadata.resourceVersion },
      spec: { size: 3 },
    });
    expect(await specOf('legacy', Old)).toEqual({ replicas: 3, port: 80, legacy: 'x' });
  });

  it.each([
    ['older-older', [Old, { replicas: 1, note: 'n', port: 81, legacy: 'x' }], [Old, { replicas: 3 }]],
    ['older-newer', [Old, { replicas: 1, note: 'n', port: 81 }], [New, { size: 3 }]],
    ['newer-older', [New, { size: 1, note: 'n', port: 81 }], [Old, { replicas: 3 }]],
  ])('let an apply remove what its manager no longer sets: %s', async (name, ...applies) => {
    for (const [version, spec] of applies) {
      await client.apply(version, { metadata: { name }, spec });
      await client.patch(New, name, { spec: { image: 'mine' } }, { fieldManager: 'other' });
    }
    expect(await specOf(name)).toEqual({ ...RICH, size: 3 });
    expect(await specOf(name, Old)).toEqual({ replicas: 3, port: 80 });
  });

  it('go on after a restart', async () => {
    await cluster.restart();
    await client.create(Old, { metadata: { name: 'restarted' }, spec: { replicas: 1 } });
    expect((await specOf('restarted')).creator).toBe('admin');
  });
});
