import { ClusterRole, ConfigMap, EventsV1Event, Namespace } from '../../lib/api/kinds.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import { intercept } from '../../lib/client/transport.js';
import { Clock } from '../../lib/clock.js';
import { silentLogger } from '../../lib/logger.js';
import { EventRecorder } from '../../src/reconcile/events.js';
import { sharedControlPlane } from '../../src/testing/control-plane/shared.js';

const namespace = 'event-recorder';
const normal = (message) => ({ type: 'Normal', reason: 'Tested', message });

let admin, about, recorder, now, requests, warnings, failure;

beforeAll(async () => {
  admin = await KubeClient.connect(await sharedControlPlane());
  await admin.create(Namespace, { metadata: { name: namespace } });
});
afterAll(() => admin.close());

beforeEach(async () => {
  [now, requests, warnings, failure] = [0, 0, [], undefined];
  about = await admin.create(ConfigMap, { metadata: { generateName: 'subject-', namespace } });
  const send = (request) => (requests++, failure ? Promise.reject(failure) : admin.transport.send(request));
  recorder = new EventRecorder({
    client: new KubeClient(intercept(admin.transport, send)),
    clock: Object.assign(new Clock(), { monotonic: () => now }),
    log: { ...silentLogger, warn: (_, fields) => warnings.push(fields) },
    component: 'tester',
  });
});

async function record(...occurrences) {
  for (const occurrence of occurrences) recorder.record(about, occurrence);
  await recorder.flush();
  return admin.list(EventsV1Event, { fieldSelector: `regarding.uid=${about.metadata.uid}` });
}

describe('Events', () => {
  it('fold repeats into one series, and send a rush of them together', async () => {
    expect(await record(...Array(100).fill(normal('Again')))).toMatchObject([
      { note: 'Again', reportingController: 'tester', regarding: { kind: 'ConfigMap' }, series: { count: 100 } },
    ]);
    expect(requests).toBe(2);
  });

  it('are limited to a burst of 25 an object, then one in five minutes', async () => {
    const many = (word) => Array.from({ length: 40 }, (_, index) => normal(`${word} ${index}`));
    expect(await record(...many('Early'))).toHaveLength(25);
    now += 5 * 60_000;
    expect(await record(...many('Late'))).toHaveLength(26);
    expect(await record({ ...normal('Still heard'), type: 'Warning' })).toHaveLength(27);
  });

  it('are made again once the server has let them expire', async () => {
    const [event] = await record(normal('Again'));
    await admin.delete(EventsV1Event, event.metadata);
    expect(await record(normal('Again'))).toMatchObject([{ series: { count: 2 } }]);
  });

  it('are cut to what the server takes, on a whole character', async () => {
    const [event] = await record({ type: 'Warning', reason: 'R'.repeat(500), message: '🙂'.repeat(5000) });
    expect(event.note).toBe(`${'🙂'.repeat(255)}...`);
  });

  it('can be about a cluster-scoped object with a name that no Event may have', async () => {
    about = await admin.create(ClusterRole, { metadata: { name: 'Events:subject' } });
    expect(await record(normal('Seen'))).toMatchObject([{ metadata: { namespace: 'default' } }]);
  });

  it('that cannot be sent are logged, and counted in the next', async () => {
    failure = new Error('Down');
    expect(await record(normal('Again'))).toEqual([]);
    expect(warnings).toMatchObject([{ error: 'Down' }]);
    failure = undefined;
    expect(await record(normal('Again'))).toMatchObject([{ series: { count: 2 } }]);
  });

  it('are forgotten once thousands of others have followed, so that memory stays bounded', async () => {
    await record(normal('Again'));
    failure = new Error('Down');
    for (let uid = 0; uid < 5000; uid++) recorder.record({ ...about, metadata: { name: 'a', uid } }, normal('Other'));
    await recorder.flush();
    failure = undefined;
    expect(await record(normal('Again'))).toHaveLength(2);
  });
});
