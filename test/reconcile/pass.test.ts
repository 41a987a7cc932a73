import { OnFinalize, PermanentError, requeueAfter, Trigger, Waiting } from 'kindsmith';
import { ConfigMap, LimitRange, Pod, Secret, Service } from 'kindsmith/kinds';
import { BACKENDS, fail, map, Rig, rigOn } from './rig.js';

describe.each(BACKENDS)('a pass, %s', (backend) => {
  const rig = rigOn(backend, { methods: { finalize: OnFinalize() } });
  let passes;
  beforeEach(() => void (passes = 0));
  const counted =
    (handler) =>
    (...args) => (passes++, handler?.(...args));
  const note = async () => (await rig.find(Rig)).status.note;
  const put = async (kind, name, content = {}, labels?) => {
    await rig.cluster.apply(kind, { ...content, metadata: { ...rig.key(name), labels } });
    await rig.cluster.settle();
  };

  it('gets its own instance of the class, and is not woken by its own writes', async () => {
    const seen = [];
    const reconcile = (object) => {
      seen.push(object instanceof Rig);
      object.spec.turn = 99;
      object.status.note = 'hello';
    };
    await rig.run({ maps: () => map('a'), reconcile });
    expect(seen).toEqual([true]);
    expect(await rig.find(Rig)).toMatchObject({ spec: { turn: 1 }, status: { note: 'hello', observedGeneration: 1 } });
    expect(await rig.ready()).toMatchObject({ status: 'True', reason: 'Reconciled', observedGeneration: 1 });
  });

  it('touches no child for an invalid spec, and still finalizes it', async () => {
    await rig.run({ maps: () => map('a') });
    await rig.run({ maps: () => null, finalize: counted() }, { text: 'bad' });
    expect(await rig.ready()).toMatchObject({ reason: 'InvalidSpec', message: 'spec.text: must not be bad' });
    expect(await rig.names(ConfigMap)).toEqual(['a']);
    await rig.remove();
    expect([passes, await rig.find(Rig)]).toEqual([1, undefined]);
  });

  it('works out the children again when they read a status that it then changed', async () => {
    await rig.run({
      maps: ({ status }) => map('a', { note: status.note ?? '' }),
      reconcile: ({ status }) => void (status.note = 'new'),
    });
    expect((await rig.find(ConfigMap, 'a')).data).toEqual({ note: 'new' });
  });

  it('stores status after a throw, backs off without giving up, and folds its Events', async () => {
    const reconcile = counted(({ status }) => {
      status.note = 'before the throw';
      if (passes < 12) throw new Error('not now');
    });
    await expect(rig.run({ reconcile })).rejects.toThrow('not now');
    expect([passes, await note(), (await rig.ready()).reason]).toEqual([1, 'before the throw', 'ReconcileError']);
    await rig.cluster.advance('1m');
    expect([passes, (await rig.ready()).status]).toEqual([12, 'True']);
    expect(rig.cluster.writes.filter(({ subresource }) => subresource === 'status')).toHaveLength(2);
    expect(await rig.events()).toMatchObject([{ type: 'Warning', reason: 'ReconcileError' }]);
  });

  it('does not retry a PermanentError until the object changes', async () => {
    await expect(
      rig.run({ reconcile: counted(fail(new PermanentError('NoRegion', 'No such region.'))) }),
    ).rejects.toThrow();
    await rig.cluster.advance('24h');
    expect([passes, (await rig.ready()).reason]).toEqual([1, 'NoRegion']);
    await rig.run({ reconcile: () => {} });
    expect((await rig.ready()).status).toBe('True');
  });

  it.each([
    ['requeueAfter', () => requeueAfter('30s')],
    ['Waiting', fail(new Waiting('Later', 'Not yet.', { retryAfter: '30s' }))],
  ])('comes back when %s says', async (_, handler) => {
    await rig.run({ reconcile: counted(handler) });
    await rig.cluster.advance('29s');
    expect(passes).toBe(1);
    await rig.cluster.advance('2s');
    expect(passes).toBe(2);
  });

  it('is woken by what it read or missed, and by nothing else', async () => {
    const reconcile = counted(async ({ status }, ctx) => {
      const secret = await ctx.get(Secret, 'wanted');
      if (!secret) throw new Waiting('SecretMissing');
      status.note = Object.keys(secret.data).join();
    });
    await rig.run({ reconcile });
    await put(Secret, 'unrelated');
    expect([passes, (await rig.ready()).reason]).toEqual([1, 'SecretMissing']);
    await put(Secret, 'wanted', { data: { one: 'eA==' } });
    await put(Secret, 'wanted', { data: { two: 'eA==' } });
    expect([passes, await note()]).toEqual([3, 'two']);
  });

  it('is woken as objects enter and leave a list, and reads whole objects through a metadata watch', async () => {
    const reconcile = async ({ status }, ctx) => {
      const services = await ctx.list(Service, { selector: { tier: 'web' } });
      status.note = services.map(({ spec }) => spec.externalName).join();
    };
    const spec = { type: 'ExternalName', externalName: 'example.com' };
    await rig.run({ reconcile });
    await put(Service, 'a', { spec }, { tier: 'web' });
    expect(await note()).toBe('example.com');
    await put(Service, 'a', { spec }, { tier: 'db' });
    expect(await note()).toBe('');
  });

  it('is woken by a mapping method and by a Trigger', async () => {
    await rig.run({ reconcile: counted(), parentOfLimits: ({ metadata }) => metadata.labels?.rig });
    await put(LimitRange, 'unrelated');
    await put(LimitRange, 'ours', {}, { rig: 'rig' });
    expect(passes).toBe(2);
    rig.cluster.resolve(Trigger).wake(Rig, rig.key());
    await rig.cluster.settle();
    expect(passes).toBe(3);
  });

  it('reads a kind that is not watched with no right to watch it', async () => {
    await rig.run({
      reconcile: async ({ status }, ctx) => void (status.note = `${(await ctx.list(Pod)).length} pods`),
    });
    expect(await note()).toBe('0 pods');
  });

  it('adds the finalizer first, and keeps it while clean-up throws or asks for time', async () => {
    await rig.run({ maps: () => map('a'), finalize: fail(new Error('busy')) });
    expect(rig.cluster.writes.map(({ kind }) => kind)).toEqual(['Rig', 'ConfigMap', 'Rig']);
    await expect(rig.remove()).rejects.toThrow('busy');
    rig.script.finalize = counted(() => (passes < 2 ? requeueAfter('1m') : undefined));
    await rig.cluster.advance('30s');
    expect((await rig.ready()).reason).toBe('Finalizing');
    await rig.cluster.advance('1m');
    expect([await rig.find(Rig), await rig.names(ConfigMap)]).toEqual([undefined, []]);
  });

  it('tells clean-up whether the deletion orphans', async () => {
    const seen = [];
    for (const propagation of ['Orphan', 'Foreground']) {
      await rig.run({ finalize: (_, ctx) => void seen.push(ctx.orphaning) });
      await rig.remove({ propagation });
    }
    expect(seen).toEqual([true, false]);
  });

  it("keeps a handler's own Ready and others' conditions, and saves status on request", async () => {
    await rig.run();
    const theirs = {
      type: 'Audited',
      status: 'True',
      reason: 'Done',
      message: '',
      lastTransitionTime: '2026-01-01T00:00:00Z',
    };
    await rig.cluster.setStatus(Rig, rig.key(), { conditions: [theirs] });
    let stored;
    const reconcile = async ({ status }, ctx) => {
      status.note = 'step one';
      await ctx.saveStatus();
      stored = await note();
      ctx.setCondition({ type: 'Ready', status: false, reason: 'Degraded' });
    };
    await rig.run({ reconcile });
    await rig.run();
    expect(stored).toBe('step one');
    expect((await rig.find(Rig)).status.conditions).toMatchObject([
      theirs,
      { type: 'Ready', status: 'False', reason: 'Degraded' },
    ]);
  });

  it('keeps what ctx.patch set on a child when that child is next applied', async () => {
    await rig.run({
      maps: () => map('a', { a: '1' }),
      reconcile: (_, ctx) => ctx.patch(ConfigMap, 'a', { data: { patched: 'x' } }),
    });
    await rig.run({ maps: () => map('a', { b: '2' }), reconcile: () => {} });
    expect((await rig.find(ConfigMap, 'a')).data).toEqual({ b: '2', patched: 'x' });
  });

  it("keeps a Secret's value out of conditions and Events", async () => {
    await put(Secret, 'db', { data: { password: btoa('p@ss "word"') } });
    const reconcile = async (_, ctx) => {
      const { password } = (await ctx.get(Secret, 'db')).data;
      ctx.event('Normal', 'Connecting', `redis://:${encodeURIComponent(atob(password))}@db`);
      throw new Error(`Refused ${atob(password)}, ${password} and ${JSON.stringify(atob(password))}`);
    };
    await expect(rig.run({ reconcile })).rejects.toThrow('Refused');
    const message = 'Refused [redacted], [redacted] and "[redacted]"';
    expect((await rig.ready()).message).toBe(message);
    expect((await rig.events()).map((event) => event.message).sort()).toEqual([message, 'redis://:[redacted]@db']);
  });

  it.each(['a long password', 'pin'])('keys the checksum of a Secret that holds %j', async (password) => {
    const sums = async () => {
      await rig.run({
        password: () => ({ stringData: { password } }),
        afterPassword: (_, ctx) => {
          const secret = ctx.child(Secret);
          return map('sums', {
            whole: ctx.checksum(secret),
            value: ctx.checksum(secret.data.password),
            plain: ctx.checksum({ x: 1 }),
          });
        },
      });
      return (await rig.find(ConfigMap, 'sums')).data;
    };
    const first = await sums();
    expect(await sums()).toEqual(first);
    await rig.remove();
    const second = await sums();
    expect(['whole', 'value', 'plain'].map((key) => second[key] === first[key])).toEqual([false, false, true]);
  });
});
