import * as fc from 'fast-check';
import { cloneJson, isObject } from '../../lib/api/json.js';
import { applyMergePatch } from '../../lib/api/merge-patch.js';
import { breakingChanges, formatChange, schemaOf } from '../../src/crd/compat.js';
import { upgraded, widened } from '../../src/crd/publish-merge.js';
import { planPublish } from '../../src/crd/publish-plan.js';
import { applyDefaults } from '../../src/schema/defaults.js';
import { prune } from '../../src/schema/prune.js';
import { validate } from '../../src/schema/validate.js';
import { schemas, valueOf } from '../schema/arbitraries.js';

const object = (properties, more?) => ({ type: 'object', properties, ...more });

function crd(spec, version = {}, rest = {}) {
  const versions = [
    { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: object({ spec }) }, ...version },
  ];
  return {
    metadata: { name: 'widgets.example.com' },
    spec: { scope: 'Namespaced', names: { kind: 'Widget' }, versions, ...rest },
  };
}

const between = (from, to) => breakingChanges(from, to).map(formatChange);
const int = (more?) => ({ type: 'integer', ...more });
const text = (more?) => ({ type: 'string', ...more });
const list = (items, more?) => ({ type: 'array', items, ...more });
const rules = (...all) => int({ 'x-kubernetes-validations': all.map((rule) => ({ rule })) });

describe('breakingChanges', () => {
  it.each([
    [list(object({ a: int() })), list(object({})), 'spec[*].a: field is removed'],
    [object({ a: int() }), object({ a: int() }, { required: ['a'] }), 'spec.a: field is newly required'],
    [int({ maximum: 9 }), int({ maximum: 5 }), 'spec: maximum changes from 9 to 5'],
    [int({ minimum: 0 }), int({ minimum: 0, exclusiveMinimum: true }), 'spec: minimum 0 becomes exclusive'],
    [int(), int({ minimum: -1 }), 'spec: new minimum -1'],
    [int({ multipleOf: 2 }), int({ multipleOf: 4 }), 'spec: multipleOf changes from 2 to 4'],
    [text(), text({ maxLength: 0 }), 'spec: new maxLength 0'],
    [text(), text({ pattern: '^a' }), 'spec: new pattern "^a"'],
    [text(), text({ format: 'uri' }), 'spec: new format "uri"'],
    [text({ enum: ['a', 'b'] }), text({ enum: ['a'] }), 'spec: enum loses "b"'],
    [rules('self > 0'), rules('self < 9', 'self > 0'), 'spec: new rule "self < 9"'],
    [list(int()), list(int(), { 'x-kubernetes-list-type': 'set' }), 'spec: items must now be unique'],
    [int({ nullable: true }), int(), 'spec: null values are no longer kept'],
    [
      object({}, { 'x-kubernetes-preserve-unknown-fields': true }),
      object({}),
      'spec: undeclared fields are no longer kept',
    ],
    [object({}), object({}, { not: { required: ['a'] } }), 'spec: new not {"required":["a"]}'],
  ])('finds what only one direction breaks (%#)', (loose, strict, change) => {
    expect(between(crd(loose), crd(strict))).toEqual([`v1 ${change}`]);
    expect(between(crd(strict), crd(loose))).toEqual([]);
  });

  it.each([
    [crd(int()), crd(text()), 'v1 spec: type changes from integer to string'],
    [crd({ type: 'object', additionalProperties: int() }), crd(object({})), 'v1 spec: type changes from map to object'],
    [crd(int({ default: 1 })), crd(int({ default: 2 })), 'v1 spec: default changes from 1 to 2'],
    [crd(int()), crd(int(), { name: 'v2' }), 'v1: version is removed'],
    [crd(int()), crd(int(), { served: false }), 'v1: version is no longer served'],
    [crd(int(), { subresources: { status: {} } }), crd(int()), 'v1 /status: subresource is removed'],
    [crd(int(), { selectableFields: [{ jsonPath: '.spec' }] }), crd(int()), 'v1 spec: field is no longer selectable'],
    [crd(int()), crd(int(), {}, { scope: 'Cluster' }), 'scope changes from "Namespaced" to "Cluster"'],
  ])('finds a change of type, default, version or scope (%#)', (from, to, change) => {
    expect(between(from, to)).toEqual([change]);
  });

  it('passes descriptions, new optional fields and new fields that have a default', () => {
    const added = { b: object({ c: int() }, { required: ['c'] }), d: int({ default: 1 }) };
    const to = object({ a: int({ description: 'new', format: 'int64' }), ...added }, { required: ['d'] });
    expect(between(crd(object({ a: int() })), crd(to))).toEqual([]);
  });
});

