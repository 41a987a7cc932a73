import { ApiError } from '../../../lib/api/api-error.js';
import { defineKind } from '../../../lib/api/kind.js';
import { ConfigMap, Namespace } from '../../../lib/api/kinds.js';
import { Informer } from '../../../lib/cache/informer.js';
import { KubeClient } from '../../../lib/client/kube-client.js';
import { MemoryApi } from '../../../src/testing/memory/memory-api.js';
import { VirtualClock } from '../../../src/testing/memory/virtual-clock.js';
import { eventually } from '../../support/eventually.js';

const running = [];
afterEach(() => running.splice(0).forEach((informer) => informer.stop()));

/** An informer whose watch events can be held back, and whose watch can be broken. */
function setUp(options = {}, kind = ConfigMap) {
  const [api, clock] = [new MemoryApi(), new VirtualClock()];
  const wire = { held: undefined, requests: [], cut: undefined };
  const transport = {
    send: (request) => (wire.requests.push(request.verb), api.send(request)),
    watch(request, onLine) {
      wire.requests.push('watch');
      const cutter = new AbortController();
      wire.cut = (reason) => cutter.abort(reason);
      const signal = AbortSignal.any([request.signal, cutter.signal]);
      return api.watch({ ...request, signal }, (line) =>
        wire.held ? wire.held.push(() => onLine(line)) : onLine(line),
      );
    },
  };
  const own = new KubeClient(transport, { onWrite: (request, answer) => informer.noteWrite(request, answer) });
  const informer = new Informer(own, kind, { clock, ...options });
  running.push(informer);
  return { informer, own, other: new KubeClient(api), clock, wire };
}

const map = (name, value, metadata = {}) => ({ metadata: { name, ...metadata }, data: { value } });
const names = (informer) =>
  informer
    .list()
    .map(({ metadata }) => metadata.name)
    .sort();

it('holds every page of the first list, and gives each reader a copy', async () => {
  const { informer, other } = setUp();
  for (let i = 0; i < 1200; i++) await other.create(ConfigMap, map(`map-${i}`, 'x'));
  await informer.start();
  informer.get('default/map-7').data.value = 'changed';
  expect(informer.list()).toHaveLength(1200);
  expect(informer.get('default/map-7').data.value).toBe('x');
});

it('holds only its namespaces and labels', async () => {
  const { informer, other } = setUp({ namespaces: ['shop'], selector: { app: 'web' } });
  await other.create(Namespace, { metadata: { name: 'shop' } });
  await informer.start();
  await other.create(ConfigMap, map('elsewhere', '', { labels: { app: 'web' } }));
  await other.create(ConfigMap, map('unlabelled', '', { namespace: 'shop' }));
  await other.create(ConfigMap, map('wanted', '', { namespace: 'shop', labels: { app: 'web' } }));
  await eventually(() => expect(names(informer)).toEqual(['wanted']));
  await other.patch(ConfigMap, { namespace: 'shop', name: 'wanted' }, { metadata: { labels: null } });
  await eventually(() => expect(names(informer)).toEqual([]));
});

it('shows its own writes at once, and never steps back while the watch catches up', async () => {
  const { informer, own, wire } = setUp();
  await informer.start();
  wire.held = [];
  await own.create(ConfigMap, map('kept', '1'));
  await own.patch(ConfigMap, 'kept', { data: { value: '2' } });
  await own.create(ConfigMap, map('gone', '1'));
  await own.delete(ConfigMap, 'gone');
  await eventually(() => expect(wire.held).toHaveLength(4));
  for (const deliver of [() => {}, ...wire.held]) {
    deliver();
    expect(informer.list().map(({ data }) => data.value)).toEqual(['2']);
  }
});

it("takes someone else's change that follows its own write", async () => {
  const { informer, own, other } = setUp();
  await informer.start();
  await own.create(ConfigMap, map('shared', 'ours'));
  await other.patch(ConfigMap, 'shared', { data: { value: 'theirs' } });
  await eventually(() => expect(informer.get('default/shared').data.value).toBe('theirs'));
});

it.each([
  ['resumes without a list after a broken connection', new Error('reset'), 1],
  ['lists again after a 410', new ApiError({ code: 410, message: 'too old' }), 2],
])('%s, and misses no deletion', async (_, failure, lists) => {
  const { informer, other, clock, wire } = setUp();
  await other.create(ConfigMap, map('deleted', ''));
  await informer.start();
  await eventually(() => expect(wire.requests).toContain('watch'));
  wire.cut(failure);
  await other.delete(ConfigMap, 'deleted');
  await other.create(ConfigMap, map('added', ''));
  await eventually(async () => {
    await clock.advance('1s');
    expect(names(informer)).toEqual(['added']);
  });
  expect(wire.requests.filter((verb) => verb === 'list')).toHaveLength(lists);
});

it('keeps an index current', async () => {
  const { informer, own } = setUp();
  await informer.start();
  await own.create(ConfigMap, map('a', 'red'));
  informer.store.addIndex('colour', ({ data }) => data.value);
  await own.create(ConfigMap, map('b', 'red'));
  await own.patch(ConfigMap, 'a', { data: { value: 'blue' } });
  expect(['red', 'blue'].map((value) => informer.store.keysByIndex('colour', value))).toEqual([
    ['default/b'],
    ['default/a'],
  ]);
});

it('says so when the cluster lacks the kind', async () => {
  const { informer } = setUp({}, defineKind('absent.example.com/v1', 'Ghost', 'ghosts'));
  await expect(informer.start()).rejects.toThrow('The cluster does not serve Ghost in absent.example.com/v1.');
});
