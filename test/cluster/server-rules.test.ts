// How children meet what only a real API server does: defaults, canonical forms and immutable fields.
import { ConfigMap, Deployment, Secret, Service } from 'kindsmith/kinds';
import { deployment, map, rigOn } from '../reconcile/rig.js';

const rig = rigOn('real');

it('sends no write at rest or after a restart, whatever the server normalised', async () => {
  await rig.run({
    deployment: () =>
      deployment({
        resources: { requests: { cpu: '0.5', memory: '1024Mi' }, limits: {} },
        env: [{ name: 'EMPTY', value: '' }],
        args: [],
        stdin: false,
        ports: [{ containerPort: 80 }],
      }),
    service: () => ({ spec: { ports: [{ port: 80 }], selector: { app: 'web' }, externalIPs: [] } }),
    secret: () => ({ stringData: { user: 'admin' } }),
    maps: () => map('empty'),
  });
  rig.cluster.clearWrites();
  await rig.cluster.restart();
  await rig.cluster.advance('1h');
  await rig.run();
  expect(rig.cluster.writes).toEqual([{ verb: 'update', kind: 'Rig', ...rig.key(), subresource: 'status' }]);
});

it("leaves an autoscaler's replicas and an injected container in place", async () => {
  const unscaled = (image) => () => ({ spec: { ...deployment({ image }).spec, replicas: undefined } });
  await rig.run({ deployment: unscaled('one') });
  const spec = { replicas: 7, template: { spec: { containers: [{ name: 'sidecar', image: 'proxy' }] } } };
  await rig.cluster.client.patch(Deployment, rig.key(), { spec }, { strategic: true, fieldManager: 'mesh' });
  rig.cluster.clearWrites();
  await rig.cluster.settle();
  expect(rig.cluster.writes.filter(({ kind }) => kind === 'Deployment')).toEqual([]);
  await rig.run({ deployment: unscaled('two') });
  const live = (await rig.find(Deployment)).spec;
  expect([live.replicas, ...live.template.spec.containers.map(({ image }) => image).sort()]).toEqual([
    7,
    'proxy',
    'two',
  ]);
});

it('replaces a list item whose key changed, and drops one that is gone', async () => {
  const ports =
    (...numbers) =>
    () => ({ spec: { ports: numbers.map((port) => ({ name: `p${port}`, port })) } });
  await rig.run({ service: ports(80, 443) });
  await rig.run({ service: ports(8080) });
  expect((await rig.find(Service)).spec.ports.map(({ port }) => port)).toEqual([8080]);
});

it('names the immutable field that was refused, keeps the child, and retries slowly', async () => {
  await rig.run({ deployment: () => deployment() });
  const { uid } = (await rig.find(Deployment)).metadata;
  await expect(rig.run({ deployment: () => deployment({ app: 'other' }) })).rejects.toThrow('was refused');
  expect(await rig.ready()).toMatchObject({
    reason: 'ChildRefused',
    message: expect.stringContaining('spec.selector'),
  });
  rig.cluster.clearWrites();
  await rig.cluster.advance('20s');
  expect(rig.cluster.writes).toEqual([]);
  expect((await rig.find(Deployment)).metadata.uid).toBe(uid);
});

it('recreates on request, but not into something invalid', async () => {
  await rig.run({ replacedDeployment: () => deployment() });
  const { uid } = (await rig.find(Deployment)).metadata;
  await expect(rig.run({ replacedDeployment: () => deployment({ app: 'other', image: '' }) })).rejects.toThrow(
    'was refused',
  );
  expect((await rig.find(Deployment)).metadata.uid).toBe(uid);
  await rig.run({ replacedDeployment: () => deployment({ app: 'other' }) });
  expect((await rig.find(Deployment)).spec.selector.matchLabels).toEqual({ app: 'other' });
});

it('recreates an immutable ConfigMap', async () => {
  await rig.run({ replaced: () => ({ immutable: true, data: { a: '1' } }) });
  await rig.run({ replaced: () => ({ immutable: true, data: { a: '2' } }) });
  expect((await rig.find(ConfigMap)).data).toEqual({ a: '2' });
});

it("keeps a Secret's value out of the server's refusal", async () => {
  const secret = () => ({
    type: 'kubernetes.io/dockerconfigjson',
    stringData: { '.dockerconfigjson': 'hunter2-value' },
  });
  await expect(rig.run({ secret })).rejects.toThrow('was refused');
  expect(JSON.stringify([await rig.ready(), await rig.events()])).not.toMatch(/hunter2|aHVudGVy/);
  expect(await rig.find(Secret)).toBeUndefined();
});
