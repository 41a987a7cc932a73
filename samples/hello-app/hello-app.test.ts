import { findCondition } from 'kindsmith';
import { Deployment } from 'kindsmith/kinds';
import { TestCluster } from 'kindsmith/testing';
import { HelloApp } from './hello-app.js';
import { ImageResolver } from './image-resolver.js';
import operator from './operator.js';

const providers = [{ provide: ImageResolver, useValue: { resolve: async (name: string) => `${name}:1` } }];
const web = { metadata: { name: 'web' }, spec: { image: 'nginx', size: 3 } };

describe.each(['memory', 'real'] as const)('HelloApp (%s)', (backend) => {
  it('runs the resolved image, reports readiness, repairs drift and cleans up', async () => {
    await using cluster = await TestCluster.start(operator, { backend, providers });
    await cluster.apply(HelloApp, web);
    await cluster.settle();
    expect((await cluster.get(Deployment, 'web')).spec).toMatchObject({
      replicas: 3,
      template: { spec: { containers: [{ image: 'nginx:1' }] } },
    });

    await cluster.markReady(Deployment, 'web');
    await cluster.settle();
    const app = await cluster.get(HelloApp, 'web');
    expect(app.status.readyReplicas).toBe(3);
    expect(findCondition(app, 'Ready')?.status).toBe('True');

    await cluster.patch(Deployment, 'web', { spec: { replicas: 9 } });
    await cluster.settle();
    expect((await cluster.get(Deployment, 'web')).spec?.replicas).toBe(3);

    await cluster.delete(HelloApp, 'web');
    await cluster.settle();
    expect(await cluster.list(Deployment)).toEqual([]);
  });
});
