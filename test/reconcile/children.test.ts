import { Waiting } from 'kindsmith';
import { ClusterRole, ConfigMap, Deployment, PersistentVolumeClaim, Secret, ServiceAccount } from 'kindsmith/kinds';
import { BACKENDS, deployment, fail, map, Rig, rigOn } from './rig.js';

const claim = { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } };

describe.each(BACKENDS)('children, %s', (backend) => {
  const rig = rigOn(backend);
  const edit = async (kind, name, patch) => {
    await rig.cluster.patch(kind, rig.key(name), patch);
    await rig.cluster.settle();
  };

  it('prunes what a method no longer returns, unless told not to', async () => {
    await rig.run({ maps: () => [map('a'), map('b')], unpruned: () => map('kept') });
    expect(await rig.names(ConfigMap)).toEqual(['a', 'b', 'kept']);
    await rig.run({ maps: () => [map('b')], unpruned: () => null });
    expect(await rig.names(ConfigMap)).toEqual(['b', 'kept']);
  });

  it('keeps a child that moves to another method', async () => {
    await rig.run({ maps: () => map('a') });
    const { uid } = (await rig.find(ConfigMap, 'a')).metadata;
    await rig.run({ maps: () => null, moreMaps: () => map('a') });
    expect((await rig.find(ConfigMap, 'a')).metadata.uid).toBe(uid);
  });

  it('prunes nothing when a method throws, forgets to return, waits or repeats a name', async () => {
    await rig.run({ maps: () => [map('a'), map('b')] });
    await expect(rig.run({ maps: fail(new Error('oops')) })).rejects.toThrow('oops');
    await expect(rig.run({ maps: () => undefined })).rejects.toThrow('RigController.maps returned undefined');
    await expect(rig.run({ maps: () => [map('a'), map('a')] })).rejects.toThrow('Give each its own name');
    await rig.run({ maps: fail(new Waiting('Later')) });
    expect(await rig.names(ConfigMap)).toEqual(['a', 'b']);
  });

  it('repairs an edit, a deletion and a stripped label, and keeps the fields of others', async () => {
    await rig.run({ maps: () => map('a', { ours: '1' }) });
    await edit(ConfigMap, 'a', { data: { ours: 'edited', theirs: '2' } });
    expect((await rig.find(ConfigMap, 'a')).data).toEqual({ ours: '1', theirs: '2' });
    await edit(ConfigMap, 'a', { metadata: { labels: null } });
    expect((await rig.find(ConfigMap, 'a')).metadata.labels).toHaveProperty(['kindsmith.dev/operator'], 'rig');
    await rig.cluster.delete(ConfigMap, rig.key('a'));
    await rig.cluster.settle();
    expect((await rig.find(ConfigMap, 'a')).data).toEqual({ ours: '1' });
  });

  it('removes a field that the method stops returning, also after a restart', async () => {
    await rig.run({
      maps: () => map('a', { kept: '1', dropped: '2' }),
      secret: () => ({ stringData: { a: '1', b: '2' } }),
    });
    await edit(ConfigMap, 'a', { data: { theirs: '3' } });
    await rig.cluster.restart();
    await rig.run({ maps: () => map('a', { kept: '1' }), secret: () => ({ stringData: { a: '1' } }) });
    expect((await rig.find(ConfigMap, 'a')).data).toEqual({ kept: '1', theirs: '3' });
    expect(Object.keys((await rig.find(Secret)).data)).toEqual(['a']);
  });

  it("leaves someone else's object of the same name alone, and says so", async () => {
    const theirs = await rig.cluster.apply(ConfigMap, map('a', { owner: 'them' }, rig.key('a')));
    await rig.run({ maps: () => map('a', { owner: 'us' }) });
    expect(await rig.ready()).toMatchObject({ status: 'False', reason: 'ChildConflict' });
    await rig.run({ maps: () => null });
    await rig.remove();
    expect(await rig.find(ConfigMap, 'a')).toEqual(theirs);
  });

  it('adopts, on request, only what nothing controls', async () => {
    const free = await rig.cluster.apply(ConfigMap, map('free', {}, rig.key('free')));
    const ownerReferences = [
      { apiVersion: 'v1', kind: 'ConfigMap', name: 'free', uid: free.metadata.uid, controller: true },
    ];
    await rig.cluster.apply(ConfigMap, map('taken', { owner: 'them' }, { ...rig.key('taken'), ownerReferences }));
    await rig.run({ adopted: () => [map('free', { owner: 'us' }), map('taken', { owner: 'us' })] });
    expect(await rig.find(ConfigMap, 'free')).toMatchObject({
      data: { owner: 'us' },
      metadata: { ownerReferences: [{ kind: 'Rig' }] },
    });
    expect((await rig.find(ConfigMap, 'taken')).data).toEqual({ owner: 'them' });
  });

  it('runs a method only once those before it are ready, and prunes nothing meanwhile', async () => {
    await rig.run({ deployment: () => deployment(), afterDeployment: () => map('second') });
    expect(await rig.names(ConfigMap)).toEqual([]);
    expect(await rig.ready()).toMatchObject({ reason: 'ChildrenNotReady', message: 'Deployment rig is not ready.' });
    await rig.cluster.markReady(Deployment, rig.key());
    await rig.cluster.settle();
    expect(await rig.ready()).toMatchObject({ status: 'True' });
    await rig.run({ deployment: () => deployment({ image: 'next' }), afterDeployment: () => null });
    expect(await rig.names(ConfigMap)).toEqual(['second']);
  });

  it('takes its own rule of readiness', async () => {
    await rig.run({ gate: () => map('gate'), afterGate: () => map('later') });
    expect(await rig.names(ConfigMap)).toEqual(['gate']);
    await edit(ConfigMap, 'gate', { data: { open: 'yes' } });
    expect(await rig.names(ConfigMap)).toEqual(['gate', 'later']);
  });

  it('makes a createOnly child once, and warns when it has to again', async () => {
    await rig.run({ password: () => ({ stringData: { password: crypto.randomUUID() } }) });
    const { data } = await rig.find(Secret);
    await rig.cluster.restart();
    await edit(Secret, 'rig', { metadata: { labels: null } });
    expect(await rig.find(Secret)).toMatchObject({ data, metadata: { labels: { 'kindsmith.dev/operator': 'rig' } } });
    expect(await rig.events()).toEqual([]);
    await rig.cluster.delete(Secret, rig.key());
    await rig.cluster.settle();
    expect(await rig.events()).toMatchObject([{ type: 'Warning', reason: 'ChildRecreated' }]);
  });

  it('keeps a claim through pruning and deletion, for the next parent of that name', async () => {
    await rig.run({ claim: () => claim });
    const { uid } = (await rig.find(PersistentVolumeClaim)).metadata;
    await rig.run({ claim: () => null });
    await rig.remove();
    await rig.run({ claim: () => claim });
    expect((await rig.find(PersistentVolumeClaim)).metadata).toMatchObject({ uid });
    expect((await rig.ready()).reason).toBe('ChildrenNotReady');
    expect(rig.cluster.writes.filter(({ verb }) => verb === 'delete')).toEqual([]);
  });

  it('deletes a claim where prune is true', async () => {
    await rig.run({ scratchClaim: () => claim });
    await rig.run({ scratchClaim: () => null });
    expect(rig.cluster.writes).toContainEqual({ verb: 'delete', kind: 'PersistentVolumeClaim', ...rig.key() });
  });

  const far = () => ({
    maps: () => [map('near'), map(rig.namespace, {}, { namespace: 'default' })],
    role: () => ({ metadata: { name: rig.namespace } }),
  });
  const farChildren = async () =>
    (await Promise.all([ConfigMap, ClusterRole].map((kind) => rig.cluster.find(kind, rig.namespace)))).filter(Boolean);

  it('ties children in other namespaces and cluster-scoped ones by label, and finalizes them', async () => {
    await rig.run({ maps: () => map('near') });
    expect((await rig.find(Rig)).metadata.finalizers).toBeUndefined();
    await rig.run(far());
    expect((await farChildren()).map(({ metadata }) => metadata.ownerReferences)).toEqual([undefined, undefined]);
    await rig.remove();
    expect([await farChildren(), await rig.names(ConfigMap), await rig.find(Rig)]).toEqual([[], [], undefined]);
  });

  it('leaves every child after an orphaning delete', async () => {
    await rig.run(far());
    await rig.remove({ propagation: 'Orphan' });
    expect([await rig.names(ConfigMap), await rig.find(Rig)]).toEqual([['near'], undefined]);
    expect(await farChildren()).toHaveLength(2);
  });

  it('owns what ctx.apply writes, never prunes it, and lets it outlive the parent on request', async () => {
    await rig.run({
      reconcile: async (_, ctx) => {
        await ctx.apply(ServiceAccount, { metadata: { name: 'owned' } });
        await ctx.apply(ServiceAccount, { metadata: { name: 'lasting' } }, { owner: false });
      },
    });
    await rig.run({ reconcile: () => {} });
    expect(await rig.names(ServiceAccount)).toEqual(['lasting', 'owned']);
    await rig.remove();
    expect(await rig.names(ServiceAccount)).toEqual(['lasting']);
  });
});
