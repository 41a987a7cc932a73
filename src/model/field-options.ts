import { InputError } from '../../lib/input-error.js';
import { KEYWORDS, mapSubschemas, storedForm } from '../crd/stored-form.js';
import type { Declaration } from '../decorators/declaration.js';
import type { FieldOptions, FieldType } from '../decorators/resource-options.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { declared } from './class-records.js';

/** `@Field`'s short names for keywords. */
export const SHORT_NAMES = {
  listType: 'x-kubernetes-list-type',
  listMapKeys: 'x-kubernetes-list-map-keys',
  mapType: 'x-kubernetes-map-type',
  preserveUnknownFields: 'x-kubernetes-preserve-unknown-fields',
  embeddedResource: 'x-kubernetes-embedded-resource',
  rules: 'x-kubernetes-validations',
} as const;

export function asOptions(type: FieldType | FieldOptions | undefined): FieldOptions {
  return typeof type === 'object' ? type : { type };
}

/** The `@Field`, `@Rule` and `@Immutable` of one target as one. A later option replaces an earlier; rules add up. */
export function mergedOptions(declarations: readonly Declaration[], subject: string): FieldOptions {
  const fields = declared(declarations, 'Field').map(({ options }) => options);
  const rules = [
    ...fields.flatMap((options) => [...(options.rules ?? []), ...(options['x-kubernetes-validations'] ?? [])]),
    ...declared(declarations, 'Rule').map(({ rule }) => rule),
    ...declared(declarations, 'Immutable')
      .slice(-1)
      .map(({ message }) => ({ rule: 'self == oldSelf', message: message ?? `${subject} is immutable` })),
  ];
  return { ...(Object.assign({}, ...fields) as FieldOptions), 'x-kubernetes-validations': undefined, rules };
}

/** `schema` with the keywords among `options` laid over it. */
export function withOptions(schema: JsonSchema, options: FieldOptions, origin: string): JsonSchema {
  const { type: _type, items, values: _values, required, rules = [], ...rest } = options;
  // Hand-written CRDs have `items` on values that are no lists. There it is a keyword like any other.
  const given = Object.entries({ ...rest, items: schema.items ? undefined : items && asOptions(items) }).filter(
    ([, value]) => value !== undefined,
  );
  const raw = checkedKeywords(
    Object.fromEntries(given.map(([key, value]) => [SHORT_NAMES[key as keyof typeof SHORT_NAMES] ?? key, value])),
    origin,
  );
  const listed = Array.isArray(required) ? required : [];
  return {
    ...schema,
    ...(options.listMapKeys && { 'x-kubernetes-list-type': 'map' }),
    ...raw,
    ...(raw.properties && { properties: { ...schema.properties, ...raw.properties } }),
    required: [...listed, ...(schema.required ?? []).filter((key) => !listed.includes(key))],
    'x-kubernetes-validations': [
      ...(schema['x-kubernetes-validations'] ?? []),
      ...(raw['x-kubernetes-validations'] ?? []),
      ...rules,
    ],
  };
}

/** Refuses what is no keyword, since it would vanish from the CRD, and brings nested schemas into stored form. */
export function checkedKeywords(raw: JsonSchema, origin: string): JsonSchema {
  const unknown = Object.keys(raw).find((key) => !KEYWORDS.includes(key as keyof JsonSchema));
  if (unknown !== undefined) {
    const fix = unknown === 'uniqueItems' ? "Use listType: 'set'." : 'Check its spelling, or remove it.';
    throw new InputError(`${origin}: ${JSON.stringify(unknown)} is not a keyword that a CRD can have. ${fix}`);
  }
  return mapSubschemas(raw, (inner) => storedForm(checkedKeywords(inner, origin)));
}
