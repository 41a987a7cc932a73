import type { JsonSchema } from '../schema/json-schema.js';

/** Every keyword that a CRD's schema may have, in the order in which the API server writes them. */
export const KEYWORDS = `description type format title default maximum exclusiveMaximum minimum exclusiveMinimum
  maxLength minLength pattern maxItems minItems multipleOf enum maxProperties minProperties required items allOf oneOf
  anyOf not properties additionalProperties externalDocs example nullable x-kubernetes-preserve-unknown-fields
  x-kubernetes-embedded-resource x-kubernetes-int-or-string x-kubernetes-list-map-keys x-kubernetes-list-type
  x-kubernetes-map-type x-kubernetes-validations`.split(/\s+/) as (keyof JsonSchema)[];

/** The keywords whose `false`, `''` or `[]` means something. */
const KEPT_WHEN_EMPTY = new Set(['default', 'example', 'additionalProperties']);

/**
 * One level of a schema as the API server stores it: keys in its order, and none that says only what is the default.
 * Otherwise a tool that compares the manifest with the live CRD never finds them equal.
 */
export function storedForm(schema: JsonSchema): JsonSchema {
  const stored: Record<string, unknown> = {};
  for (const keyword of KEYWORDS) {
    const value = schema[keyword];
    if (value === undefined || value === null) continue;
    if (!KEPT_WHEN_EMPTY.has(keyword) && (value === false || value === '' || isEmptyList(value))) continue;
    stored[keyword] = value;
  }
  if (schema.properties) {
    const entries = Object.entries(schema.properties).sort(([a], [b]) => (a < b ? -1 : 1));
    if (entries.length > 0) stored.properties = Object.fromEntries(entries);
    else delete stored.properties;
  }
  return stored;
}

const isEmptyList = (value: unknown): boolean => Array.isArray(value) && value.length === 0;

/** A copy of `schema` with `change` applied to each schema directly inside it. `step` names a field, if it is one. */
export function mapSubschemas(schema: JsonSchema, change: (inner: JsonSchema, step: string) => JsonSchema): JsonSchema {
  const { properties, additionalProperties: values, items, not } = schema;
  const mapped = { ...schema };
  if (properties) {
    mapped.properties = Object.fromEntries(
      Object.entries(properties).map(([key, one]) => [key, change(one, `.${key}`)]),
    );
  }
  if (values && values !== true) mapped.additionalProperties = change(values, '[*]');
  if (items) mapped.items = change(items, '[*]');
  if (not) mapped.not = change(not, '');
  for (const junction of ['allOf', 'anyOf', 'oneOf'] as const) {
    if (schema[junction]) mapped[junction] = schema[junction].map((one) => change(one, ''));
  }
  return mapped;
}

/** `object` without the keys that the API server leaves out when they are empty. */
export function withoutEmpty<T extends object>(object: T): T {
  const kept = Object.entries(object).filter(([, value]) => value && !isEmptyList(value));
  return Object.fromEntries(kept) as T;
}
