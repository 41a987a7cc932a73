import { defineKind } from '../../../lib/api/kind.js';
import { ConfigMap, Deployment, Secret, Service, StatefulSet } from '../../../lib/api/kinds.js';

export const workload = (name, containers = [{ name: 'app', image: 'nginx' }], labels = { app: 'web' }) => ({
  metadata: { name },
  spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
});

const refusal = (request) =>
  request.then(
    () => 'accepted',
    ({ code, reason }) => `${code} ${reason}`,
  );

export function objectContract(api) {
  const metadata = { name: 'a' };
  const widget = (spec = {}) => api.client.apply(api.Widget, { metadata, spec });

  it('gives a new object its identity, and refuses a second of that name', async () => {
    const created = await api.client.create(ConfigMap, { metadata, data: { k: 'v' } });
    expect(created.metadata).toMatchObject({
      namespace: api.client.namespace,
      uid: expect.stringMatching(/^[\da-f-]{36}$/),
      creationTimestamp: expect.stringMatching(/^\d{4}.*:\d\dZ$/),
    });
    expect(created.metadata.generation).toBeUndefined();
    expect(await api.client.get(ConfigMap, 'a')).toEqual(created);
    expect(await refusal(api.client.create(ConfigMap, { metadata }))).toBe('409 AlreadyExists');
  });

  it('generates a different name each time', async () => {
    const create = async () => (await api.client.create(ConfigMap, { metadata: { generateName: 'a-' } })).metadata.name;
    const names = [await create(), await create()];
    expect(names[0]).toMatch(/^a-[a-z\d]{5}$/);
    expect(names[1]).not.toBe(names[0]);
  });

  it('answers 404 for a missing object, namespace or kind', async () => {
    expect(await refusal(api.client.patch(ConfigMap, 'a', {}))).toBe('404 NotFound');
    expect(await refusal(api.client.create(ConfigMap, { metadata: { name: 'a', namespace: 'nowhere' } }))).toBe(
      '404 NotFound',
    );
    await expect(api.client.list(defineKind('absent.example.com/v1', 'A', 'as'))).rejects.toMatchObject({ code: 404 });
  });

  it('raises the version on a change and on nothing else', async () => {
    const created = await api.client.create(ConfigMap, { metadata, data: { k: 'v' } });
    expect(await api.client.update(ConfigMap, created)).toEqual(created);
    expect(await api.client.patch(ConfigMap, 'a', { data: { k: 'v' } })).toEqual(created);
    const changed = await api.client.patch(ConfigMap, 'a', { data: { k: null, l: 'w' } });
    expect(changed.data).toEqual({ l: 'w' });
    expect(Number(changed.metadata.resourceVersion)).toBeGreaterThan(Number(created.metadata.resourceVersion));
    expect(await refusal(api.client.update(ConfigMap, created))).toBe('409 Conflict');
  });

  it('lets one of two racing updates win', async () => {
    const created = await api.client.create(ConfigMap, { metadata });
    const outcomes = await Promise.all(
      ['x', 'y'].map((k) => refusal(api.client.update(ConfigMap, { ...created, data: { k } }))),
    );
    expect(outcomes.sort()).toEqual(['409 Conflict', 'accepted']);
  });

  it('loses neither of two racing patches', async () => {
    await api.client.create(ConfigMap, { metadata });
    await Promise.all(['x', 'y'].map((key) => api.client.patch(ConfigMap, 'a', { data: { [key]: '1' } })));
    expect((await api.client.get(ConfigMap, 'a')).data).toEqual({ x: '1', y: '1' });
  });

  it('demands a version on the update of a custom object', async () => {
    await widget();
    expect(await refusal(api.client.update(api.Widget, { metadata, spec: {} }))).toBe('422 Invalid');
  });

  it('keeps status apart, and counts only the rest as a generation', async () => {
    const { client, Widget } = api;
    const created = await client.apply(Widget, { metadata, spec: {}, status: { phase: 'Forged' } });
    expect(created.status).toBeUndefined();
    const reported = await client.updateStatus(Widget, { ...created, spec: { size: 9 }, status: { phase: 'Up' } });
    expect(reported).toMatchObject({ metadata: { generation: 1 }, spec: { size: 1 }, status: { phase: 'Up' } });
    expect(await refusal(client.updateStatus(Widget, created))).toBe('409 Conflict');
    const labelled = await client.patch(Widget, 'a', { metadata: { labels: { a: 'b' } }, status: { phase: 'Forged' } });
    expect(labelled).toMatchObject({ metadata: { generation: 1 }, status: { phase: 'Up' } });
    expect((await client.patch(Widget, 'a', { spec: { size: 2 } })).metadata.generation).toBe(2);
    await client.create(ConfigMap, { metadata });
    await expect(client.patchStatus(ConfigMap, 'a', {})).rejects.toMatchObject({ code: 404 });
  });

  it("counts a Deployment's annotations as a generation", async () => {
    await api.client.create(Deployment, workload('a'));
    expect(
      (await api.client.patch(Deployment, 'a', { metadata: { annotations: { a: 'b' } } })).metadata.generation,
    ).toBe(2);
  });

  it('defaults, prunes and validates a custom object', async () => {
    expect((await widget({ shape: 'round' })).spec).toEqual({ size: 1, shape: 'round' });
    const patch = (spec) => api.client.patch(api.Widget, 'a', { spec });
    expect((await patch({ typo: 1, free: { any: 1 } })).spec).toEqual({ size: 1, shape: 'round', free: { any: 1 } });
    await expect(patch({ size: -1 })).rejects.toMatchObject({ code: 422, causes: [{ field: 'spec.size' }] });
    await expect(patch({ shape: 'square' })).rejects.toThrow(/spec\.shape.*is immutable/);
    await expect(widget({ typo: 1 })).rejects.toThrow('.spec.typo: field not declared in schema');
  });

  it('serves one object in each version of its CRD', async () => {
    const v2 = defineKind(`${api.Widget.group}/v2`, 'Widget', 'widgets');
    await widget({ colour: 'red' });
    expect(await api.client.patch(v2, 'a', { spec: { size: 2 } })).toMatchObject({ apiVersion: v2.apiVersion });
    expect(await api.client.get(api.Widget, 'a')).toMatchObject({
      apiVersion: api.Widget.apiVersion,
      spec: { size: 2 },
    });
  });

  it('applies a JSON patch whole or not at all', async () => {
    await api.client.create(ConfigMap, { metadata, data: { k: 'v' } });
    const guarded = (path, value) =>
      api.client.patch(ConfigMap, 'a', [
        { op: 'add', path: '/data/l', value: 'w' },
        { op: 'test', path, value },
      ]);
    expect(await refusal(guarded('/data/k', 'other'))).toBe('422 Invalid');
    expect((await api.client.get(ConfigMap, 'a')).data).toEqual({ k: 'v' });
    expect((await guarded('/metadata/finalizers', null)).data).toEqual({ k: 'v', l: 'w' });
  });

  it('stores nothing on a dry run, and checks validity before the name', async () => {
    const dryRun = true;
    expect((await api.client.create(Deployment, workload('a'), { dryRun })).metadata.name).toBe('a');
    await api.client.create(Deployment, workload('a'));
    expect(await refusal(api.client.create(Deployment, workload('a'), { dryRun }))).toBe('409 AlreadyExists');
    expect(await refusal(api.client.create(Deployment, workload('a', []), { dryRun }))).toBe('422 Invalid');
    await api.client.delete(Deployment, 'a', { dryRun });
    expect(await api.client.find(Deployment, 'a')).toBeDefined();
  });

  it("moves a Secret's stringData into data", async () => {
    const secret = await api.client.create(Secret, { metadata, stringData: { k: 'v' } });
    expect(secret).toMatchObject({ data: { k: 'dg==' }, type: 'Opaque' });
    expect(secret.stringData).toBeUndefined();
  });

  it.each([
    ['a name in capitals', ConfigMap, { metadata: { name: 'A' } }, 422],
    ['a Service name with a dot', Service, { metadata: { name: 'a.b' }, spec: { ports: [{ port: 80 }] } }, 422],
    ['an image as a label', ConfigMap, { metadata: { name: 'a', labels: { image: 'nginx:1' } } }, 422],
    ['a number as an annotation', ConfigMap, { metadata: { name: 'a', annotations: { n: 1 } } }, 400],
    ['a number as data', ConfigMap, { metadata, data: { n: 1 } }, 400],
    ['plain text as Secret data', Secret, { metadata, data: { k: 'not base64!' } }, 400],
    ['a version on a new object', ConfigMap, { metadata: { name: 'a', resourceVersion: '7' } }, 500],
    ['a container without an image', Deployment, workload('a', [{ name: 'app' }]), 422],
  ])('refuses %s', async (_, kind, object, code) => {
    await expect(api.client.create(kind, object)).rejects.toMatchObject({ code });
  });

  it.each([
    ['spec.selector', Deployment, workload('a'), workload('a', undefined, { app: 'other' })],
    ['spec', StatefulSet, workload('a'), { spec: { serviceName: 'other' } }],
    ['type', Secret, { metadata }, { type: 'example.com/other' }],
    ['data', ConfigMap, { metadata, immutable: true }, { data: { k: 'v' } }],
  ])('refuses a change to the immutable %s', async (field, kind, object, patch) => {
    await api.client.create(kind, object);
    await expect(api.client.patch(kind, 'a', patch)).rejects.toMatchObject({ code: 422, causes: [{ field }] });
  });
}
