import { isObject, jsonEqual, own, setOwn, type JsonObject } from './json.js';

/** Applies a JSON merge patch (RFC 7386). Neither argument changes; the result shares their untouched parts. */
export function applyMergePatch(target: unknown, patch: unknown): unknown {
  if (!isObject(patch)) return patch;
  const result = isObject(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else if (value !== undefined) setOwn(result, key, applyMergePatch(own(result, key), value));
  }
  return result;
}

/** The merge patch that turns `before` into `after`, or `undefined` when they are equal. */
export function mergePatchBetween(before: JsonObject, after: JsonObject): JsonObject | undefined {
  let patch: JsonObject | undefined;
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const from = own(before, key);
    const to = own(after, key);
    if (jsonEqual(from, to)) continue;
    setOwn((patch ??= {}), key, isObject(from) && isObject(to) ? mergePatchBetween(from, to) : (to ?? null));
  }
  return patch;
}
