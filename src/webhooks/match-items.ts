import { isObject, jsonEqual, own, stringifyJson } from '../../lib/api/json.js';
import { canonicalJson } from '../schema/navigate.js';

/** Above this many pairs, comparing each changed item with each other would take too long. */
const MOST_PAIRS = 10_000;

/**
 * For each item of `after`, the index of the item of `before` that it came from, or -1.
 *
 * @param keys The list's map keys. Without them, `name` identifies the items that have one.
 * @param sameOrder Whether a list of the same length is likely to be in the same order.
 * @param guess Whether items with no identity may be paired though they differ.
 */
export function matchItems(
  before: unknown[],
  after: unknown[],
  keys: readonly string[] = ['name'],
  sameOrder: boolean,
  { guess } = { guess: true },
): number[] {
  const identity = (item: unknown): string | undefined => {
    const values = keys.map((key) => (isObject(item) ? own(item, key) : undefined));
    return values.includes(undefined) ? undefined : stringifyJson(values);
  };
  /** Two items with different identities are never one, or a new item would inherit the fields of a removed one. */
  const mayBeOne = (a: unknown, b: unknown): boolean => !identity(a) || !identity(b) || identity(a) === identity(b);
  if (sameOrder && before.length === after.length && before.every((item, i) => mayBeOne(item, after[i]))) {
    return [...before.keys()];
  }

  const matches = after.map(() => -1);
  const free = new Set(before.keys());
  const open = (): number[] => [...after.keys()].filter((i) => matches[i] === -1);
  const pair = (from: number | undefined, to: number): void => {
    if (from !== undefined && matches[to] === -1 && free.delete(from)) matches[to] = from;
  };
  for (const labelOf of [canonicalJson, identity]) {
    const waiting = new Map<string | undefined, number[]>();
    for (const index of [...free].reverse()) {
      const label = labelOf(before[index]);
      if (label !== undefined) (waiting.get(label) ?? waiting.set(label, []).get(label))?.push(index);
    }
    for (const to of open()) pair(waiting.get(labelOf(after[to]))?.pop(), to);
  }
  if (!guess) return matches;

  const changed = open();
  if (free.size * changed.length <= MOST_PAIRS) {
    [...free]
      .flatMap((from) => changed.map((to) => ({ from, to, score: likeness(before[from], after[to]) })))
      .filter(({ from, to, score }) => score > 0 && mayBeOne(before[from], after[to]))
      .sort((a, b) => b.score - a.score || Math.abs(a.from - a.to) - Math.abs(b.from - b.to))
      .forEach(({ from, to }) => pair(from, to));
  }
  // What is left was edited where it stands.
  for (const to of open()) if (mayBeOne(before[to], after[to])) pair(to, to);
  return matches;
}

/** The number of fields that two objects agree on. */
function likeness(a: unknown, b: unknown): number {
  return isObject(a) && isObject(b) ? Object.keys(a).filter((key) => jsonEqual(a[key], own(b, key))).length : 0;
}
