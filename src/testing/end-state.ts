// The state in which a scenario leaves the world, and how two such states differ.
import { unless } from '../../lib/api/api-error.js';
import { isObject, jsonEqual, own, parseJson, type JsonObject } from '../../lib/api/json.js';
import { keyOf, wireKind, type AnyObject } from '../../lib/api/kind.js';
import { formatPath, type Path } from '../schema/navigate.js';
import { describeDifference, describeValue, substanceOf } from './describe.js';
import { differences, type Difference } from './differences.js';
import type { Simulation } from './simulation.js';

const OUTSIDE = 'outside';
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

/** The objects by kind and then by key, and under `outside` what the fakes hold. */
export type State = JsonObject;

/** Events are left out: they are a courtesy, and a crash may lose one. */
export async function stateOf({ journal, client }: Simulation, outside: unknown): Promise<State> {
  const state: State = { [OUTSIDE]: plainData(outside) };
  for (const kind of journal.kinds.values()) {
    if (kind.kind === 'Event') continue;
    const objects = (await unless([404], client.list(wireKind(kind)))) ?? [];
    const entries = objects.map((object) => [keyOf(object.metadata), comparable(object)]);
    state[kind.kind in state ? `${kind.kind}.${kind.group}` : kind.kind] = Object.fromEntries(entries);
  }
  return state;
}

/** Without what tells only how often the object was written. */
function comparable(object: AnyObject): JsonObject {
  const { generation = 0 } = object.metadata;
  const tidy = (holder: JsonObject): JsonObject => {
    const { observedGeneration: seen, ...rest } = holder;
    return typeof seen === 'number' ? { ...rest, observedGeneration: seen < generation ? 'stale' : 'current' } : holder;
  };
  const substance = substanceOf(object);
  if (!isObject(object.status)) return substance;
  const status = tidy(object.status);
  if (Array.isArray(status.conditions) && status.conditions.every(isObject)) {
    status.conditions = status.conditions.map(tidy).sort((a, b) => String(a.type).localeCompare(String(b.type), 'en'));
  }
  return { ...substance, status };
}

/** As JSON, which by itself would make every `Map` and `Set` look empty. */
function plainData(value: unknown): unknown {
  const replacer = (_: string, item: unknown): unknown =>
    item instanceof Map
      ? Object.fromEntries(item)
      : item instanceof Set
        ? [...item]
        : typeof item === 'bigint'
          ? `${item}`
          : item;
  return parseJson(JSON.stringify(value ?? null, replacer));
}

/** What differs in `state` from two undisturbed runs, leaving aside what differs between those two as well. */
export function departures([first, second]: [State, State], state: State, ignore: readonly string[]): string[] {
  const kinds = Object.fromEntries([first, second, state].flatMap(Object.keys).map((kind) => [kind, {}]));
  const found = [...departuresAt({ ...kinds, ...first }, { ...kinds, ...second }, { ...kinds, ...state }, [])];
  return worded(
    found.filter(({ path, from, to }) => path.at(-1) !== 'uid' && ![from, to].every((x) => TIME.test(String(x)))),
    ignore,
  );
}

/** What has changed from `before` to `after`. */
export function changes(before: State, after: State, ignore: readonly string[]): string[] {
  const kinds = Object.fromEntries(Object.keys(after).map((kind) => [kind, {}]));
  return worded([...differences({ ...kinds, ...before }, after)], ignore);
}

function* departuresAt(first: unknown, second: unknown, value: unknown, path: Path): Generator<Difference> {
  if (jsonEqual(first, second)) yield* differences(first, value, path);
  else if (Array.isArray(first) && Array.isArray(second) && first.length === second.length) {
    if (!Array.isArray(value) || value.length !== first.length) yield { path, from: first, to: value };
    else for (const [i, item] of value.entries()) yield* departuresAt(first[i], second[i], item, [...path, i]);
  } else if (isObject(first) && isObject(second) && isObject(value)) {
    const isSteady = (key: string): boolean => Object.hasOwn(first, key) && Object.hasOwn(second, key);
    for (const key of Object.keys(first).filter(isSteady)) {
      yield* departuresAt(first[key], second[key], own(value, key), [...path, key]);
    }
    // Of random names, only the number can be compared.
    const [from = [], also = [], to = []] = [first, second, value].map((one) =>
      Object.keys(one).filter((key) => !isSteady(key)),
    );
    if (from.length + also.length === 0)
      for (const key of to) yield { path: [...path, key], from: undefined, to: value[key] };
    else if (from.length === also.length && to.length !== from.length) yield { path, from, to };
  } else if (value === undefined && first !== undefined && second !== undefined) yield { path, from: first, to: value };
}

function worded(found: Difference[], ignore: readonly string[]): string[] {
  return found.flatMap(({ path, from, to }) => {
    const [kind, key, ...inside] = path;
    const field = kind === OUTSIDE ? path : inside;
    const text = formatPath(field);
    if (ignore.some((prefix) => text === prefix || text.startsWith(`${prefix}.`) || text.startsWith(`${prefix}[`)))
      return [];
    if (kind === OUTSIDE) return describeDifference({ path, from, to }, false);
    if (key === undefined)
      return `the ${kind} objects are ${describeValue(to)}, instead of as many as ${describeValue(from)}`;
    if (inside.length === 0) return `${kind} ${key} is ${to === undefined ? 'gone' : 'new'}`;
    return `${kind} ${key} at ${describeDifference({ path: inside, from, to }, kind === 'Secret')}`;
  });
}
