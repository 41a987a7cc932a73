import { randomUUID } from 'node:crypto';
import { setImmediate as tick } from 'node:timers/promises';
import { Lease, Namespace } from '../../lib/api/kinds.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import { intercept } from '../../lib/client/transport.js';
import { LeaderElection } from '../../lib/election/leader-election.js';
import { silentLogger as log } from '../../lib/logger.js';
import { sharedControlPlane } from '../../src/testing/control-plane/shared.js';
import { VirtualClock } from '../../src/testing/memory/virtual-clock.js';

const namespace = 'election';
const inFlight = new Set();
let admin, clock, lease, replicas;

beforeAll(async () => {
  admin = await KubeClient.connect(await sharedControlPlane());
  await admin.create(Namespace, { metadata: { name: namespace } });
});
afterAll(() => admin.close());
beforeEach(() => {
  [clock, lease, replicas] = [new VirtualClock(), { name: randomUUID(), namespace }, []];
});
afterEach(() => replicas.forEach(({ election }) => election.abandon()));

/** Its `fault` is `cut` (requests hang), `refused`, or `deaf` (the server acts, and the answer is lost). */
function replica(identity, options = {}) {
  async function send(request) {
    self.verbs.push(request.verb);
    if (self.fault === 'refused') throw new Error('Refused');
    if (self.fault === 'cut') await new Promise((_, reject) => request.signal.addEventListener('abort', reject));
    const answer = admin.transport.send(request);
    inFlight.add(answer);
    const text = await answer.finally(() => inFlight.delete(answer));
    if (self.fault === 'deaf' && request.verb !== 'get') throw new Error('Lost');
    return text;
  }
  const client = new KubeClient(intercept(admin.transport, send));
  const election = new LeaderElection({ client, clock, log, ...lease, identity, ...options });
  const self = { election, stop: new AbortController(), verbs: [], fault: undefined, lost: false };
  void election.lost.then(() => (self.lost = true));
  self.acquired = election.acquire(self.stop.signal);
  self.acquired.catch(() => {});
  replicas.push(self);
  return self;
}

const leaders = () => replicas.filter(({ election }) => election.leading);

/** Time stands still while the server works. At no instant may there be two leaders. */
async function pass(duration) {
  async function quiet() {
    for (await tick(); inFlight.size > 0; await tick()) await Promise.allSettled(inFlight);
    expect(leaders().length).toBeLessThan(2);
  }
  await quiet();
  await clock.advance(duration, quiet);
}

async function leaderAndStandby() {
  const leader = replica('leader');
  await leader.acquired;
  const standby = replica('standby', { clock: Object.assign(Object.create(clock), { now: () => new Date(4e12) }) });
  await pass('4s');
  return { leader, standby };
}

describe('leader election', () => {
  it('lets one of several that start together lead', async () => {
    for (const identity of 'abcde') replica(identity);
    await pass('20s');
    expect(leaders()).toHaveLength(1);
  });

  it("keeps the leader for one write every two seconds, whatever the standby's calendar says", async () => {
    const { leader } = await leaderAndStandby();
    await pass('56s');
    expect(leaders()).toEqual([leader]);
    expect(leader.verbs).toEqual(['get', 'create', ...Array(30).fill('update')]);
  });

  it('hands over within one retry after a release', async () => {
    const { leader, standby } = await leaderAndStandby();
    await leader.election.release();
    await pass('2.4s');
    expect(leaders()).toEqual([standby]);
    expect(leader.lost).toBe(false);
    expect((await admin.get(Lease, lease)).spec).toMatchObject({ holderIdentity: 'standby', leaseTransitions: 1 });
  });

  it.each(['cut', 'refused', 'deaf'])('ends the term of a leader that is %s before another begins', async (fault) => {
    const { leader, standby } = await leaderAndStandby();
    leader.fault = fault;
    await pass('10s');
    expect([leaders(), leader.lost]).toEqual([[], true]);
    leader.fault = undefined;
    await pass('20s');
    expect(leaders()).toEqual([standby]);
  });

  it.each(['cut', 'refused', 'deaf'])('rides out being %s for one renewal', async (fault) => {
    const { leader } = await leaderAndStandby();
    leader.fault = fault;
    await pass('2s');
    leader.fault = undefined;
    await pass('30s');
    expect(leaders()).toEqual([leader]);
  });

  it('knows after a pause that its term is over, before any timer has run', async () => {
    const { leader } = await leaderAndStandby();
    clock.monotonic = () => 14_000;
    expect([leader.election.leading, leader.lost]).toEqual([false, false]);
  });

  it('keeps the leader when someone deletes the Lease', async () => {
    const { leader } = await leaderAndStandby();
    leader.fault = 'refused';
    await admin.delete(Lease, lease);
    await pass('5s');
    leader.fault = undefined;
    await pass('30s');
    expect(leaders()).toEqual([leader]);
  });

  it('stops at the next renewal when the Lease is given to another, and leaves it theirs', async () => {
    const { leader } = await leaderAndStandby();
    await admin.patch(Lease, lease, { spec: { holderIdentity: 'someone' } });
    await pass('2s');
    expect(leader.lost).toBe(true);
    await leader.election.release();
    expect((await admin.get(Lease, lease)).spec.holderIdentity).toBe('someone');
  });

  it('lets a standby leave without a write', async () => {
    const { standby } = await leaderAndStandby();
    standby.stop.abort(new Error('Leaving'));
    await expect(standby.acquired).rejects.toThrow('Leaving');
    await standby.election.release();
    expect(new Set(standby.verbs)).toEqual(new Set(['get']));
  });

  it('says in one line that the namespace of its Lease is missing', async () => {
    await expect(replica('a', { namespace: 'no-such' }).acquired).rejects.toThrow(
      /^Cannot use the Lease no-such\/.*--no-leader-elect.*not found$/,
    );
  });
});
