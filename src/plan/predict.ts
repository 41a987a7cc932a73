import { isObject, own, parseJson, setOwn, type JsonObject } from '../../lib/api/json.js';
import type { AnyObject } from '../../lib/api/kind.js';
import { applyMergePatch } from '../../lib/api/merge-patch.js';
import { isItem } from '../../lib/apply/differences.js';

/** Who owns what below one place, in the form of `fieldsV1`. */
interface Claims {
  ours: JsonObject | undefined;
  theirs: JsonObject | undefined;
}

/**
 * What a server-side apply of `desired` would leave, before the server adds its defaults. A dry-run apply cannot tell:
 * it keeps the fields that our first POST set, which the real update claims and then removes.
 */
export function predict(live: AnyObject, desired: AnyObject, manager: string, reshaped: boolean): AnyObject {
  const entries = live.metadata.managedFields?.filter(({ subresource }) => !subresource) ?? [];
  const fieldsOf = (ours: boolean): JsonObject | undefined =>
    entries
      .filter((entry) => (entry.manager === manager) === ours)
      .reduce<JsonObject | undefined>((all, entry) => applyMergePatch(all, entry.fieldsV1) as JsonObject, undefined);
  return new Prediction(reshaped).merge(live, desired, { ours: fieldsOf(true), theirs: fieldsOf(false) }) as AnyObject;
}

class Prediction {
  /** Unless the shape has changed, whatever we own and do not set is one of the server's defaults. */
  constructor(private readonly removes: boolean) {}

  /** Gives `undefined` where nothing is left. */
  merge(live: unknown, desired: unknown, claims: Claims): unknown {
    desired ??= undefined;
    if (desired === undefined && !(this.removes && claims.ours)) return live;
    if (isObject(live) && isObject(desired ?? {})) {
      const merged = this.mergeMaps(live, desired as JsonObject | undefined, claims);
      return desired === undefined && Object.keys(merged).length === 0 ? undefined : merged;
    }
    if (Array.isArray(live) && Array.isArray(desired ?? [])) {
      const merged = this.mergeLists(live, (desired as unknown[] | undefined) ?? [], claims);
      return desired === undefined && merged.length === 0 ? undefined : merged;
    }
    return desired ?? (claims.theirs ? live : undefined);
  }

  private mergeMaps(live: JsonObject, desired: JsonObject | undefined, claims: Claims): JsonObject {
    if (isAtomic(claims.theirs) ? desired : this.removes && isAtomic(claims.ours) && !claims.theirs)
      return desired ?? {};
    const result: JsonObject = {};
    for (const key of new Set([...Object.keys(live), ...Object.keys(desired ?? {})])) {
      const value = this.merge(own(live, key), own(desired, key), below(claims, `f:${key}`));
      if (value !== undefined) setOwn<unknown>(result, key, value);
    }
    return result;
  }

  private mergeLists(live: unknown[], desired: unknown[], claims: Claims): unknown[] {
    const names = Object.keys({ ...claims.ours, ...claims.theirs }).filter((name) => /^[kv]:/.test(name));
    if (names.length === 0) {
      const inPlace = live.length === desired.length && !(this.removes && claims.ours) && !claims.theirs;
      return inPlace ? desired.map((item, i) => this.merge(live[i], item, NO_CLAIMS)) : desired;
    }
    const keys = names.map((name) => ({ name, key: parseJson(name.slice(2)) }));
    const held = live.map((item) => ({ item, ...keys.find(({ key }) => isItem(key, item)) }));
    const wanted = desired.map((item) => {
      const index = held.findIndex(({ name, key }) => name !== undefined && isItem(key, item, true));
      const [match] = index < 0 ? [] : held.splice(index, 1);
      return match ? this.merge(match.item, item, below(claims, match.name!)) : item;
    });
    const others = held.filter(({ name }) => name === undefined || claims.theirs?.[name] || !claims.ours?.[name]);
    return [...wanted, ...others.map(({ item }) => item)];
  }
}

const NO_CLAIMS: Claims = { ours: undefined, theirs: undefined };

function below({ ours, theirs }: Claims, name: string): Claims {
  return { ours: own(ours, name) as JsonObject | undefined, theirs: own(theirs, name) as JsonObject | undefined };
}

/** A map that is owned with no word of its keys is owned whole, as a selector is. */
function isAtomic(claim: JsonObject | undefined): boolean {
  return claim !== undefined && Object.keys(claim).length === 0;
}
