// Operators that die, stop, stand by and share the work.
import { Lease, Secret } from 'kindsmith/kinds';
import { freePort } from '../../../src/testing/control-plane/free-port.js';
import { eventually } from '../../support/eventually.js';

const reconciling = (running) => eventually(() => expect(running.stderr).toContain('Reconciling'), 60_000);

export const processFaults = {
  async 'finishes the work of a process that was killed in mid-pass'({ spawn, put, converged, proxy, client }) {
    await put('a', { parts: 5 });
    const first = spawn(proxy, '--no-leader-elect');
    let maps = 0;
    proxy.fault = ({ verb, resource }) => {
      if (verb !== 'write' || resource !== 'configmaps' || ++maps < 3) return undefined;
      first.child.kill('SIGKILL');
      return maps === 3 ? 'lose' : 'reset';
    };
    await first.ended;
    const { data } = await client.get(Secret, 'a');
    proxy.fault = undefined;
    spawn(proxy, '--no-leader-elect');
    await converged();
    expect((await client.get(Secret, 'a')).data).toEqual(data);
  },

  async 'finishes the pass in flight on SIGTERM, releases the Lease and exits 0'(scene) {
    const { spawn, put, converged, proxy, list } = scene;
    const running = spawn(proxy);
    await reconciling(running);
    proxy.fault = ({ verb, resource }) => {
      if (verb === 'write' && resource === 'secrets') running.child.kill();
    };
    await put('a');
    expect((await running.ended).code).toBe(0);
    await converged(0);
    expect((await list(Lease))[0].spec.holderIdentity).toBeFalsy();
  },

  async 'never has two writers when a leader is cut off from its Lease'({ spawn, put, converged, proxy, newProxy }) {
    const leader = spawn(proxy);
    await reconciling(leader);
    const [second, port] = [await newProxy(), await freePort()];
    const standby = spawn(second, `--health-address=127.0.0.1:${port}`);
    await eventually(async () => expect((await fetch(`http://127.0.0.1:${port}/readyz`)).status).toBe(200));
    await eventually(() => expect(second.watches()).toHaveLength(3));

    // It can still write children, and is given work all the while.
    proxy.fault = ({ resource }) => resource === 'leases' && 'silence';
    let turn = 0;
    await eventually(async () => {
      await put('a', { text: `turn ${turn++}` });
      expect(second.writes()).not.toEqual([]);
    }, 60_000);
    await converged();
    expect(await leader.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('Lost the Lease') });
    expect(second.writes()[0].at - proxy.writes().at(-1).at).toBeGreaterThan(1000);
    expect(standby.child.exitCode).toBeNull();
  },

  async 'gives each shard its own Lease and objects, and moves one between them'({
    boot,
    put,
    converged,
    list,
    newProxy,
  }) {
    const proxies = [await newProxy(), await newProxy()];
    for (const [index, { kubeconfig }] of proxies.entries()) {
      await boot({ kubeconfig, selector: `shard=s${index}`, leaderElect: true });
    }
    const label = (shard) => ({ labels: { shard } });
    await Promise.all([put('a', {}, label('s0')), put('b', {}, label('s1'))]);
    await converged();
    const named = (proxy) => new Set(proxy.writes().flatMap(({ name }) => name ?? []));
    expect(proxies.map(named)).toEqual([new Set(['a']), new Set(['b'])]);
    const selectors = proxies[0].watches().map(({ url }) => url.searchParams.get('labelSelector'));
    expect(selectors).toEqual(Array(3).fill(expect.stringContaining('shard')));
    expect(await list(Lease)).toHaveLength(2);

    await put('a', { text: 'moved', parts: 1 }, label('s1'));
    await converged();
  },

  async 'counts its passes in metrics, and traces each'({ boot, put, converged, namespace, spans }) {
    const port = await freePort();
    await put('a');
    await boot({ metricsAddress: `127.0.0.1:${port}`, metricsSecure: false });
    await converged();
    await eventually(async () => {
      const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
      expect(text).toMatch(/controller_runtime_reconcile_total\{controller="widget",result="success"\} [1-9]/);
      expect(text).toMatch(/rest_client_requests_total\{.*code="201".*\} 3/);
    });
    const span = spans.getFinishedSpans().find(({ attributes }) => attributes['k8s.object'] === `${namespace}/a`);
    expect(span).toMatchObject({ name: 'reconcile widget', attributes: { 'kindsmith.outcome': 'done' } });
  },
};
