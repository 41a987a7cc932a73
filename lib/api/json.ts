export type JsonObject = Record<string, unknown>;

const PLAIN_DEPTH = 100;
const WIDE_INTEGER = /[:,[]\s*-?\d{16}/;

/** `JSON.parse`, except that an integer too wide for a double becomes a `bigint` instead of being rounded. */
export function parseJson<T = unknown>(text: string): T {
  if (!WIDE_INTEGER.test(text)) return JSON.parse(text) as T;
  return JSON.parse(text, (_key, value: unknown, { source = '' }: { source?: string }) =>
    typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value,
  ) as T;
}

/** `JSON.stringify`, which also writes a `bigint` digit for digit. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (!String(error).includes('BigInt')) throw error;
    return JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? JSON.rawJSON(`${item}`) : item));
  }
}

/** A deep copy as it would arrive over the wire: no `undefined`, no classes, dates as text. */
export function cloneJson<T>(value: T): T {
  return copy(value, 0) as T;
}

/** Plain data is copied directly, so that long strings are shared. The rest, and so a cycle, goes through text. */
function copy(value: unknown, depth: number): unknown {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null || value === undefined) return value;
  if (typeof value === 'number' && Math.abs(value) < 1e15) return value || 0;
  if (depth < PLAIN_DEPTH && Array.isArray(value)) return Array.from(value, (item) => copy(item, depth + 1) ?? null);
  if (depth < PLAIN_DEPTH && isObject(value) && value.constructor === Object && value.toJSON === undefined) {
    const result: JsonObject = {};
    for (const key of Object.keys(value)) {
      const field = copy(value[key], depth + 1);
      if (field !== undefined) setOwn<unknown>(result, key, field);
    }
    return result;
  }
  return parseJson<JsonObject>(stringifyJson({ value })).value;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Reads a key that came from data, where `constructor` and `__proto__` are keys like any other. */
export function own<T>(object: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return object !== undefined && Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Writes a key that came from data. */
export function setOwn<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Deep equality of JSON values. Key order does not count, and `undefined` is the same as absent. */
export function jsonEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((x, i) => jsonEqual(x, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  for (const key in a) if (!jsonEqual(a[key], own(b, key))) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}
