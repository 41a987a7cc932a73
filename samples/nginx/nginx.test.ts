import { Deployment } from 'kindsmith/kinds';
import { explore, TestCluster } from 'kindsmith/testing';
import { Nginx } from './nginx.js';
import operator from './operator.js';

const front = { metadata: { name: 'front' }, spec: { replicas: 2 } };

describe.each(['memory', 'real'] as const)('Nginx (%s)', (backend) => {
  it('runs the default image, and says how many pods are ready', async () => {
    await using cluster = await TestCluster.start(operator, { backend });
    const status = async () => {
      await cluster.settle();
      return (await cluster.get(Nginx, 'front')).status;
    };

    await cluster.apply(Nginx, front);
    expect(await status()).toMatchObject({ reason: 'Progressing', message: '0 of 2 pods are ready.' });
    expect((await cluster.get(Deployment, 'front')).spec?.template.spec?.containers[0].image).toBe('nginx:1.29');

    await cluster.setStatus(Deployment, 'front', { replicas: 2, readyReplicas: 1 });
    expect(await status()).toMatchObject({ reason: 'Progressing', message: '1 of 2 pods are ready.' });

    await cluster.markReady(Deployment, 'front');
    expect(await status()).toMatchObject({ reason: 'Available', message: '2 of 2 pods are ready.' });
  });
});

describe('Nginx', () => {
  it('ends the same after a crash or a failure at any write', async () => {
    await explore(operator, async (cluster) => {
      await cluster.apply(Nginx, front);
      await cluster.settle();
      await cluster.delete(Deployment, 'front');
      await cluster.patch(Nginx, 'front', { spec: { replicas: 4 } });
      await cluster.settle();
      expect((await cluster.get(Deployment, 'front')).spec?.replicas).toBe(4);
    });
  });
});
