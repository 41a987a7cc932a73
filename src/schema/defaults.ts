import { cloneJson, isObject, own, setOwn } from '../../lib/api/json.js';
import type { JsonSchema } from './json-schema.js';
import { fieldOf } from './navigate.js';

const defaulted = new WeakMap<JsonSchema, [string, unknown][]>();

/**
 * Fills in defaults, in place, as the API server does. A `null` that is not `nullable` counts as absent: it gets the
 * default or, outside a list, is dropped.
 */
export function applyDefaults(schema: JsonSchema, value: unknown): void {
  if (Array.isArray(value)) {
    const { items } = schema;
    for (let i = 0; items && i < value.length; i++) {
      if (value[i] === null && !items.nullable) value[i] = cloneJson(items.default ?? null);
      applyDefaults(items, value[i]);
    }
  } else if (isObject(value)) {
    for (const [key, fallback] of defaultsOf(schema)) {
      if (own(value, key) === undefined) setOwn(value, key, cloneJson(fallback));
    }
    for (const key of Object.keys(value)) {
      const field = typeof value[key] === 'object' ? fieldOf(schema, key) : undefined;
      if (!field) continue;
      if (value[key] === null && !field.nullable) {
        if (field.default === undefined || field.default === null) delete value[key];
        else setOwn<unknown>(value, key, cloneJson(field.default));
      }
      applyDefaults(field, own(value, key));
    }
  }
}

function defaultsOf(schema: JsonSchema): [string, unknown][] {
  let defaults = defaulted.get(schema);
  if (!defaults) {
    defaults = Object.entries(schema.properties ?? {})
      .map(([key, field]): [string, unknown] => [key, field.default ?? undefined])
      .filter(([, fallback]) => fallback !== undefined);
    defaulted.set(schema, defaults);
  }
  return defaults;
}
