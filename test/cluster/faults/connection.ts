// Faults between the operator and the API server.
import { Trigger } from 'kindsmith';
import { ConfigMap, Secret } from 'kindsmith/kinds';
import { eventually } from '../../support/eventually.js';
import { Widget } from './operator.js';
import { FastClock } from './scene.js';

const created = (proxy, kind) =>
  proxy.writes().filter(({ resource, code }) => resource === kind.plural && code === 201);

export const connectionFaults = {
  async 'resumes, with no new list, watches that have silently stalled'({ boot, put, converged, proxy, client }) {
    await put('a');
    await boot({ watchClock: new FastClock(15) });
    await converged();
    await eventually(() => expect(proxy.watches()).toHaveLength(3));
    proxy.stallWatches();
    const since = proxy.requests.length;
    await put('a', { text: 'second' });
    await client.delete(ConfigMap, 'a-1');
    await converged();
    expect(proxy.requests.slice(since).filter(({ verb, name }) => verb === 'read' && !name)).toEqual([]);
  },

  async 'notices what was deleted during a gap that ends in 410'({ boot, put, converged, proxy, client, list }) {
    await Promise.all([put('a'), put('b')]);
    const runtime = await boot();
    await converged();
    proxy.fault = ({ verb }) => verb === 'watch' && 'reset';
    proxy.breakWatches();
    await client.delete(ConfigMap, 'a-0');
    await client.patch(Widget, 'b', { metadata: { finalizers: null } });
    await client.delete(Widget, 'b');
    const expired = new Set();
    proxy.fault = ({ verb, resource }) =>
      verb === 'watch' && !expired.has(resource) && expired.add(resource) && 'expire';
    await converged();
    expect((await list(ConfigMap)).map(({ metadata }) => metadata.name)).toEqual(['a-0', 'a-1']);
    expect(proxy.requests.filter(({ verb, resource }) => verb === 'read' && resource === 'configmaps')).toHaveLength(2);
    await eventually(async () => expect(await runtime.caughtUp(client)).toBe(true));
  },

  async 'does not flood a server that was away, and keeps one watch a kind'({ boot, put, converged, proxy }) {
    await boot();
    await eventually(() => expect(proxy.watches()).toHaveLength(3));
    proxy.fault = () => 'reset';
    proxy.breakWatches();
    const tries = () => proxy.requests.filter(({ fault, resource }) => fault && resource === 'widgets');
    await eventually(() => expect(tries().length).toBeGreaterThan(3));
    expect(tries()[3].at - tries()[0].at).toBeGreaterThan(800);
    proxy.fault = undefined;
    await put('a');
    await converged();
    await eventually(() => expect(proxy.watches()).toHaveLength(3));
  },

  async 'waits as long as a 429 says, and misses nothing'({ boot, put, converged, proxy }) {
    await boot();
    proxy.retryAfter = 1;
    const secrets = () => proxy.writes().filter(({ resource }) => resource === 'secrets');
    proxy.fault = ({ resource }) => resource === 'secrets' && secrets().length < 2 && 429;
    await put('a');
    await converged();
    expect(secrets()[1].at - secrets()[0].at).toBeGreaterThan(950);
  },

  async 'rides out a storm of 429 and 500, on lists too'({ boot, put, converged, proxy }) {
    await Promise.all(['a', 'b', 'c', 'd'].map((name) => put(name)));
    let count = 0;
    proxy.fault = ({ resource }) =>
      /^(widgets|secrets|configmaps)/.test(resource) && count < 90 && [429, 500, false][count++ % 3];
    await boot();
    await converged();
    expect(proxy.requests.filter(({ fault }) => fault).length).toBeGreaterThan(20);
    expect(created(proxy, Secret)).toHaveLength(4);
  },

  async 'doubles nothing when the answer to each write is lost once'({ boot, put, converged, proxy, client }) {
    await boot();
    let lost = new Set();
    proxy.fault = ({ verb, method, url }) => {
      const id = method + url.pathname;
      return verb === 'write' && !lost.has(id) && lost.add(id) && 'lose';
    };
    await put('a');
    await converged();
    lost = new Set();
    await put('a', { text: 'second', parts: 1 });
    await converged();
    expect([Secret, ConfigMap].map((kind) => created(proxy, kind).length)).toEqual([1, 2]);
    lost = new Set();
    await client.delete(Widget, 'a');
    await converged();
  },

  async 'sees its own writes while the watches lag, and sends none at rest'({ boot, put, converged, proxy }) {
    await put('a');
    proxy.fault = ({ verb }) => verb === 'watch' && 'silence';
    const runtime = await boot();
    await converged();
    const { length } = proxy.writes();
    runtime.container.resolve(Trigger).wake(Widget);
    await runtime.idle();
    await runtime.stop();
    await (await boot()).idle();
    // The finalizer, three children and the status.
    expect([length, proxy.writes().length]).toEqual([5, 5]);
  },
};
