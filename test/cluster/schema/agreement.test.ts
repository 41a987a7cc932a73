import * as fc from 'fast-check';
import { hasCode } from '../../../lib/api/api-error.js';
import { findCondition } from '../../../lib/api/conditions.js';
import { cloneJson, isObject, stringifyJson } from '../../../lib/api/json.js';
import { defineKind } from '../../../lib/api/kind.js';
import { CustomResourceDefinition } from '../../../lib/api/kinds.js';
import { KubeClient } from '../../../lib/client/kube-client.js';
import { applyDefaults } from '../../../src/schema/defaults.js';
import { canonicalJson } from '../../../src/schema/navigate.js';
import { prune } from '../../../src/schema/prune.js';
import { evaluateRules } from '../../../src/schema/rules.js';
import { validate } from '../../../src/schema/validate.js';
import { sharedControlPlane } from '../../../src/testing/control-plane/shared.js';
import { eventually } from '../../support/eventually.js';
import { schemas, valueOf } from '../../schema/arbitraries.js';
import { FORMAT_SAMPLES, RULE_SAMPLES } from './samples.js';

const seed = Number(process.env.SEED ?? 1);
const group = 'agreement.example.com';

const generated = await Array.fromAsync(await fc.sample(schemas, { seed, numRuns: 60 }), async (schema) => [
  schema,
  await fc.sample(valueOf(schema), { seed, numRuns: 8 }),
]);
const formats = Object.entries(FORMAT_SAMPLES).map(([format, values]) => [{ type: 'string', format }, values]);
const all = [...generated, ...formats, ...RULE_SAMPLES];
const fieldOf = (sample) => `f${all.indexOf(sample)}`;
const root = (spec) => ({ type: 'object', properties: { spec } });
const schema = root({
  type: 'object',
  properties: Object.fromEntries(all.map((sample) => [fieldOf(sample), sample[0]])),
});

// Anything can be stored through the loose version, and then updated through the strict one.
const [Loose, Strict] = ['v1', 'v2'].map((version) =>
  defineKind(`${group}/${version}`, 'Sample', 'samples', 'Cluster'),
);
let client: KubeClient;

beforeAll(async () => {
  client = await KubeClient.connect({ kubeconfig: (await sharedControlPlane()).kubeconfig });
  const name = `samples.${group}`;
  const loose = root({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true });
  const versions = [loose, schema].map((openAPIV3Schema, i) => {
    return { name: `v${i + 1}`, served: true, storage: i === 0, schema: { openAPIV3Schema } };
  });
  const spec = { group, scope: 'Cluster', names: { kind: 'Sample', plural: 'samples' }, versions };
  await client.create(CustomResourceDefinition, { metadata: { name }, spec });
  await eventually(async () => {
    expect(findCondition(await client.get(CustomResourceDefinition, name), 'Established')?.status).toBe('True');
  });
});

afterAll(async () => {
  await client.delete(CustomResourceDefinition, `samples.${group}`);
  client.close();
});

/** The server writes a map's key now in brackets and now after a dot, and a wide number with an exponent. */
const spelledAlike = (line) =>
  line.replace(/\.?\[([a-z.]+)\]/g, '.$1').replace(/\d(\.\d+)?e\+\d+/g, (n) => String(Number(n)));

/** The server adds lines that name no field, and picks among failed branches by a count of its own. */
function comparable(violations, sample) {
  if (/"(oneOf|anyOf|allOf|not)"/.test(stringifyJson(sample[0]))) return 'refused';
  const lines = violations.map(({ field, message, reason }) => `${field}: ${message} (${reason})`).map(spelledAlike);
  return [...new Set<string>(lines.filter((line) => !/Checked value|rules were not checked/.test(line)))].sort();
}

async function serverVerdict(request, sample) {
  try {
    return { stored: (await request).spec };
  } catch (error) {
    if (!hasCode(error, 422)) throw error;
    return { violations: comparable(error.causes, sample) };
  }
}

function ownVerdict(sent, sample, old?) {
  const object = cloneJson(sent);
  prune(schema, object);
  applyDefaults(schema, object);
  const rules = evaluateRules(schema, object, old);
  expect(rules.skipped).toEqual([]);
  const violations = [...validate(schema, object, old), ...rules.violations];
  return violations.length > 0 ? { violations: comparable(violations, sample) } : { stored: object.spec };
}

async function compare(request, object, sample, old?) {
  const [server, own] = [await serverVerdict(request, sample), ownVerdict(object, sample, old)];
  const about = stringifyJson({ schema: sample[0], value: object.spec, old: old?.spec });
  return { about, server: canonicalJson(server), own: canonicalJson(own) };
}

function create(sample, value) {
  const object = { metadata: { name: 'new' }, spec: { [fieldOf(sample)]: value } };
  return compare(client.create(Strict, object, { dryRun: true }), object, sample);
}

async function updates(sample, values) {
  const field = fieldOf(sample);
  const outcomes = values.map(async (former, i) => {
    // What is stored has been pruned and defaulted.
    const stored = cloneJson({ metadata: { name: `${field}-${i}` }, spec: { [field]: former } });
    prune(schema, stored);
    applyDefaults(schema, stored);
    await client.create(Loose, stored);
    const old = await client.get(Strict, stored.metadata.name);
    const tries = values.map((value) => {
      const object = { ...old, spec: { [field]: blend(old.spec[field], value) } };
      return compare(client.update(Strict, object, { dryRun: true }), object, sample, old);
    });
    return Promise.all(tries);
  });
  return (await Promise.all(outcomes)).flat();
}

/** Leaves a part of an object as it was, which is where ratcheting shows. */
function blend(old, value) {
  return isObject(old) && isObject(value) && 'a' in old && 'b' in value ? { ...value, a: old.a } : value;
}

async function expectAgreement(pending) {
  const outcomes = (await Promise.all(pending)).flat();
  expect(outcomes.filter(({ server, own }) => server !== own).slice(0, 3)).toEqual([]);
  const refused = outcomes.filter(({ server }) => server.startsWith('{"violations"')).length;
  expect(Math.min(refused, outcomes.length - refused)).toBeGreaterThan(outcomes.length / 5);
}

const creates = (samples) => samples.flatMap((sample) => sample[1].map((value) => create(sample, value)));

// The server holds each create back for two seconds while a CRD is new, so these wait together.
describe('src/schema and the API server', () => {
  it.concurrent('accept, default, prune and word their refusals alike', () => expectAgreement(creates(generated)));

  it.concurrent('overlook the same faults in an update', () =>
    expectAgreement(generated.slice(0, 40).map((sample) => updates(sample, sample[1].slice(0, 3)))),
  );

  it.concurrent('agree on every string format', () => expectAgreement(creates(formats)));

  it.concurrent('agree on CEL rules, for new objects and for updates', () =>
    expectAgreement([...creates(RULE_SAMPLES), ...RULE_SAMPLES.map((sample) => updates(sample, sample[1]))]),
  );
});
