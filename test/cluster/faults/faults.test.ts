import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import * as fc from 'fast-check';
import { ConfigMap, CustomResourceDefinition, Secret } from 'kindsmith/kinds';
import pMap from 'p-map';
import { startControlPlane } from '../../../src/testing/control-plane/control-plane.js';
import { eventually } from '../../support/eventually.js';
import { together } from '../../support/together.js';
import { connectionFaults } from './connection.js';
import { objectFaults } from './objects.js';
import { Widget } from './operator.js';
import { processFaults } from './processes.js';
import { FastClock, inScene } from './scene.js';

const LIMIT = 240_000;
const spans = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(spans)] }).register();

let plane;
const scene = (test) => () => inScene(plane.kubeconfig, (parts) => test({ ...parts, spans }));

beforeAll(async () => {
  plane = await startControlPlane();
  await scene(({ boot }) => boot())();
}, LIMIT);
afterAll(() => plane.stop());

for (const [name, test] of Object.entries({ ...connectionFaults, ...objectFaults, ...processFaults })) {
  together(name, scene(test), LIMIT);
}

it(
  'reports an object that no longer fits its type, and handles the rest',
  scene(async ({ boot, put, ready, client, converged }) => {
    const path = '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/parts';
    const declare = (value) =>
      client.patch(CustomResourceDefinition, 'widgets.faults.example.com', [{ op: 'replace', path, value }]);
    await declare({ 'x-kubernetes-preserve-unknown-fields': true, default: 2 });
    await eventually(() => client.create(Widget, { metadata: { name: 'bad' }, spec: { parts: { many: true } } }));
    await declare({ type: 'integer', default: 2 });
    await put('good');
    await boot();
    await eventually(async () => {
      expect(await ready('bad')).toMatchObject({
        reason: 'InvalidSpec',
        message: expect.stringContaining('spec.parts'),
      });
      expect(await ready('good')).toMatchObject({ status: 'True' });
    });
    await client.delete(Widget, 'bad');
    await converged();
  }),
);

it(
  'converges 200 objects through random edits and faults, and is then quiet',
  scene(async ({ boot, put, converged, proxy, client, list }) => {
    const random = (arbitrary, numRuns) => fc.sample(fc.noBias(arbitrary), { seed: 2027, numRuns });
    const names = Array.from({ length: 200 }, (_, index) => `w${index}`);
    await pMap(names, (name) => put(name), { concurrency: 16 });
    const options = { watchClock: new FastClock(15) };
    let runtime = await boot(options);

    const faults = await random(
      fc.oneof({ arbitrary: fc.constant(undefined), weight: 9 }, fc.constantFrom(429, 500, 'reset', 'lose')),
      997,
    );
    let requests = 0;
    const spoil = ({ verb, resource }) => {
      const fault = resource === CustomResourceDefinition.plural ? undefined : faults[requests++ % faults.length];
      return verb === 'watch' && fault === 'lose' ? 'expire' : fault;
    };
    proxy.fault = spoil;
    const passwords = new Map();
    const notePasswords = async () => {
      for (const { metadata, data } of await list(Secret)) {
        const { uid } = metadata.ownerReferences[0];
        expect(passwords.get(uid) ?? data.password).toBe(data.password);
        passwords.set(uid, data.password);
      }
    };
    const edit = (name, n) => put(name, { parts: n % 4, text: `text ${n}` }).catch(() => {});
    const actions = [
      ...Array(40).fill(edit),
      ...Array(10).fill((name) => client.delete(ConfigMap, `${name}-0`)),
      ...Array(5).fill((name) => client.patch(ConfigMap, `${name}-0`, { data: { text: 'theirs' } }).catch(() => {})),
      ...Array(5).fill((name, n) => client.delete(Widget, name, { propagation: n % 2 ? 'Foreground' : 'Background' })),
      proxy.breakWatches,
      proxy.stallWatches,
      notePasswords,
      async () => {
        runtime.kill();
        // A boot that cannot reach the server ends, and the kubelet would try again.
        runtime = await eventually(() => boot(options));
      },
    ];
    const steps = await random(fc.tuple(fc.constantFrom(...actions), fc.constantFrom(...names), fc.nat(99)), 400);
    for (const [action, name, n] of steps) await action(name, n);
    proxy.fault = undefined;
    await converged();
    await notePasswords();
    expect(proxy.requests.filter(({ fault }) => fault).length).toBeGreaterThan(50);

    await runtime.stop();
    const { length } = proxy.writes();
    await (await boot()).idle();
    expect(proxy.writes()).toHaveLength(length);
  }),
  LIMIT,
);

it(
  'goes on after the API server has been killed and started again',
  scene(async ({ boot, put, converged, client }) => {
    await boot({ kubeconfig: plane.kubeconfig });
    await Promise.all(['a', 'b', 'c', 'd'].map((name) => put(name, { parts: 20 })));
    await plane.restartApiServer();
    await eventually(() => put('a', { text: 'second' }));
    await client.delete(ConfigMap, 'b-0');
    await converged();
    expect(await client.get(ConfigMap, 'a-0')).toMatchObject({ data: { text: 'second' } });
  }),
  LIMIT,
);
