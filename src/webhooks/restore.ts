import { isObject, jsonEqual, own, setOwn, type JsonObject } from '../../lib/api/json.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { fieldOf } from '../schema/navigate.js';
import { matchItems } from './match-items.js';
import type { Stash } from './stash.js';

export interface Restoration {
  /** The object as it was written. */
  written: JsonObject;
  /** What the converter made of it, in the version that the stash belongs to. */
  converted: JsonObject;
  schema: JsonSchema;
  /** Converts back to the version that was written. */
  view(content: JsonObject): Promise<JsonObject>;
}

/** Puts the stashed fields back, all but those that the write changed or that would hide what it changed. */
export async function restore(stash: Stash, restoration: Restoration): Promise<JsonObject> {
  const { written, converted, schema } = restoration;
  let result = converted;
  let plain: JsonObject | undefined;
  const attempt = async (kept: unknown, seen: unknown, place: (value: unknown) => unknown): Promise<void> => {
    const restored = merge(place(kept), place(seen), result, schema) as JsonObject;
    const view = await restoration.view(restored);
    if (jsonEqual(view, written) || !hides(written, (plain ??= await restoration.view(converted)), view)) {
      result = restored;
    } else if (isObject(kept) && isObject(seen)) {
      for (const key of Object.keys({ ...kept, ...seen })) {
        await attempt(own(kept, key), own(seen, key), (value) => place({ [key]: value }));
      }
    }
  };
  await attempt(stash.kept, stash.seen, (value) => value);
  return result;
}

/** A three-way merge: `seen` is the base, and `now` wins over `kept` wherever it has moved from there. */
function merge(kept: unknown, seen: unknown, now: unknown, schema: JsonSchema | undefined): unknown {
  if (jsonEqual(now, seen)) return kept;
  if (jsonEqual(kept, seen)) return now;
  if (Array.isArray(kept) && Array.isArray(now)) return mergeList(kept, Array.isArray(seen) ? seen : [], now, schema);
  if (!isObject(kept) || !isObject(now)) return now;
  const base = isObject(seen) ? seen : {};
  const result = { ...now };
  for (const key of Object.keys({ ...kept, ...base })) {
    const value = merge(own(kept, key), own(base, key), own(now, key), fieldOf(schema, key));
    if (value === undefined) delete result[key];
    else setOwn(result, key, value);
  }
  return result;
}

/** Each item keeps its own hidden fields however the write reordered the list, and hidden items keep their places. */
function mergeList(kept: unknown[], seen: unknown[], now: unknown[], schema: JsonSchema | undefined): unknown[] {
  const keys = schema?.['x-kubernetes-list-map-keys'];
  const keptOf = matchItems(kept, seen, keys, true);
  const seenOf = matchItems(seen, now, keys, false);
  const hidden = new Set(kept.keys());
  for (const index of keptOf) hidden.delete(index);
  // The write may have added the very item that was hidden.
  const hiddenIndexes = [...hidden];
  const added = now.filter((_, i) => seenOf[i] === -1);
  const hiddenItems = hiddenIndexes.map((index) => kept[index]);
  for (const twin of matchItems(hiddenItems, added, keys, false, { guess: false }))
    hidden.delete(hiddenIndexes[twin] ?? -1);

  const result: unknown[] = [];
  for (const [i, item] of now.entries()) {
    while (hidden.delete(result.length)) result.push(kept[result.length]);
    const base = seenOf[i] ?? -1;
    const original = kept[keptOf[base] ?? -1];
    result.push(original === undefined ? item : merge(original, seen[base], item, schema?.items));
  }
  return result.concat([...hidden].map((index) => kept[index]));
}

/** Whether some written value shows without the stashed fields, and no longer with them. */
function hides(written: unknown, without: unknown, restored: unknown): boolean {
  if (jsonEqual(written, restored)) return false;
  if (jsonEqual(written, without)) return true;
  if (![written, without, restored].every((value) => typeof value === 'object' && value !== null)) return false;
  const [a, b, c] = [written, without, restored] as [JsonObject, JsonObject, JsonObject];
  return Object.keys({ ...a, ...c }).some((key) => hides(own(a, key), own(b, key), own(c, key)));
}
