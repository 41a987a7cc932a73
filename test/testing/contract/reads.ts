import { ConfigMap } from '../../../lib/api/kinds.js';
import { eventually } from '../../support/eventually.js';

const names = (objects) => objects.map(({ metadata }) => metadata.name);

export function readContract(api) {
  const create = (name, labels = {}) => api.client.create(ConfigMap, { metadata: { name, labels }, data: { k: 'v' } });
  const list = async (options, kind = ConfigMap) =>
    names(await api.client.list(kind, { namespace: api.client.namespace, ...options }));

  /** The first `count` events of a watch. */
  async function watched(options, count, act = async () => {}) {
    const events = [];
    const stop = new AbortController();
    const all = { namespace: api.client.namespace, signal: stop.signal, ...options };
    const watch = api.client.watch(ConfigMap, all, (event) => events.push(event));
    await act();
    await eventually(() => expect(events).toHaveLength(count));
    stop.abort();
    await expect(watch).rejects.toBeDefined();
    return events;
  }

  it('selects by label and by field', async () => {
    await Promise.all([create('b', { tier: 'web' }), create('a', { tier: 'db' }), create('c')]);
    expect(await list({ selector: 'tier' })).toEqual(['a', 'b']);
    expect(await list({ selector: 'tier notin (db)' })).toEqual(['b', 'c']);
    expect(await list({ fieldSelector: 'metadata.name!=b' })).toEqual(['a', 'c']);
    for (const colour of ['red', 'blue'])
      await api.client.apply(api.Widget, { metadata: { name: colour }, spec: { colour } });
    expect(await list({ fieldSelector: 'spec.colour=red' }, api.Widget)).toEqual(['red']);
    await expect(list({ fieldSelector: 'spec.size=1' }, api.Widget)).rejects.toMatchObject({ code: 400 });
  });

  it('pages through the objects as they were at the first page', async () => {
    await Promise.all(['a', 'b', 'c'].map((name) => create(name)));
    const pages = [];
    for await (const page of api.client.pages(ConfigMap, { namespace: api.client.namespace, pageSize: 2 })) {
      pages.push(page);
      await api.client.delete(ConfigMap, 'c');
    }
    expect(pages.map(({ items }) => names(items))).toEqual([['a', 'b'], ['c']]);
    expect(pages[1].resourceVersion).toBe(pages[0].resourceVersion);
  });

  it('gives metadata alone when asked', async () => {
    const { metadata } = await create('a');
    const expected = { apiVersion: 'v1', kind: 'ConfigMap', metadata };
    expect(await api.client.list(ConfigMap, { namespace: api.client.namespace, metadataOnly: true })).toEqual([
      expected,
    ]);
    expect(await watched({ metadataOnly: true }, 1)).toEqual([{ type: 'ADDED', object: expected }]);
  });

  it('resumes a watch from a version, and tells of what enters and leaves its selector', async () => {
    const { resourceVersion } = (await create('a', { on: 'yes' })).metadata;
    const label = (on) => api.client.patch(ConfigMap, 'a', { metadata: { labels: { on } } });
    await api.client.patch(ConfigMap, 'a', { data: { k: 'w' } });
    const events = await watched({ resourceVersion, selector: 'on=yes' }, 4, async () => {
      await label('no');
      await label('never');
      await label('yes');
      await api.client.delete(ConfigMap, 'a');
    });
    expect(events.map(({ type, object }) => `${type} ${object.metadata.labels.on}`)).toEqual([
      'MODIFIED yes',
      'DELETED yes',
      'ADDED yes',
      'DELETED yes',
    ]);
    const versions = events.map(({ object }) => Number(object.metadata.resourceVersion));
    expect(versions).toEqual([...new Set(versions)].sort((a, b) => a - b));
  });
}
