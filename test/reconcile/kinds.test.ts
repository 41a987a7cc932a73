import { jest } from '@jest/globals';
import { IsString } from 'class-validator';
import { Controller, CustomResource, defineKind, OnFinalize, OnReconcile, Operator, Owns } from 'kindsmith';
import { Resource, ResourceStatus, Spec, Status, Waiting, Watches } from 'kindsmith';
import { ConfigMap, CustomResourceDefinition, Namespace, Secret } from 'kindsmith/kinds';
import { TestCluster } from 'kindsmith/testing';
import { eventually } from '../support/eventually.js';
import { BACKENDS, Rig } from './rig.js';

class TenantSpec {
  @IsString() owner = 'nobody';
}

@CustomResource({ group: 'kinds.example.com', version: 'v1', scope: 'Cluster' })
class Tenant extends Resource {
  @Spec() spec!: TenantSpec;
  @Status() status!: ResourceStatus;
}

@CustomResource({ group: 'theirs.example.com', version: 'v1', external: true })
class Ticket extends Resource {
  @Spec() spec!: TenantSpec;
  @Status() status!: ResourceStatus;
}

const Monitor = defineKind('optional.example.com/v1', 'Monitor', 'monitors');

describe.each(BACKENDS)('controllers, %s', (backend) => {
  let cluster;
  const start = async (...controllers) =>
    (cluster = await TestCluster.start(new Operator({ name: 'kinds', controllers }), { backend }));
  const apply = async (kind, name, content = {}, labels?) => {
    await cluster.apply(kind, { metadata: { name, labels }, ...content });
    await cluster.settle();
  };
  jest.setTimeout(240_000);
  afterEach(() => cluster.stop());

  it('handle a built-in kind by selector and filter, and an external kind, with Events instead of status', async () => {
    @Controller(ConfigMap, { selector: { mirror: 'yes' }, filter: ({ data }) => data !== undefined })
    class Mirror {
      @Owns(Secret) copy({ data }) {
        return { stringData: data };
      }
    }
    @Controller(Ticket)
    class Triage {
      @OnReconcile() wait() {
        throw new Waiting('Queued', 'In the queue.');
      }
    }
    await start(Mirror, Triage);
    await apply(ConfigMap, 'unlabelled', { data: { a: '1' } });
    await apply(ConfigMap, 'empty', {}, { mirror: 'yes' });
    await apply(ConfigMap, 'wanted', { data: { a: '1' } }, { mirror: 'yes' });
    await apply(Ticket, 'one', { spec: {} });
    expect(await cluster.list(Secret, { namespace: 'default' })).toMatchObject([
      { metadata: { name: 'wanted' }, data: { a: 'MQ==' } },
    ]);
    expect(await cluster.events(Ticket)).toMatchObject([{ reason: 'Queued', message: 'In the queue.' }]);
    expect(
      cluster.writes.filter(({ subresource, name }) => subresource || name.includes('theirs.example.com')),
    ).toEqual([]);
  });

  it('handle a cluster-scoped kind, several at once, each with its own children and finalizer', async () => {
    const finalized = [];
    @Controller(Tenant)
    class TenantController {
      @Owns(Namespace) home({ metadata }) {
        return { metadata: { name: `tenant-${metadata.name}` } };
      }
      @Owns(ConfigMap, { after: 'home' }) settings({ metadata }) {
        return { metadata: { name: 'settings', namespace: `tenant-${metadata.name}` } };
      }
    }
    @Controller(Tenant, { selector: 'billed' })
    class Billing {
      @Owns(ConfigMap) invoice() {
        return { metadata: { name: 'invoice', namespace: 'default' } };
      }
      @OnFinalize() close({ metadata }) {
        finalized.push(metadata.name);
      }
    }
    const maps = async () =>
      (await cluster.list(ConfigMap, { selector: 'kindsmith.dev/operator=kinds' })).map(
        ({ metadata }) => metadata.name,
      );
    await start(Billing, TenantController);
    await apply(Tenant, 'acme', { spec: {} }, { billed: 'yes' });
    expect(await maps()).toEqual(['invoice', 'settings']);
    expect(await cluster.get(Tenant, 'acme')).toMatchObject({
      metadata: { finalizers: ['kinds.kindsmith.dev/billing'] },
      status: { conditions: [{ type: 'Ready', status: 'True' }] },
    });
    // Out of the selector, and still it must be let go.
    await apply(Tenant, 'acme', { spec: {} });
    await cluster.delete(Tenant, 'acme');
    await cluster.settle();
    expect([finalized, await maps()]).toEqual([['acme'], []]);
    expect((await cluster.get(Namespace, 'tenant-acme')).metadata.deletionTimestamp).toBeUndefined();
  });

  it('start without an optional kind, use it once it is there, and go on when it is removed', async () => {
    @Watches(Monitor, { optional: true })
    @Controller(Rig)
    class RigController {
      @Owns(Monitor, { optional: true }) monitor() {
        return { spec: { path: '/metrics' } };
      }
      @OnReconcile() async count({ status }, ctx) {
        status.note = `${(await ctx.list(Monitor)).length}`;
      }
    }
    const status = async () => (await cluster.get(Rig, 'rig')).status;
    await start(RigController);
    await apply(Rig, 'rig', { spec: {} });
    expect(await status()).toMatchObject({ note: '0', conditions: [{ status: 'True' }] });
    await apply(Monitor, 'first');
    expect([(await status()).note, (await cluster.get(Monitor, 'rig')).spec]).toEqual(['2', { path: '/metrics' }]);
    await cluster.delete(CustomResourceDefinition, 'monitors.optional.example.com');
    await eventually(async () => {
      await cluster.advance('1m', { allowErrors: true });
      expect(await status()).toMatchObject({ note: '0', conditions: [{ status: 'True' }] });
    });
  });
});
