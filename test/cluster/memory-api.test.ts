import * as fc from 'fast-check';
import { unless } from '../../lib/api/api-error.js';
import { ConfigMap } from '../../lib/api/kinds.js';
import { connect } from '../../lib/client/connect.js';
import { sharedControlPlane } from '../../src/testing/control-plane/shared.js';
import { MemoryApi } from '../../src/testing/memory/memory-api.js';
import { apiContract, inNewNamespace, installWidgets, unique } from '../testing/contract/contract.js';

const open = async () => (await connect({ kubeconfig: (await sharedControlPlane()).kubeconfig })).transport;

describe('kube-apiserver', () => apiContract(open));

const some = (model) => fc.record(model, { requiredKeys: [] });
const value = fc.constantFrom('x', 'y');
const map = some({ a: value, b: value });
const names = fc.shuffledSubarray(['p', 'q', 'r'], { minLength: 1 });
const parts = names.chain((chosen) => fc.tuple(...chosen.map((name) => map.map((fields) => ({ name, ...fields })))));
const filled = map.filter((fields) => Object.keys(fields).length > 0);
const operation = fc.record({
  verb: fc.constantFrom(
    'apply',
    'apply',
    'apply',
    'gentle apply',
    'update',
    'stale update',
    'patch',
    'status',
    'delete',
    'create',
    'adopt',
  ),
  custom: fc.boolean(),
  fieldManager: fc.constantFrom('one', 'two'),
  metadata: some({ labels: filled, finalizers: fc.shuffledSubarray(['a.io/p', 'a.io/q'], { minLength: 1 }) }),
  spec: some({
    size: fc.integer({ min: -1, max: 6 }),
    colour: value,
    args: names,
    tags: names,
    parts,
    settings: filled,
    free: some({ a: value, b: filled }),
  }),
  data: filled,
  status: some({ phase: value, count: fc.nat(2) }),
});

/** Performs one operation, and gives what can be compared of its outcome. */
async function perform(client, Widget, name, { verb, custom, fieldManager, metadata, spec, data, status }) {
  const kind = custom ? Widget : ConfigMap;
  const body = { metadata: { name, ...metadata }, ...(custom ? { spec } : { data }) };
  const before = await client.find(kind, name);
  const under = (resourceVersion) => ({ ...body, metadata: { ...body.metadata, resourceVersion } });
  const options = { fieldManager };
  const entry = before?.metadata.managedFields?.filter(
    ({ manager, subresource }) => manager === fieldManager && !subresource,
  );
  const others = before?.metadata.managedFields?.filter((other) => !entry.includes(other));
  const requests = {
    apply: () => client.apply(kind, body, options),
    'gentle apply': () => client.apply(kind, body, { ...options, force: false }),
    // A new CRD makes the server hold back a POST for two seconds.
    create: () => (custom ? client.apply(kind, under('1'), options) : client.create(kind, body, options)),
    update: () => client.update(kind, under(before?.metadata.resourceVersion), options),
    'stale update': () => client.update(kind, under('1'), options),
    patch: () => client.patch(kind, name, body, options),
    status: () => client.patchStatus(kind, name, { status }, options),
    delete: () => client.delete(kind, name),
    adopt: async () =>
      entry?.length &&
      client.patch(kind, name, {
        metadata: {
          managedFields: [
            ...others,
            { ...entry.toSorted((a, b) => a.operation.localeCompare(b.operation))[0], operation: 'Apply' },
          ],
        },
      }),
  };
  const code = await requests[verb]().then(
    () => 200,
    (error) => error.code ?? Promise.reject(error),
  );
  const after = await unless([404], client.get(kind, name));
  if (!after) return { code };
  const { uid, resourceVersion, creationTimestamp: _, deletionTimestamp, managedFields = [], ...rest } = after.metadata;
  const managers = Object.fromEntries(
    managedFields.map((e) => [`${e.manager} ${e.operation} ${e.subresource}`, e.fieldsV1]),
  );
  const changed = { uid: uid !== before?.metadata.uid, version: resourceVersion !== before?.metadata.resourceVersion };
  return { code, ...after, metadata: rest, deleting: !!deletionTimestamp, managers, changed };
}

it('answers random sequences of writes as kube-apiserver does', async () => {
  const [group, namespace] = [`${unique('random')}.example.com`, unique('random')];
  const transports = [await open(), new MemoryApi()];
  const [Widget] = await Promise.all(transports.map((transport) => installWidgets(transport, group)));
  const [real, memory] = await Promise.all(transports.map((transport) => inNewNamespace(transport, namespace)));
  const property = fc.property(
    fc.array(operation, { minLength: 1, maxLength: 16, size: 'max' }),
    async (operations) => {
      const name = unique('object');
      for (const step of operations) {
        const [expected, actual] = await Promise.all(
          [real, memory].map((client) => perform(client, Widget, name, step)),
        );
        expect(actual).toEqual(expected);
      }
    },
  );
  const { SEED = 1, RUNS = 40 } = process.env;
  await fc
    .assert(property, { seed: Number(SEED), numRuns: Number(RUNS), includeErrorInReport: true })
    .finally(() => real.close());
}, 300_000);
