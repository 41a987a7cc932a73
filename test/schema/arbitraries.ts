import * as fc from 'fast-check';
import { stringifyJson } from '../../lib/api/json.js';
import { applyDefaults } from '../../src/schema/defaults.js';
import { prune } from '../../src/schema/prune.js';
import { validate } from '../../src/schema/validate.js';

const NAMES = ['a', 'b', 'constructor'];
const WORDS = ['', 'a', 'ab', 'ABC', 'abcd', '12', '😀😀', 'é', 'a\nb'];
const NUMBERS = [-3, -1, 0, 1, 2, 3, 4, 6, 0.5, 2.5, 0.3, 2 ** 31, 9007199254740993n, 1e19];

const pick = fc.constantFrom;
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const rarely = (arbitrary) => fc.oneof({ arbitrary: fc.constant({}), weight: 4 }, { arbitrary, weight: 1 });
const merged = (...parts) => fc.tuple(...parts).map((all) => Object.assign({}, ...all));
const typed = (type, ...parts) => merged(fc.constant({ type }), ...parts);
const size = fc.integer({ min: 0, max: 3 });

const bounds = merged(
  rarely(pick({ minimum: 1 }, { minimum: 0, exclusiveMinimum: true }, { minimum: -1 })),
  rarely(pick({ maximum: 3 }, { maximum: 4, exclusiveMaximum: true })),
);

const scalar = fc.oneof(
  typed(
    'string',
    some({ minLength: size, maxLength: size }),
    rarely(pick({ pattern: '^a' }, { pattern: '(?i)^[[:alpha:]]+$' }, { pattern: '^.\\z' }, { enum: ['a', 'ab'] })),
  ),
  typed('integer', bounds, rarely(pick({ multipleOf: 2 }, { enum: [1, 2] }, { format: 'int32' }, { format: 'int64' }))),
  typed(
    'number',
    bounds,
    rarely(pick({ minimum: 0.5 }, { maximum: 2.5 })),
    rarely(pick({ multipleOf: 0.5 }, { multipleOf: 0.1 }, { format: 'double' })),
  ),
  typed('boolean'),
  merged(fc.constant({ 'x-kubernetes-int-or-string': true }), some({ maxLength: size })),
);

const [hasA, hasB] = [{ required: ['a'] }, { required: ['b'] }];
const combination = pick({ oneOf: [hasA, hasB] }, { anyOf: [hasA, hasB] }, { allOf: [hasA, hasB] }, { not: hasA });

function structural(depth) {
  if (depth === 0) return scalar;
  const child = decorated(structural(depth - 1));
  const properties = fc.record({ a: child, b: child, constructor: child }, { noNullPrototype: true });
  const keyed = {
    type: 'object',
    required: ['a'],
    properties: { a: { type: 'string' }, b: { type: 'integer', maximum: 3 } },
  };
  return fc.oneof(
    scalar,
    typed(
      'object',
      fc.record({ properties }),
      rarely(fc.record({ required: fc.subarray(NAMES, { minLength: 1 }) })),
      rarely(fc.constant({ 'x-kubernetes-preserve-unknown-fields': true })),
      rarely(fc.constant({ 'x-kubernetes-embedded-resource': true })),
      rarely(combination),
    ),
    typed(
      'object',
      fc.record({ additionalProperties: child }),
      rarely(some({ minProperties: size, maxProperties: size })),
    ),
    typed('array', fc.record({ items: child }), rarely(some({ minItems: size, maxItems: size }))),
    typed('array', fc.record({ items: scalar, 'x-kubernetes-list-type': fc.constant('set') })),
    pick(
      { type: 'array', items: keyed, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['a'] },
      { 'x-kubernetes-preserve-unknown-fields': true },
    ),
  );
}

/** Adds `nullable` and a default, which the server takes only if it is valid and has nothing to prune. */
function decorated(schemas) {
  return merged(schemas, rarely(fc.constant({ nullable: true }))).chain((schema) =>
    valueOf(schema).map((value) => {
      const holder = { type: 'object', properties: { value: schema } };
      const sample = structuredClone({ value });
      const fits = value !== null && prune(holder, sample).length + validate(holder, sample).length === 0;
      applyDefaults(holder, sample);
      const plain = !stringifyJson(schema).includes('embedded');
      return fits && plain && validate(holder, sample).length === 0 ? { ...schema, default: value } : schema;
    }),
  );
}

export const schemas = structural(3);

const stray = pick(null, null, 'a', 1, 0.5, true, [], {}, [{ a: 1 }], { z: { z: null } }).map((v) =>
  structuredClone(v),
);

/** Values that mostly have the schema's shape, and now and then do not. */
export function valueOf(schema) {
  return fc.oneof({ arbitrary: shaped(schema), weight: 12 }, { arbitrary: stray, weight: 1 });
}

function shaped(schema) {
  if (schema.items) return fc.array(valueOf(schema.items), { maxLength: 3 });
  if (schema.additionalProperties) {
    return some({ a: valueOf(schema.additionalProperties), 'x.y': valueOf(schema.additionalProperties) });
  }
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([name, field]) => [name, valueOf(field)]);
    const resource = pick(
      { apiVersion: 'v1', kind: 'Pod' },
      { apiVersion: 'apps/v1', kind: 'Thing', metadata: { name: 'a', labels: { a: 'b' }, z: 1 } },
      { apiVersion: 'v1' },
    ).map((value) => structuredClone(value));
    const extra = schema['x-kubernetes-embedded-resource'] ? resource : rarely(fc.record({ z: stray }));
    return merged(some(Object.fromEntries(fields)), extra);
  }
  if (schema.type === 'string') return pick(...WORDS);
  if (schema.type === 'boolean') return fc.boolean();
  if (schema.type) return pick(...NUMBERS);
  return schema['x-kubernetes-int-or-string'] ? pick(...WORDS, 1, 2) : stray;
}
