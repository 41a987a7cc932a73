import { ConfigMap, Namespace } from '../../../lib/api/kinds.js';
import { eventually } from '../../support/eventually.js';

const finalizers = ['example.com/hold'];

export function deletionContract(api) {
  const create = (name, owners = [], extra = {}) => {
    const ownerReferences = owners.map(({ apiVersion, kind, metadata: { name, uid } }) => ({
      apiVersion,
      kind,
      name,
      uid,
      blockOwnerDeletion: true,
    }));
    return api.client.create(ConfigMap, { metadata: { name, ownerReferences, ...extra } });
  };
  const metadataOf = async (name) => (await api.client.find(ConfigMap, name))?.metadata;
  const gone = (name) => eventually(async () => expect(await metadataOf(name)).toBeUndefined());
  const release = (name, kind = ConfigMap) => api.client.patch(kind, name, { metadata: { finalizers: null } });

  it('deletes only what its preconditions name', async () => {
    const { uid, resourceVersion } = (await create('a')).metadata;
    await expect(api.client.delete(ConfigMap, 'a', { uid: 'other' })).rejects.toMatchObject({ code: 409 });
    await expect(api.client.delete(ConfigMap, 'a', { uid, resourceVersion: '1' })).rejects.toMatchObject({ code: 409 });
    expect(await api.client.delete(ConfigMap, 'a', { uid, resourceVersion })).toBe(true);
    expect(await api.client.delete(ConfigMap, 'a')).toBe(false);
    expect((await create('a')).metadata.uid).not.toBe(uid);
  });

  it('keeps an object until its last finalizer goes, and takes no new one meanwhile', async () => {
    const { client, Widget } = api;
    await client.apply(Widget, { metadata: { name: 'a', finalizers }, spec: {} });
    await client.delete(Widget, 'a');
    expect((await client.get(Widget, 'a')).metadata).toMatchObject({
      deletionTimestamp: expect.any(String),
      generation: 2,
    });
    const more = { metadata: { finalizers: [...finalizers, 'example.com/late'] } };
    await expect(client.patch(Widget, 'a', more)).rejects.toMatchObject({ code: 422 });
    await release('a', Widget);
    expect(await client.find(Widget, 'a')).toBeUndefined();
  });

  it('collects dependents and theirs, but not one that has another owner', async () => {
    const [owner, other] = [await create('owner'), await create('other')];
    await create('grandchild', [await create('child', [owner])]);
    await create('shared', [owner, other]);
    await api.client.delete(ConfigMap, 'owner');
    await gone('grandchild');
    await eventually(async () =>
      expect((await metadataOf('shared')).ownerReferences).toMatchObject([{ name: 'other' }]),
    );
  });

  it('collects an object whose owner is in another namespace', async () => {
    await create('child', [await create(api.client.namespace, [], { namespace: 'kube-public' })]);
    await gone('child');
    expect(await api.client.delete(ConfigMap, { name: api.client.namespace, namespace: 'kube-public' })).toBe(true);
  });

  it('keeps an owner, in the foreground, until its dependents are gone', async () => {
    await create('child', [await create('owner')], { finalizers });
    await api.client.delete(ConfigMap, 'owner', { propagation: 'Foreground' });
    await eventually(async () => expect((await metadataOf('child')).deletionTimestamp).toBeDefined());
    expect((await metadataOf('owner')).finalizers).toEqual(['foregroundDeletion']);
    await release('child');
    await gone('owner');
  });

  it('sets dependents free on an orphaning delete', async () => {
    await create('child', [await create('owner')]);
    await api.client.delete(ConfigMap, 'owner', { propagation: 'Orphan' });
    await gone('owner');
    expect(await metadataOf('child')).not.toHaveProperty('ownerReferences');
  });

  it('empties a deleted namespace, which takes nothing new', async () => {
    const { client } = api;
    await create('plain');
    await create('held', [], { finalizers });
    await client.delete(Namespace, client.namespace);
    await gone('plain');
    await expect(create('late')).rejects.toThrow('being terminated');
    expect((await client.get(Namespace, client.namespace)).status.phase).toBe('Terminating');
    await release('held');
    await eventually(async () => expect(await client.find(Namespace, client.namespace)).toBeUndefined());
  });
}
