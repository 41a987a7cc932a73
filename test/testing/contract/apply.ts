import { ConfigMap, Deployment, Service } from '../../../lib/api/kinds.js';
import { workload } from './objects.js';

const fieldsOf = (object, manager) =>
  object.metadata.managedFields.find((entry) => entry.manager === manager)?.fieldsV1;
const them = { fieldManager: 'them' };

export function applyContract(api) {
  const metadata = { name: 'a' };

  it("removes the fields no longer applied, and keeps another manager's", async () => {
    await api.client.apply(ConfigMap, {
      metadata: { name: 'a', labels: { l: '1' } },
      data: { a: '1', b: '1', c: '1' },
    });
    await api.client.apply(ConfigMap, { metadata, data: { c: '1', d: '1' } }, them);
    const applied = await api.client.apply(ConfigMap, { metadata, data: { a: '2' } });
    expect(applied.data).toEqual({ a: '2', c: '1', d: '1' });
    expect(applied.metadata.labels).toBeUndefined();
    expect(await api.client.apply(ConfigMap, { metadata, data: { a: '2' } })).toEqual(applied);
  });

  it('hands a field to whoever changes it, and takes it back only by force', async () => {
    const mine = { metadata, data: { a: '1', b: '1' } };
    await api.client.apply(ConfigMap, mine);
    const edited = await api.client.patch(ConfigMap, 'a', { data: { a: '2' } }, them);
    expect([fieldsOf(edited, 'me'), fieldsOf(edited, 'them')]).toEqual([
      { 'f:data': { 'f:b': {} } },
      { 'f:data': { 'f:a': {} } },
    ]);
    await expect(api.client.apply(ConfigMap, mine, { force: false })).rejects.toMatchObject({
      code: 409,
      causes: [{ field: '.data.a' }],
    });
    expect(fieldsOf(await api.client.apply(ConfigMap, mine), 'them')).toBeUndefined();
  });

  it('removes created fields once their Update entry has been turned into an Apply entry', async () => {
    const env = [{ name: 'A', value: '1' }];
    await api.client.create(
      Deployment,
      workload('a', [
        { name: 'app', image: 'nginx', env, args: ['x'] },
        { name: 'old', image: 'x' },
      ]),
    );
    const sidecar = { op: 'add', path: '/spec/template/spec/containers/0', value: { name: 'proxy', image: 'envoy' } };
    const live = await api.client.patch(Deployment, 'a', [sidecar], them);
    const index = live.metadata.managedFields.findIndex(({ manager }) => manager === 'me');
    await api.client.patch(Deployment, 'a', [
      { op: 'replace', path: `/metadata/managedFields/${index}/operation`, value: 'Apply' },
    ]);
    const { spec } = await api.client.apply(Deployment, workload('a'));
    expect(spec.template.spec.containers.map(({ name, env, args }) => ({ name, env, args }))).toEqual([
      { name: 'proxy' },
      { name: 'app' },
    ]);
  });

  it('names list items by their keys, with the default protocol', async () => {
    const container = { name: 'app', image: 'nginx', ports: [{ containerPort: 80 }], args: ['x'] };
    const deployment = await api.client.apply(Deployment, workload('a', [container]));
    expect(fieldsOf(deployment, 'me')['f:spec']).toMatchObject({ 'f:selector': {} });
    expect(fieldsOf(deployment, 'me')['f:spec']['f:template']['f:spec']['f:containers']).toEqual({
      'k:{"name":"app"}': {
        '.': {},
        'f:args': {},
        'f:image': {},
        'f:name': {},
        'f:ports': { 'k:{"containerPort":80,"protocol":"TCP"}': { '.': {}, 'f:containerPort': {} } },
      },
    });
    const service = await api.client.apply(Service, {
      metadata: { name: 'a', finalizers: ['example.com/a'] },
      spec: { clusterIP: 'None', ports: [{ port: 80 }], selector: { app: 'web' } },
    });
    expect(fieldsOf(service, 'me')).toEqual({
      'f:metadata': { 'f:finalizers': { 'v:"example.com/a"': {} } },
      'f:spec': {
        'f:clusterIP': {},
        'f:ports': { 'k:{"port":80,"protocol":"TCP"}': { '.': {}, 'f:port': {} } },
        'f:selector': {},
      },
    });
  });

  it('merges the lists of a custom kind by their declared types', async () => {
    await api.client.apply(api.Widget, { metadata, spec: { args: ['t'], tags: ['t'], parts: [{ name: 't' }] } }, them);
    const { spec } = await api.client.apply(api.Widget, {
      metadata,
      spec: { args: ['m'], tags: ['m'], parts: [{ name: 'm' }] },
    });
    expect(spec).toEqual({ size: 1, args: ['m'], tags: ['t', 'm'], parts: [{ name: 't' }, { name: 'm' }] });
  });

  it('only creates under version 1, and never creates under a uid', async () => {
    const createOnly = () => api.client.apply(ConfigMap, { metadata: { name: 'a', resourceVersion: '1' } });
    const { uid } = (await createOnly()).metadata;
    await expect(createOnly()).rejects.toMatchObject({ code: 409 });
    await api.client.delete(ConfigMap, 'a');
    const underUid = () => api.client.apply(ConfigMap, { metadata: { name: 'a', uid } });
    await expect(underUid()).rejects.toMatchObject({ code: 409 });
    await createOnly();
    await expect(underUid()).rejects.toMatchObject({ code: 422 });
  });
}
