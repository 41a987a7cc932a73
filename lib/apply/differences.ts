import { isObject, own, parseJson, type JsonObject } from '../api/json.js';
import type { AnyObject } from '../api/kind.js';
import { applyMergePatch } from '../api/merge-patch.js';
import { parseQuantity } from '../api/quantity.js';

/** The fields of built-in kinds that hold a quantity, or a map of them. Elsewhere `1000m` is not `1`. */
const QUANTITY_FIELDS = new Set([
  'limits',
  'requests',
  'hard',
  'capacity',
  'overhead',
  'podFixed',
  'sizeLimit',
  'divisor',
  'averageValue',
  'default',
  'defaultRequest',
  'max',
  'min',
  'maxLimitRequestRatio',
]);

/** A place at which the live object is not as desired. */
export interface Difference {
  path: string;
  desired: unknown;
  live: unknown;
  /** An empty value that is absent. Go leaves those out, unless the field is a pointer, so it is probably no fault. */
  vanished: boolean;
}

/**
 * Where `live` falls short of `desired`. What the server or other managers added does not count, nor does the way in
 * which the server rewrites the values of a built-in kind. `live` carries the `managedFields` of other managers only.
 */
export function differences(desired: JsonObject, live: AnyObject, builtIn: boolean): Difference[] {
  const foreign = live.metadata.managedFields?.reduce<unknown>(
    (all, entry) => applyMergePatch(all, entry.fieldsV1),
    {},
  );
  const comparison = new Comparison(builtIn);
  comparison.compare(desired, live, foreign as JsonObject | undefined, false);
  return comparison.found;
}

class Comparison {
  readonly found: Difference[] = [];
  private readonly path: (string | number)[] = [];

  constructor(private readonly builtIn: boolean) {}

  /** `foreign` is what others own below here. With `exact`, nothing may have been added. */
  compare(desired: unknown, live: unknown, foreign: JsonObject | undefined, exact: boolean): void {
    if (desired === live) return;
    // Someone owns a whole map or list of ours: it is atomic, and they have replaced it.
    exact ||= foreign !== undefined && this.path.length > 0 && Object.keys(foreign).length === 0;
    if (Array.isArray(desired) && Array.isArray(live)) this.compareLists(desired, live, foreign, exact);
    else if (isObject(desired) && isObject(live)) this.compareMaps(desired, live, foreign, exact);
    else if (!this.isEquivalent(desired, live)) this.note(desired, live);
  }

  private compareMaps(desired: JsonObject, live: JsonObject, foreign: JsonObject | undefined, exact: boolean): void {
    if (exact && Object.keys(live).some((key) => own(desired, key) === undefined)) this.note(desired, live);
    for (const key in desired) {
      this.path.push(key);
      this.compare(desired[key], own(live, key), foreign?.[`f:${key}`] as JsonObject | undefined, exact);
      this.path.pop();
    }
  }

  private compareLists(desired: unknown[], live: unknown[], foreign: JsonObject | undefined, exact: boolean): void {
    const claims = Object.entries(foreign ?? {}).filter(([key]) => /^[kv]:/.test(key));
    let next = 0;
    for (const item of live) {
      const claim = claims.find(([key]) => isItem(parseJson(key.slice(2)), item));
      // An item that others added, unless it is also the one that we want here.
      if (claim && !isItem(parseJson(claim[0].slice(2)), desired[next], true)) continue;
      if (next === desired.length) return this.note(desired, live);
      this.path.push(next);
      const below = claim?.[1] as JsonObject | undefined;
      this.compare(desired[next++], item, below && Object.keys(below).length > 0 ? below : undefined, exact);
      this.path.pop();
    }
    if (next < desired.length) this.note(desired, live);
  }

  private isEquivalent(desired: unknown, live: unknown): boolean {
    if (desired === null) return true;
    const [parent, field] = [this.path.at(-2), this.path.at(-1)];
    const isTarget = parent === 'target' && field === 'value';
    if (!this.builtIn || !(isTarget || QUANTITY_FIELDS.has(String(field)) || QUANTITY_FIELDS.has(String(parent))))
      return false;
    const quantity = parseQuantity(desired);
    return quantity !== undefined && quantity === parseQuantity(live) && this.path[0] !== 'data';
  }

  private vanishes(desired: unknown): boolean {
    if (Array.isArray(desired)) return desired.length === 0;
    if (isObject(desired)) return Object.keys(desired).length === 0;
    return !desired && !/^(data|binaryData|labels|annotations)$/.test(String(this.path.at(-2)));
  }

  private note(desired: unknown, live: unknown): void {
    const vanished = this.builtIn && (live === undefined || live === null) && this.vanishes(desired);
    this.found.push({ path: this.path.join('.'), desired, live, vanished });
  }
}

/** Whether `item` has the key, or is the value, by which `managedFields` names a list item. */
export function isItem(key: unknown, item: unknown, beforeDefaults = false): boolean {
  if (!isObject(key) || !isObject(item)) return key === item;
  return Object.entries(key).every(
    ([name, value]) => item[name] === value || (beforeDefaults && item[name] === undefined),
  );
}
