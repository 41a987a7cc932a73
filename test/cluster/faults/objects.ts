// What can happen to objects, with the real garbage collector and namespace controller at work.
import { ConfigMap, Namespace, Secret } from 'kindsmith/kinds';
import { eventually } from '../../support/eventually.js';
import { gates, Widget } from './operator.js';
import { FastClock } from './scene.js';

const COLLECTED = 90_000;

function gate(text) {
  let open;
  gates.set(text, new Promise((resolve) => (open = resolve)));
  return open;
}

export const objectFaults = {
  async 'treats a namesake as a new object, also when it saw no deletion'({ boot, put, converged, proxy, client }) {
    await put('a');
    await boot();
    await converged();
    const { data } = await client.get(Secret, 'a');
    proxy.fault = ({ verb }) => verb === 'watch' && 'reset';
    proxy.breakWatches();
    await client.patch(Widget, 'a', { metadata: { finalizers: null } });
    await client.delete(Widget, 'a');
    await put('a');
    let relisted = false;
    proxy.fault = ({ verb, resource }) =>
      verb === 'watch' && resource === 'widgets' && !relisted && (relisted = true) && 'expire';
    await converged();
    expect((await client.get(Secret, 'a')).data).not.toEqual(data);
  },

  async 'leaves the children of an orphaning delete, even in mid-pass'({ boot, put, converged, client, list }) {
    await put('a');
    await boot();
    await converged();
    const open = gate('orphaned');
    await put('a', { text: 'orphaned' });
    await client.delete(Widget, 'a', { propagation: 'Orphan' });
    const owners = async () => (await list(ConfigMap)).map(({ metadata }) => metadata.ownerReferences);
    await eventually(async () => expect(await owners()).toEqual([undefined, undefined]), COLLECTED);
    open();
    await eventually(async () => expect(await list(Widget)).toEqual([]), COLLECTED);
    expect(await owners()).toEqual([undefined, undefined]);
  },

  async 'makes no child again during a foreground delete'({ boot, put, converged, client, proxy }) {
    await put('a');
    await boot();
    await converged();
    const since = proxy.writes().length;
    await client.delete(Widget, 'a', { propagation: 'Foreground' });
    await converged();
    expect(
      proxy
        .writes()
        .slice(since)
        .filter(({ resource }) => resource !== 'widgets'),
    ).toEqual([]);
  },

  async 'lets a terminating namespace go'({ boot, put, converged, client, namespace }) {
    await put('a');
    await boot();
    await converged();
    await client.delete(Namespace, namespace);
    await eventually(async () => expect(await client.find(Namespace, namespace)).toBeUndefined(), COLLECTED);
  },

  async 'goes on beside a hung handler, which can then write nothing'({ boot, put, converged, ready, list }) {
    const open = gate('hung');
    await put('hung', { text: 'hung' });
    await boot({ clock: new FastClock(4), watchClock: new FastClock(1) });
    await put('b');
    await eventually(async () => expect(await ready('b')).toMatchObject({ status: 'True' }));
    await eventually(async () => expect((await ready('hung')).message).toContain('timed out'));
    await put('hung', { text: 'free', parts: 1 });
    await converged();
    open();
    await put('b', { text: 'later' });
    await converged();
    expect((await list(ConfigMap)).map(({ data }) => data.text)).toEqual(['later', 'later', 'free']);
  },
};
