// To learn what a server-side apply removes, the API server converts the object without those fields, even required or
// defaulted ones, and removes only what is then missing from the result too.
import { isObject, own, setOwn, type JsonObject } from '../../lib/api/json.js';
import type { Shape, ValueModel } from '../model/field-types.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { fieldOf } from '../schema/navigate.js';

/** Adds, as Go would, an empty value for each required field that is missing, or for those of these `types`. */
export function addRequired(schema: JsonSchema | undefined, value: unknown, types?: readonly string[]): void {
  if (Array.isArray(value)) for (const item of value) addRequired(schema?.items, item, types);
  if (!schema || !isObject(value)) return;
  for (const key of schema.required ?? []) {
    const { type = 'string', default: preset } = own(schema.properties, key) ?? {};
    if (types && !types.includes(type)) continue;
    const empty = { object: {}, array: [], string: '', integer: 0, number: 0, boolean: false }[type];
    if (own(value, key) === undefined && preset === undefined && key !== 'metadata') setOwn<unknown>(value, key, empty);
  }
  for (const [key, child] of Object.entries(value)) addRequired(fieldOf(schema, key), child, types);
}

/** Takes back the defaults that decoding `wire` added. */
export function withoutDefaults(shape: Shape, instance: object, wire: JsonObject): void {
  const visit = (model: ValueModel, value: unknown, stored: unknown): void => {
    if (typeof value !== 'object' || value === null || typeof stored !== 'object' || stored === null) return;
    if (model.shape) return withoutDefaults(model.shape, value, stored as JsonObject);
    if (!model.element) return;
    for (const [key, item] of Object.entries(value)) visit(model.element, item, own(stored as JsonObject, key));
  };
  for (const field of shape.fields) {
    const stored = own(wire, field.name);
    if (stored !== undefined) visit(field, Reflect.get(instance, field.property), stored);
    else if (field.schema.default !== undefined) Reflect.deleteProperty(instance, field.property);
  }
}

/** Removes from `value` each field that `shape` lacks. */
export function keepOnly(value: unknown, shape: unknown): void {
  if (Array.isArray(value) && Array.isArray(shape)) value.forEach((item, i) => keepOnly(item, shape[i]));
  if (!isObject(value) || !isObject(shape)) return;
  for (const key of Object.keys(value)) {
    if (own(shape, key) === undefined) delete value[key];
    else keepOnly(value[key], shape[key]);
  }
}
