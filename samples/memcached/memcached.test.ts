import { Deployment, Pod } from 'kindsmith/kinds';
import { checkRoundTrip, explore, TestCluster } from 'kindsmith/testing';
import { Memcached } from './memcached.js';
import { MemcachedV1alpha1 } from './memcached.v1alpha1.js';
import operator from './operator.js';

const sample = new URL('sample.yaml', import.meta.url);

describe.each(['memory', 'real'] as const)('Memcached (%s)', (backend) => {
  it('lists its pods, and announces its end', async () => {
    await using cluster = await TestCluster.start(operator, { backend });
    await cluster.applyFile(sample);
    await cluster.settle();
    const { metadata, spec } = (await cluster.get(Deployment, 'sessions')).spec!.template;
    await cluster.apply(Pod, { metadata: { name: 'sessions-a', labels: metadata?.labels }, spec });
    await cluster.settle();
    expect((await cluster.get(Memcached, 'sessions')).status.pods).toEqual(['sessions-a']);

    await cluster.delete(Memcached, 'sessions');
    await cluster.settle();
    expect(await cluster.events()).toMatchObject([{ reason: 'Deleting' }]);
    expect(await cluster.list(Deployment)).toEqual([]);
  });

  it('fills in the limit, refuses one that is too low, and keeps it through the old version', async () => {
    await using cluster = await TestCluster.start(operator, { backend });
    await cluster.applyFile(sample);
    await expect(cluster.patch(Memcached, 'sessions', { spec: { limitMiB: 100 } })).rejects.toThrow('spec.limitMiB');
    await cluster.patch(MemcachedV1alpha1, 'sessions', { spec: { replicas: 5 } });
    expect((await cluster.get(Memcached, 'sessions')).spec).toMatchObject({ size: 5, cacheMiB: 128, limitMiB: 160 });
  });
});

it('loses nothing between its versions', async () => {
  await expect(checkRoundTrip(operator)).resolves.not.toThrow();
});

it('ends the same after a crash or a failure at any write', async () => {
  const { writes } = await explore(operator, async (cluster) => {
    await cluster.applyFile(sample);
    await cluster.settle();
    await cluster.delete(Memcached, 'sessions');
  });
  expect(writes.filter(({ kind }) => kind === 'Deployment')).toHaveLength(1);
});
