import { setTimeout as sleep } from 'node:timers/promises';
import { ConfigMap } from '../../lib/api/kinds.js';
import type { KubeClient } from '../../lib/client/kube-client.js';

const TICKET = { 'kindsmith.dev/test-turn': 'true' };
/** A test that has waited or run for this long has hung or forgotten to stop, or else the queue is too long. */
const LONGEST_TURN = 20_000;

/**
 * Queues for sole use of a control plane among the tests of all processes, first come first served. Gives the function
 * that ends the turn, or `undefined` where waiting is hopeless.
 */
export async function takeTurn(client: KubeClient): Promise<(() => Promise<unknown>) | undefined> {
  const namespace = 'kube-system';
  const data = { pid: String(process.pid) };
  const metadata = { namespace, generateName: 'test-turn-', labels: TICKET };
  const mine = (await client.create(ConfigMap, { metadata, data })).metadata;
  const leave = (): Promise<unknown> => client.delete(ConfigMap, mine);
  for (; ; await sleep(20)) {
    const ahead = (await client.list(ConfigMap, { namespace, selector: TICKET })).filter(
      (ticket) => Number(ticket.metadata.resourceVersion) < Number(mine.resourceVersion),
    );
    if (ahead.length === 0) return leave;
    // A cluster of this process may well be waiting for this one.
    const hopeless = (ticket: ConfigMap): boolean =>
      ticket.data?.pid === data.pid || Date.now() - Date.parse(ticket.metadata.creationTimestamp ?? '') > LONGEST_TURN;
    if (ahead.some(hopeless)) return leave().then(() => undefined);
  }
}
