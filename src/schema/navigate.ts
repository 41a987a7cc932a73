import { isObject, jsonEqual, own, stringifyJson } from '../../lib/api/json.js';
import type { JsonSchema } from './json-schema.js';

/** The keys and indexes that lead to a value. */
export type Path = readonly (string | number)[];

/** The fields that every resource has, whether or not its schema lists them. */
export const RESOURCE_FIELDS = ['apiVersion', 'kind', 'metadata'];

/** As the API server writes it: `spec.ports[0].name`. */
export function formatPath(path: Path): string {
  return path.map((step, i) => (typeof step === 'number' ? `[${step}]` : i === 0 ? step : `.${step}`)).join('');
}

/** The schema of a map's values. */
export function valuesOf(schema: JsonSchema | undefined): JsonSchema | undefined {
  return typeof schema?.additionalProperties === 'object' ? schema.additionalProperties : undefined;
}

/** The schema of one field of an object or one value of a map. */
export function fieldOf(schema: JsonSchema | undefined, key: string): JsonSchema | undefined {
  return own(schema?.properties, key) ?? valuesOf(schema);
}

/** JSON text that is the same for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (!isObject(value)) return stringifyJson(value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`)
    .join(',')}}`;
}

/** What must be unique about an item: its keys in a list of type `map`, and otherwise all of it. */
export function identityOf(list: JsonSchema, item: unknown): unknown {
  const keys = list['x-kubernetes-list-map-keys'];
  if (!keys) return item;
  return isObject(item) ? Object.fromEntries(keys.map((key) => [key, own(item, key)])) : {};
}

const indexes = new WeakMap<unknown[], Map<string, unknown>>();

/** The former value of a list's item. The API server can tell it only in a list of type `map`. */
export function formerItem(list: JsonSchema | undefined, item: unknown, old: unknown): unknown {
  if (list?.['x-kubernetes-list-type'] !== 'map' || !Array.isArray(old) || !isObject(item)) return undefined;
  if (list['x-kubernetes-list-map-keys']?.some((name) => typeof (own(item, name) ?? null) === 'object'))
    return undefined;
  const key = (value: unknown): string => canonicalJson(identityOf(list, value));
  // Of two with the same key, the first counts.
  if (!indexes.has(old)) indexes.set(old, new Map(old.toReversed().map((former) => [key(former), former])));
  return indexes.get(old)?.get(key(item));
}

/** Equality as the server's ratcheting sees it: a field without a schema always counts as changed. */
function isSame(schema: JsonSchema | undefined, value: unknown, old: unknown): boolean {
  if (!schema) return false;
  if (Array.isArray(value) && Array.isArray(old) && schema['x-kubernetes-list-type'] === 'map') {
    return (
      value.length === old.length && value.every((item) => isSame(schema.items, item, formerItem(schema, item, old)))
    );
  }
  if (!isObject(value) || !isObject(old)) return jsonEqual(value, old);
  const keys = new Set([...Object.keys(value), ...Object.keys(old)]);
  return [...keys].every((key) => isSame(fieldOf(schema, key), own(value, key), own(old, key)));
}

/**
 * Ratcheting: an update is not refused for a fault in a value that it leaves as it was. Gives a test for whether the
 * value at a path, or one around it, is such a value.
 */
export function unchangedSince(schema: JsonSchema, root: unknown, oldRoot: unknown): (path: Path) => boolean {
  // Many faults share the values around them, which would otherwise be compared once for each.
  const changed = new Set<unknown>();
  return (path) => {
    let [node, value, old]: [JsonSchema | undefined, unknown, unknown] = [schema, root, oldRoot];
    for (let depth = 0; old !== undefined; depth++) {
      if (!changed.has(value) && isSame(node, value, old)) return true;
      if (typeof value === 'object' && value !== null) changed.add(value);
      const step = path[depth];
      if (step === undefined) break;
      value = (value as Record<string | number, unknown>)[step];
      if (typeof step === 'number') [node, old] = [node?.items, formerItem(node, value, old)];
      else [node, old] = [fieldOf(node, step), isObject(old) ? own(old, step) : undefined];
    }
    return false;
  };
}
