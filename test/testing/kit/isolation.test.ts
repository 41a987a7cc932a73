import { Controller, defineKind, OnFinalize, OnReconcile, Owns, Watches } from 'kindsmith';
import { ClusterRole, ConfigMap, Namespace } from 'kindsmith/kinds';
import { TestCluster } from 'kindsmith/testing';
import { BACKENDS, namesOf, operatorOf, Site, site } from './site.js';

const Route = defineKind('routes.kit.example.com/v1', 'Route', 'routes');
const Monitor = defineKind('monitors.kit.example.com/v1', 'Monitor', 'monitors');

@Controller(Site)
@Watches(Monitor, { optional: true })
class Clingy {
  @Owns(ConfigMap)
  page() {
    return {};
  }

  @Owns(Route)
  route() {
    return { spec: { host: 'example.com' } };
  }

  @OnReconcile()
  async count({ status }, ctx) {
    status.passes = (await ctx.list(Monitor)).length;
  }

  @OnFinalize()
  never() {
    throw new Error('Not letting go.');
  }
}

describe.each(BACKENDS)('tests in a row (%s)', (backend) => {
  it.each(['first', 'second'])('give the %s a clean cluster, with stand-ins for foreign CRDs', async (name) => {
    await using cluster = await TestCluster.start(operatorOf(Clingy), { backend, namespaces: ['default', 'kit-two'] });
    expect(await Promise.all([Site, ConfigMap, Route].map((kind) => cluster.list(kind)))).toEqual([[], [], []]);
    expect(await cluster.find(Namespace, 'kit-left')).toBeUndefined();
    expect(await cluster.find(ClusterRole, 'kit-left')).toBeUndefined();

    await cluster.apply(Namespace, { metadata: { name: 'kit-left' } });
    await cluster.apply(ClusterRole, { metadata: { name: 'kit-left' } });
    await cluster.apply(Site, { metadata: { name: 'unwatched', namespace: 'kit-left' }, spec: {} });
    await cluster.apply(Site, site(name));
    await cluster.settle();
    expect(namesOf(await cluster.list(Route))).toEqual([name]);

    await cluster.apply(Monitor, { metadata: { name: 'late' } });
    await cluster.settle();
    expect((await cluster.get(Site, name)).status.passes).toBe(1);
  });
});
