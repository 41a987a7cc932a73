import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineKind } from '../../../lib/api/kind.js';
import { CustomResourceDefinition, Secret } from '../../../lib/api/kinds.js';
import { eventually } from '../../support/eventually.js';
import { startCluster } from '../cluster.js';
import { launch } from '../process.js';
import { BENCH, built, CLI, node } from '../project.js';
import { linear, percentile, repeat, timed, type Scenario, type Trial } from '../scenario.js';

const ENTRY = 'memcached/operator.ts';
const Memcached = defineKind('cache.example.com/v1', 'Memcached', 'memcacheds');
const SPEC = { size: 3, image: 'memcached:1.6', cacheMiB: 128 };

const addressOf = (server) => eventually(() => /(?:"address":"|^)(https:[\d./:]+)/m.exec(server.output())![1]!);
const memcached = (name: string, annotations?: object) => ({
  apiVersion: Memcached.apiVersion,
  kind: Memcached.kind,
  metadata: { name, namespace: 'default', annotations },
  spec: SPEC,
});

/** The memcached sample, serving its webhooks and reconciling nothing. */
async function startWebhooks(trial: Trial) {
  const command = await built(ENTRY, trial.nodeFlags);
  const cluster = await startCluster(trial);
  const operator = cluster.launch([...command, '--webhook-url=https://127.0.0.1:0', '--selector=none']);
  await eventually(() => assert.match(operator.output(), /Reconciling/));
  const { data } = await cluster.client.get(Secret, 'memcached-webhook-tls');
  const agent = new Agent({ keepAlive: true, ca: atob(data!['ca.crt']!) });
  trial.defer(() => agent.destroy());
  async function post(url: string, body: string): Promise<string> {
    const outgoing = request(url, { method: 'POST', agent, headers: { 'content-type': 'application/json' } });
    return text((await once(outgoing.end(body), 'response'))[0]);
  }
  const env = { CERT: atob(data!['tls.crt']!), KEY: atob(data!['tls.key']!) };
  return { cluster, post, env, url: await addressOf(operator) };
}

export const admission: Scenario = {
  name: 'admission',
  about:
    "The median of 1,000 calls of the memcached sample's mutator, in turn with a bare Node server that allows all.",
  unit: 'Annotations',
  sizes: [1, 100],
  targets: [{ text: 'Added, ms', value: (median) => median('Added, ms'), atMost: 1 }],
  async run(trial) {
    const { post, env, url } = await startWebhooks(trial);
    const bare = await addressOf(launch(trial, [process.execPath, join(BENCH, 'peers/bare-webhook.js')], { env }));
    const annotations = Object.fromEntries(Array.from({ length: trial.size }, (_, i) => [`a${i}`, 'x'.repeat(80)]));
    const review = { uid: 'a', operation: 'CREATE', object: memcached('a', annotations) };
    const body = JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request: review });
    const pairs = await repeat(1000, async () => [
      await timed(async () => assert.match(await post(`${url}/mutate.memcacheds.v1.cache.example.com`, body), /patch/)),
      await timed(async () => assert.match(await post(bare, body), /allowed/)),
    ]);
    const [ours = NaN, theirs = NaN] = [0, 1].map(
      (side) =>
        1000 *
        percentile(
          pairs.map((pair) => pair[side]!),
          50,
        ),
    );
    return { 'Call, ms': ours, 'Bare call, ms': theirs, 'Added, ms': ours - theirs };
  },
};

export const conversion: Scenario = {
  name: 'conversion',
  about: 'One review that converts Memcacheds to the old version, and `migrate` of as many that are stored in it.',
  unit: 'Objects',
  sizes: [500, 5000],
  targets: [linear('Review, s'), linear('migrate, s')],
  async run(trial) {
    const { cluster, post, url } = await startWebhooks(trial);
    const objects = Array.from({ length: trial.size }, (_, index) => memcached(`object-${index}`));
    const review = { uid: 'a', desiredAPIVersion: 'cache.example.com/v1alpha1', objects };
    const body = JSON.stringify({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'ConversionReview', request: review });
    const convert = async () =>
      assert.equal((await post(`${url}/convert`, body)).match(/"replicas":3/g)?.length, trial.size);
    const reviews = await repeat(3, () => timed(convert));

    async function store(version: string): Promise<void> {
      const { metadata, spec } = await cluster.client.get(CustomResourceDefinition, 'memcacheds.cache.example.com');
      const versions = spec.versions.map((one) => ({ ...one, storage: one.name === version }));
      await cluster.client.patch(CustomResourceDefinition, metadata.name, { spec: { versions } });
      // The server takes a moment to follow, which `migrate` would wait for.
      await sleep(6000);
    }
    await store('v1alpha1');
    await cluster.seed(Memcached, trial.size, { spec: SPEC });
    await store('v1');
    const migrate = async () =>
      assert.match(
        await node(trial, CLI, 'migrate', ENTRY, '--kubeconfig', cluster.kubeconfig),
        /rewrote \d+00 objects/,
      );
    return { 'Review, s': percentile(reviews, 50), 'migrate, s': await timed(migrate) };
  },
};
