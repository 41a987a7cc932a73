import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { Clock, Controller, OnMutate, OnReconcile, Operator } from 'kindsmith';
import { CustomResourceDefinition, MutatingWebhookConfiguration, Secret } from 'kindsmith/kinds';
import { createAuthority, issueCertificate, parseCertificates } from '../../../lib/tls/certificates.js';
import { freePort } from '../../../src/testing/control-plane/free-port.js';
import { eventually } from '../../support/eventually.js';
import { scratchFolder } from '../../support/scratch.js';
import { together } from '../../support/together.js';
import { TEXT, twoVersions, webhookClass } from '../../webhooks/versions.js';
import { site } from './site.js';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const [encode, decode] = [
  (text) => Buffer.from(text).toString('base64'),
  (text) => Buffer.from(text, 'base64').toString(),
];

/** A real clock, except that the pause between two looks at the certificate lasts until the test says `look`. */
class RenewalClock extends Clock {
  ahead = 0;
  wake;

  now() {
    return new Date(Date.now() + this.ahead);
  }

  sleep(delay, signal) {
    return delay === MINUTE ? new Promise((resolve) => (this.wake = resolve)) : super.sleep(delay, signal);
  }

  async look(minutesLater = 0) {
    const { wake } = this;
    this.ahead += minutesLater * MINUTE;
    wake();
    await eventually(() => expect(this.wake).not.toBe(wake));
  }
}

/** An operator with a converter, a mutator and a controller, so that its replicas elect a leader. */
async function setUp() {
  const place = await site();
  const { name, group, home, client } = place;
  const { Old, New, Hooks } = twoVersions({ group, v1: { note: TEXT }, v2: { note: TEXT, more: TEXT } });
  const Mutator = webhookClass({ note: [OnMutate(New), ({ spec }) => void (spec.note = 'mutated')] });
  @Controller(New)
  class WidgetController {
    @OnReconcile() reconcile() {}
  }
  const operator = new Operator({ name, controllers: [WidgetController], webhooks: [Hooks, Mutator] });
  const secret = { name: `${name}-webhook-tls`, namespace: home };

  async function replica(options = {}) {
    const [port, watchClock] = [await freePort(), new RenewalClock()];
    const runtime = await place.start(operator, { webhookUrl: `https://127.0.0.1:${port}`, watchClock, ...options });
    return { port, runtime, look: (minutes?) => watchClock.look(minutes) };
  }
  /** The bundle that admission and conversion both trust. */
  async function bundle() {
    const { webhooks } = await client.get(MutatingWebhookConfiguration, name);
    const { spec } = await client.get(CustomResourceDefinition, `widgets.${group}`);
    const bundles = new Set([...webhooks, spec.conversion.webhook].map(({ clientConfig }) => clientConfig.caBundle));
    expect(bundles.size).toBe(1);
    return decode([...bundles][0]);
  }
  /** The certificate that a replica shows on a new connection. Rejects unless the API server would trust it. */
  async function served({ port }) {
    const socket = connect({ host: '127.0.0.1', port, ca: await bundle() });
    await once(socket, 'secureConnect');
    const certificate = socket.getPeerX509Certificate().toString();
    socket.destroy();
    return certificate;
  }
  /** Needs both admission and conversion. */
  async function write() {
    const { spec } = await client.create(Old, { metadata: { name: 'a' }, spec: {} }, { dryRun: true });
    expect(spec.note).toBe('mutated');
  }
  return { ...place, secret, replica, bundle, served, write };
}

together('has two replicas that boot at once agree on one authority, and both serve', async () => {
  const { client, secret, replica, bundle, served, write } = await setUp();
  const replicas = await Promise.all([replica(), replica()]);
  const { data } = await client.get(Secret, secret);
  expect(parseCertificates(await bundle()).map(String)).toEqual([decode(data['ca.crt'])]);
  for (const one of replicas) expect(await served(one)).toBe(decode(data['tls.crt']));
  await eventually(write);
});

together('writes nothing at a restart or at rest', async () => {
  const { name, group, client, secret, replica } = await setUp();
  const state = () =>
    Promise.all([
      client.get(Secret, secret),
      client.get(MutatingWebhookConfiguration, name),
      client.get(CustomResourceDefinition, `widgets.${group}`),
    ]);
  const { port, runtime } = await replica();
  await runtime.stop();
  const before = await state();
  await (await replica({ webhookUrl: `https://127.0.0.1:${port}` })).look(1);
  expect(await state()).toEqual(before);
});

for (const cause of ['ages', 'is deleted'])
  together(`fails no request under load when the authority ${cause}`, () => rotateUnderLoad(cause));

async function rotateUnderLoad(cause) {
  const { name, client, secret, replica, bundle, served, write } = await setUp();
  // Two thirds of its life are over in four minutes.
  const validity = { issued: new Date(Date.now() - 2 * DAY + 4 * MINUTE), lifetime: 3 * DAY };
  const authority = await createAuthority('old', cause === 'ages' ? validity : {});
  const { cert, key } = await issueCertificate(authority, ['127.0.0.1']);
  await client.create(Secret, {
    metadata: { ...secret, labels: { 'kindsmith.dev/operator': name } },
    type: 'kubernetes.io/tls',
    data: {
      'ca.crt': encode(authority.cert),
      'ca.key': encode(authority.key),
      'tls.crt': encode(cert),
      'tls.key': encode(key),
    },
  });
  // The API server calls the later one, which stands by.
  const replicas = [await replica(), await replica()];
  await eventually(write);

  let [writes, loading] = [0, true];
  const failures = [];
  const load = Array.from({ length: 3 }, async () => {
    for (; loading; writes++) await write().catch((error) => failures.push(error.message));
  });
  if (cause === 'is deleted') await client.delete(Secret, secret);
  try {
    for (let step = 0; step < 4; step++) {
      for (const one of step % 2 ? replicas.toReversed() : replicas) {
        await one.look(11);
        await Promise.all(replicas.map(served));
        const enough = writes + 10;
        await eventually(() => expect(writes).toBeGreaterThan(enough));
      }
    }
  } finally {
    loading = false;
    await Promise.all(load);
  }
  expect(failures).toEqual([]);
  expect(parseCertificates(await bundle())).toHaveLength(1);
  expect(await bundle()).not.toBe(authority.cert);
  for (const one of replicas) expect(await served(one)).not.toBe(cert);
}

together('reloads a certificate that someone else renews on disk', async () => {
  const { client, secret, replica, served, write } = await setUp();
  const authority = await createAuthority('theirs');
  const [first, second] = await Promise.all([1, 2].map(() => issueCertificate(authority, ['127.0.0.1'])));
  const webhookCertDir = scratchFolder({ 'ca.crt': authority.cert, 'tls.crt': first.cert, 'tls.key': first.key });
  const one = await replica({ webhookCertDir });
  for (const [file, text, expected] of [
    ['tls.crt', second.cert, first],
    ['tls.key', second.key, second],
  ]) {
    writeFileSync(join(webhookCertDir, file), text);
    await one.look();
    expect(await served(one)).toBe(expected.cert);
  }
  await eventually(write);
  expect(await client.find(Secret, secret)).toBeUndefined();
});

together("leaves someone else's Secret of the same name alone", async () => {
  const { client, secret, replica } = await setUp();
  const theirs = await client.create(Secret, { metadata: secret, data: { a: encode('b') } });
  await expect(replica()).rejects.toThrow("is someone else's, so it is left alone");
  expect(await client.get(Secret, secret)).toEqual(theirs);
});
