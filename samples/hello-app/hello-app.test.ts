import { findCondition } from 'kindsmith';
import { Deployment } from 'kindsmith/kinds';
import { build, explore, resolve, TestCluster, TestContext } from 'kindsmith/testing';
import { HelloAppController } from './hello-app.controller.js';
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

describe('HelloApp', () => {
  it('refuses a negative size', async () => {
    await using cluster = await TestCluster.start(operator);
    await expect(cluster.apply(HelloApp, { ...web, spec: { image: 'nginx', size: -1 } })).rejects.toThrow('spec.size');
  });

  it('keeps the Deployment while the registry is down, and catches up afterwards', async () => {
    await using cluster = await TestCluster.start(operator);
    await cluster.applyFile(new URL('sample.yaml', import.meta.url));
    await cluster.settle();
    const [{ metadata }] = await cluster.list(HelloApp);
    const imageOf = async () => (await cluster.get(Deployment, metadata)).spec?.template.spec?.containers[0].image;
    const before = await imageOf();

    const registry = cluster.resolve(ImageResolver);
    registry.resolve = () => Promise.reject(new Error('The registry is down.'));
    await cluster.patch(HelloApp, metadata, { spec: { image: 'httpd' } });
    await expect(cluster.settle()).rejects.toThrow('The registry is down.');
    expect(await imageOf()).toBe(before);

    registry.resolve = async (name) => `${name}:2`;
    await cluster.advance('1s');
    expect(await imageOf()).toBe('httpd:2');
  });

  it('ends the same after a crash or a failure at any write', async () => {
    const { writes } = await explore(
      operator,
      async (cluster) => {
        await cluster.apply(HelloApp, web);
        await cluster.settle();
        await cluster.markReady();
        await cluster.settle();
        await cluster.patch(HelloApp, 'web', { spec: { size: 5 } });
      },
      { providers },
    );
    expect(writes.filter(({ kind }) => kind === 'Deployment')).toHaveLength(2);
  });
});

describe('HelloAppController', () => {
  const controller = resolve(operator, HelloAppController, { providers });

  it('asks for one pod by default', async () => {
    const app = build(HelloApp, { spec: { image: 'nginx' } });
    expect((await controller.deployment(app)).spec?.replicas).toBe(1);
  });

  it('reports the ready pods', () => {
    const app = build(HelloApp, web);
    controller.report(app, new TestContext(app).withChild(Deployment, { status: { readyReplicas: 2 } }));
    expect(app.status.readyReplicas).toBe(2);
  });
});
