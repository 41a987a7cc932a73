import { randomUUID } from 'node:crypto';
import { Controller, KubeClient, OnFinalize, OnReconcile, Owns, Permission } from 'kindsmith';
import { ConfigMap, Secret } from 'kindsmith/kinds';
import { explore, ExploreError } from 'kindsmith/testing';
import { BACKENDS, operatorOf, Site, site } from './site.js';

const create = (cluster) => cluster.apply(Site, site('a'));
const failureOf = (exploration) =>
  exploration.then(
    () => Promise.reject(new Error('explore found nothing.')),
    (error) => error,
  );

class Cloud {
  buckets = new Map();

  create(label) {
    const id = randomUUID();
    this.buckets.set(id, label);
    return id;
  }

  find(label) {
    return [...this.buckets].find(([, known]) => known === label)?.[0];
  }
}

function outside() {
  const cloud = new Cloud();
  return { cloud, providers: [{ provide: Cloud, useValue: cloud }], state: () => ({ buckets: cloud.buckets }) };
}

@Controller(Site)
class RandomName {
  @Owns(ConfigMap)
  config() {
    return { metadata: { name: `page-${randomUUID()}` } };
  }
}

@Controller(Site)
class BucketTwice {
  constructor(readonly cloud: Cloud) {}

  @OnReconcile()
  bucket({ status, metadata }) {
    status.note ??= this.cloud.create(metadata.name);
  }
}

@Controller(Site)
class Careful {
  constructor(readonly cloud: Cloud) {}

  @Owns(Secret, { createOnly: true })
  password() {
    return { stringData: { password: randomUUID() } };
  }

  @OnReconcile()
  bucket({ status, metadata }) {
    status.note = this.cloud.find(metadata.name) ?? this.cloud.create(metadata.name);
  }

  @OnFinalize()
  release({ metadata }) {
    this.cloud.buckets.delete(this.cloud.find(metadata.name));
  }
}

describe.each(BACKENDS)('explore (%s)', (backend) => {
  it('finds a child with a random name', async () => {
    const error = await failureOf(explore(operatorOf(RandomName), create, { backend }));
    expect(error).toBeInstanceOf(ExploreError);
    expect(error.step).toBe('no fault');
    expect(error.message).toMatch(/does not stay quiet[^]*ConfigMap default\/page-\S+ is new/);
  });

  it('finds an external resource that is made twice', async () => {
    const error = await failureOf(explore(operatorOf(BucketTwice), create, { backend, outside }));
    expect(error.step).toBe('crash before write 1');
    expect(error.message).toMatch(/^With a crash before write 1 \(update Site default\/a \(status\)\), the end state/);
    expect(error.message).toMatch(/outside\.buckets \(\["[^"]+"\], then \["[^"]+","[^"]+"\]\)/);
  });
});

describe('explore', () => {
  it('passes an operator that looks before it creates, whatever is random in it', async () => {
    const { runs, writes } = await explore(
      operatorOf(Careful),
      async (cluster, { cloud }) => {
        await Promise.all([create(cluster), cluster.apply(Site, site('b'))]);
        await cluster.settle();
        await cluster.delete(Site, 'b');
        await cluster.settle();
        expect([...cloud.buckets.values()]).toEqual(['a']);
      },
      { outside },
    );
    expect(writes).toHaveLength(7);
    expect(runs).toBe(2 + 3 * 7);
  });

  it('replays one step, and names the steps when there is no such one', async () => {
    const replay = (step) => explore(operatorOf(BucketTwice), create, { outside, replay: step });
    expect((await failureOf(replay('failure of write 1'))).message).toContain("{ replay: 'failure of write 1' }");
    expect((await replay('crash after write 1')).runs).toBe(3);
    await expect(replay('crash after write 9')).rejects.toThrow("from 'crash before write 1' to 'failure of write 1'");
  });

  it('finds a second child whose generated name was lost in a crash', async () => {
    @Controller(Site)
    @Permission(ConfigMap, ['create'])
    class Forgetful {
      constructor(readonly client: KubeClient) {}

      @OnReconcile()
      async page({ status }) {
        const metadata = { namespace: 'default', name: `page-${randomUUID()}` };
        status.note ??= (await this.client.create(ConfigMap, { metadata })).metadata.name;
      }
    }
    const error = await failureOf(explore(operatorOf(Forgetful), create));
    expect(error.message).toMatch(/crash after write 1 .*\n {2}the ConfigMap objects are \["[^"]+","[^"]+"\]/);
  });

  it('finds a failed write that a handler swallows', async () => {
    @Controller(Site)
    @Owns(ConfigMap)
    class Careless {
      @OnReconcile()
      page(_, ctx) {
        return ctx.apply(ConfigMap, {}).catch(() => {});
      }
    }
    const error = await failureOf(explore(operatorOf(Careless), create));
    expect(error.step).toBe('failure of write 1');
    expect(error.message).toContain('ConfigMap default/a is gone');
  });

  it('leaves aside the fields that it is told to', async () => {
    @Controller(Site)
    class Counting {
      @OnReconcile()
      count({ status }) {
        status.passes = (status.passes ?? 0) + 1;
      }
    }
    await expect(explore(operatorOf(Counting), create)).rejects.toThrow('Site default/a at status.passes (1, then 2)');
    expect((await explore(operatorOf(Counting), create, { ignore: ['status.passes'] })).runs).toBe(5);
  });

  it('names the step at which an assertion of the scenario fails, and keeps the cause', async () => {
    const scenario = async (cluster, { cloud }) => {
      await create(cluster);
      await cluster.settle();
      if (cloud.buckets.size > 1) throw new RangeError('too many');
    };
    const error = await failureOf(explore(operatorOf(BucketTwice), scenario, { outside }));
    expect(error.message).toMatch(/crash before write 1 .*the scenario fails:\n {2}too many/);
    expect(error.cause).toBeInstanceOf(RangeError);
  });

  it('refuses a scenario in which nothing is written', async () => {
    await expect(explore(operatorOf(RandomName), () => {})).rejects.toThrow('nothing to explore');
  });
});
