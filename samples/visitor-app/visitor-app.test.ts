import { findCondition } from 'kindsmith';
import { ConfigMap, Deployment, Service } from 'kindsmith/kinds';
import { explore, TestCluster } from 'kindsmith/testing';
import operator from './operator.js';
import { VisitorApp } from './visitor-app.js';

const sample = new URL('sample.yaml', import.meta.url);

describe.each(['memory', 'real'] as const)('VisitorApp (%s)', (backend) => {
  let cluster: TestCluster;
  const template = async () => (await cluster.get(Deployment, 'lobby')).spec?.template;
  async function settled() {
    await cluster.settle();
    return cluster.get(VisitorApp, 'lobby');
  }

  beforeEach(async () => {
    cluster = await TestCluster.start(operator, { backend });
    await cluster.applyFile(sample);
    await cluster.settle();
  });
  afterEach(() => cluster.stop());

  it('serves the message, and rolls the pods when it changes', async () => {
    expect((await cluster.get(Service, 'lobby')).spec?.ports).toMatchObject([{ port: 80 }]);
    const before = await template();
    await cluster.patch(VisitorApp, 'lobby', { spec: { visitorMessage: '<b>Closed' } });
    await cluster.settle();
    expect((await cluster.get(ConfigMap, 'lobby')).data?.['index.html']).toContain('&lt;b>Closed');
    expect((await template())?.metadata).not.toEqual(before?.metadata);
  });

  it('goes from Pending to Running, and to Failed when a rollout is stuck', async () => {
    expect((await settled()).status.phase).toBe('Pending');
    await cluster.markReady();
    const running = await settled();
    expect(running.status).toMatchObject({ phase: 'Running', replicas: 2, readyReplicas: 2 });
    expect(findCondition(running, 'Ready')?.status).toBe('True');
    await cluster.setStatus(Deployment, 'lobby', { conditions: [{ type: 'Progressing', status: 'False' }] });
    expect((await settled()).status.phase).toBe('Failed');
  });

  it('writes nothing after a restart, and drops a limit that is no longer asked for', async () => {
    cluster.clearWrites();
    await cluster.restart();
    await cluster.settle();
    expect(cluster.writes).toEqual([]);
    await cluster.patch(VisitorApp, 'lobby', { spec: { resources: { limits: null } } });
    await cluster.settle();
    expect((await template())?.spec?.containers[0].resources?.limits?.memory).toBeUndefined();
  });
});

it('ends the same after a crash or a failure at any write', async () => {
  const { writes } = await explore(operator, async (cluster) => {
    await cluster.applyFile(sample);
    await cluster.settle();
    await cluster.patch(VisitorApp, 'lobby', { spec: { visitorMessage: 'Closed', port: 8080 } });
  });
  expect(writes.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['ConfigMap', 'Deployment', 'Service']));
});
