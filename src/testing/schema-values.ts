import * as fc from 'fast-check';
import { isObject } from '../../lib/api/json.js';
import { InputError } from '../../lib/input-error.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { canonicalJson, identityOf, valuesOf } from '../schema/navigate.js';
import { validate } from '../schema/validate.js';

/** Values that suit most formats and most patterns of Kubernetes. Each field takes those that its schema accepts. */
const TEXTS = [
  ['a', 'web', 'Ready', 'my-name-1', 'example.com', 'https://example.com/a', 'a@example.com', 'aGk=', '#aabbcc'],
  ['2024-02-29T12:00:00Z', '2024-02-29', '30s', '1h30m', '100m', '1', '2Gi', '1500Mi', '25%', '00:11:22:33:44:55'],
  ['192.0.2.1', '192.0.2.0/24', '2001:db8::1', '123e4567-e89b-42d3-a456-426614174000'],
].flat();
const KEYS = fc.constantFrom('a', 'b', 'app', 'tier', 'example.com/key', 'x_y');
/** Below this depth optional fields grow rarer, or a pod template would take minutes. */
const FULL_DEPTH = 5;

/** Generates values that mostly fit the schema. Rules that span fields are for the caller to check. */
export async function schemaValues(schema: JsonSchema, path: string, depth = 0): Promise<fc.Arbitrary<unknown>> {
  if (schema.example !== undefined) return fc.constant(schema.example);
  if (schema.enum) return fc.constantFrom(...schema.enum);
  const values = valuesOf(schema);
  if (schema.type === 'array') {
    const { minItems: minLength = 0, maxItems = Infinity, items = {} } = schema;
    const size = { minLength, maxLength: Math.min(maxItems, minLength + 3) };
    const item = await schemaValues(items, `${path}[*]`, depth + 1);
    if ((schema['x-kubernetes-list-type'] ?? 'atomic') === 'atomic') return fc.array(item, size);
    const unique = (list: unknown[]): unknown[] => [
      ...new Map(list.map((one) => [canonicalJson(identityOf(schema, one)), one])).values(),
    ];
    return fc.array(item, size).map(unique);
  }
  if (values) return fc.dictionary(KEYS, await schemaValues(values, `${path}[*]`, depth + 1), { maxKeys: 3 });
  if (schema['x-kubernetes-embedded-resource']) {
    return fc.constant({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'embedded' } });
  }
  if (schema.properties) return objects(schema, path, depth);
  if (schema['x-kubernetes-preserve-unknown-fields'])
    return fc.dictionary(KEYS, fc.oneof(KEYS, fc.nat()), { maxKeys: 3 });
  return schema.type === 'object' ? fc.constant({}) : scalars(schema, path);
}

async function objects(
  { properties = {}, required = [] }: JsonSchema,
  path: string,
  depth: number,
): Promise<fc.Arbitrary<unknown>> {
  const absent = { arbitrary: fc.constant(undefined), weight: depth < FULL_DEPTH ? 1 : 4 * depth };
  const fields = await Array.fromAsync(Object.entries(properties), async ([name, field]) => {
    const arbitrary = await schemaValues(field, `${path}.${name}`, depth + 1);
    return [
      name,
      required.includes(name) ? arbitrary : fc.oneof({ withCrossShrink: true }, absent, { arbitrary, weight: 2 }),
    ];
  });
  return fc.record(Object.fromEntries(fields) as Record<string, fc.Arbitrary<unknown>>);
}

async function scalars(schema: JsonSchema, path: string): Promise<fc.Arbitrary<unknown>> {
  const fits = (value: unknown): boolean => !isObject(value) && validate(schema, value).length === 0;
  // A filter that nothing passes would never return.
  const fitting: fc.Arbitrary<unknown>[] = [];
  for (const values of candidates(schema)) {
    if ((await fc.sample(values, { seed: 1, numRuns: 40 })).some(fits)) fitting.push(values);
  }
  // Converters go wrong at the bounds and at zero, which chance alone seldom hits.
  const edges = [schema.default, schema.minimum, schema.maximum, 0];
  const known = [...edges, ...(schema.type === 'string' || !schema.type ? TEXTS : [])].filter(
    (value) => value !== undefined && fits(value),
  );
  const sources = [
    ...fitting.map((values) => values.filter(fits)),
    ...(known.length > 0 ? [fc.constantFrom(...known)] : []),
  ];
  if (sources.length > 0) return fc.oneof(...sources);
  throw new InputError(`${path}: cannot make up a value that fits. Give one with @Field({ example }).`);
}

function candidates(schema: JsonSchema): fc.Arbitrary<unknown>[] {
  const { type, multipleOf = 1, minLength = 0, maxLength = Infinity, pattern, format } = schema;
  if (type === 'boolean') return [fc.boolean()];
  if (type === 'string') {
    if (format) return [];
    return pattern ? matching(pattern) : [fc.string({ minLength, maxLength: Math.min(maxLength, minLength + 12) })];
  }
  // Far below 2^53, so that a converter can change the unit.
  const { minimum = Math.min(-1e6, (schema.maximum ?? 0) - 1e6) } = schema;
  const { maximum = Math.max(1e6, minimum + 1e6) } = schema;
  const min = Math.ceil(Math.max(minimum, -Number.MAX_SAFE_INTEGER) / multipleOf);
  const max = Math.floor(Math.min(maximum, Number.MAX_SAFE_INTEGER) / multipleOf);
  const whole = min <= max ? [fc.integer({ min, max }).map((steps) => steps * multipleOf)] : [];
  if (type !== 'number') return whole;
  return [...whole, fc.nat(64).map((step) => minimum + ((maximum - minimum) * step) / 64)];
}

function matching(pattern: string): fc.Arbitrary<string>[] {
  try {
    return [fc.stringMatching(new RegExp(pattern), { size: 'xsmall' })];
  } catch {
    // RE2 has syntax that JavaScript, or the generator, lacks.
    return [];
  }
}
