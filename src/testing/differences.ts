import { isObject, jsonEqual, own } from '../../lib/api/json.js';
import type { Path } from '../schema/navigate.js';

export interface Difference {
  path: Path;
  from: unknown;
  to: unknown;
}

/** The innermost places at which two JSON values differ. A list whose length differs is one such place. */
export function* differences(from: unknown, to: unknown, path: Path = []): Generator<Difference> {
  if (jsonEqual(from, to)) return;
  if (Array.isArray(from) && Array.isArray(to) && from.length === to.length) {
    for (const [index, item] of from.entries()) yield* differences(item, to[index], [...path, index]);
  } else if (isObject(from) && isObject(to)) {
    for (const key of new Set([...Object.keys(from), ...Object.keys(to)])) {
      yield* differences(own(from, key), own(to, key), [...path, key]);
    }
  } else yield { path, from, to };
}
