import { findCondition } from 'kindsmith';
import { Pod, Secret, Service, StatefulSet } from 'kindsmith/kinds';
import { explore, TestCluster } from 'kindsmith/testing';
import operator from './operator.js';
import { RedisAdmin, type Replication, type Server } from './redis-admin.js';
import { Redis } from './redis.js';

const HOSTS = ['127.0.0.10', '127.0.0.11', '127.0.0.12'];

/** Three servers that have just started. */
class FakeRedis {
  servers = new Map<string, Replication>(HOSTS.map((host) => [host, { follows: 'nobody', offset: 0 }]));
  providers = [{ provide: RedisAdmin, useValue: this }];
  state = () => HOSTS.map((host) => this.servers.get(host)?.follows ?? (this.servers.has(host) ? 'primary' : 'down'));
  inspect = async ({ host }: Server) => this.servers.get(host);
  follow = async ({ host }: Server, follows?: string) => void this.servers.set(host, { follows, offset: 1 });
}

function setReady(cluster: TestCluster, index: number, status: 'True' | 'False') {
  return cluster.setStatus(Pod, `carts-${index}`, { podIP: HOSTS[index], conditions: [{ type: 'Ready', status }] });
}

async function startServers(cluster: TestCluster) {
  await cluster.applyFile(new URL('sample.yaml', import.meta.url));
  const labels = { 'app.kubernetes.io/name': 'redis', 'app.kubernetes.io/instance': 'carts' };
  for (const index of HOSTS.keys()) {
    const spec = { containers: [{ name: 'redis', image: 'redis' }] };
    await cluster.apply(Pod, { metadata: { name: `carts-${index}`, labels }, spec });
    await setReady(cluster, index, 'True');
  }
  await cluster.settle();
}

describe.each(['memory', 'real'] as const)('Redis (%s)', (backend) => {
  it('keeps its password across changes and restarts', async () => {
    await using cluster = await TestCluster.start(operator, { backend });
    await cluster.apply(Redis, { metadata: { name: 'solo' } });
    await cluster.settle();
    const { data } = await cluster.get(Secret, 'solo');
    await cluster.restart();
    await cluster.patch(Redis, 'solo', { spec: { image: 'redis:9' } });
    await cluster.settle();
    expect((await cluster.get(Secret, 'solo')).data).toEqual(data);
    expect((await cluster.get(StatefulSet, 'solo')).spec).toMatchObject({
      replicas: 1,
      template: { spec: { containers: [{ image: 'redis:9' }] } },
    });
  });

  it('promotes the replica that has most, once the kubelet too has lost the primary', async () => {
    const fake = new FakeRedis();
    await using cluster = await TestCluster.start(operator, { backend, providers: fake.providers });
    await startServers(cluster);
    expect(fake.state()).toEqual(['primary', HOSTS[0], HOSTS[0]]);

    fake.servers.delete(HOSTS[0]);
    fake.servers.get(HOSTS[2])!.offset = 9;
    await cluster.advance('15s');
    expect(findCondition(await cluster.get(Redis, 'carts'), 'Ready')?.reason).toBe('NoPrimary');

    await setReady(cluster, 0, 'False');
    await cluster.settle();
    expect(fake.state()).toEqual(['down', HOSTS[2], 'primary']);
    expect(Object.values((await cluster.get(Service, 'carts')).spec?.selector ?? {})).toEqual(['carts-2']);
  });
});

it('promotes no server that may be empty', async () => {
  const fake = new FakeRedis();
  fake.servers.delete(HOSTS[0]);
  await using cluster = await TestCluster.start(operator, { providers: fake.providers });
  await startServers(cluster);
  await setReady(cluster, 0, 'False');
  await cluster.advance('1m');
  expect(fake.state()).toEqual(['down', 'nobody', 'nobody']);
});

it('ends with one primary after a crash or a failure at any write', async () => {
  const { runs } = await explore(
    operator,
    async (cluster, fake) => {
      await startServers(cluster);
      await cluster.advance('15s');
      fake.servers.delete(HOSTS[0]);
      await setReady(cluster, 0, 'False');
    },
    { outside: () => new FakeRedis() },
  );
  expect(runs).toBeGreaterThan(20);
});