describe('any two builds of one schema', () => {
  const NEEDED = /^(type|items|properties|additionalProperties|x-kubernetes-(int|list).*)$/;

  /** Drops fields and keywords, as the coins fall. */
  function thinned(schema, coins) {
    const thin = (entries, needed) => entries.filter(([key]) => needed(key) || coins.next().value);
    const kept = Object.fromEntries(thin(Object.entries(schema), (key) => NEEDED.test(key) || !schema.type));
    for (const key of ['items', 'additionalProperties']) if (isObject(kept[key])) kept[key] = thinned(kept[key], coins);
    if (kept['x-kubernetes-list-map-keys']) kept.items.required = ['a'];
    if (kept.properties) {
      const fields = thin(Object.entries(kept.properties), (key) => key === 'a');
      kept.properties = Object.fromEntries(fields.map(([key, field]) => [key, thinned(field, coins)]));
      // The server takes no default that its own schema would prune or refuse.
      delete kept.default;
    }
    return kept;
  }

  const pairs = fc.tuple(schemas, fc.iterator(fc.boolean())).chain(([schema, coins]) => {
    const [a, b] = [crd(thinned(schema, coins)), crd(thinned(schema, coins))];
    return fc.array(valueOf(schema), { minLength: 5, maxLength: 5 }).map((values) => ({ a, b, values }));
  });
  let samples;
  beforeAll(async () => {
    samples = await fc.sample(pairs, { seed: Number(process.env.SEED ?? 1), numRuns: 400 });
  });
  const schemaIn = (spec) => cloneJson(schemaOf(spec.versions[0]));

  function storedBy({ spec }, value) {
    const stored = cloneJson({ spec: value });
    applyDefaults(schemaIn(spec), stored);
    prune(schemaIn(spec), stored);
    return stored;
  }

  it('merge into a CRD that drops nothing that the live one stores', () => {
    for (const { a, b, values } of samples) {
      const stored = values
        .map((value) => storedBy(a, value))
        .filter((one) => validate(schemaIn(a.spec), one).length === 0);
      for (const merged of [upgraded(a, b), widened(a, b)]) {
        // Only `check` can tell that a free-form object holds a value of another type than its field is given.
        const typed = stored.filter((one) =>
          validate(schemaIn(merged), one).every(({ reason }) => reason !== 'FieldValueTypeInvalid'),
        );
        const pruned = typed.flatMap((one) => prune(schemaIn(merged), one));
        expect(pruned.filter((path) => !path.includes('metadata.'))).toEqual([]);
      }
    }
  });

  it('come to rest after each has booted twice', () => {
    for (const { a, b } of samples) {
      let live = a;
      const wrote = [b, a, b, a, b, a].map((desired) => {
        const { patch } = planPublish(live, desired, true, () => undefined);
        live = cloneJson(applyMergePatch(live, patch ?? {}));
        return patch !== undefined;
      });
      expect(wrote.slice(3)).toEqual([false, false, false]);
    }
  });

  it('have no breaking change only if the second accepts and keeps what the first does', () => {
    const compatible = samples.filter(({ a, b }) => breakingChanges(a, b).length === 0);
    expect(compatible.length).toBeGreaterThan(50);
    for (const { a, b, values } of compatible) {
      for (const stored of values.map((value) => storedBy(a, value))) {
        if (validate(schemaIn(a.spec), stored).length > 0) continue;
        expect(prune(schemaIn(b.spec), stored)).toEqual([]);
        applyDefaults(schemaIn(b.spec), stored);
        expect(validate(schemaIn(b.spec), stored)).toEqual([]);
      }
    }
  });
});
