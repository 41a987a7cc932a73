// The structural half of server-side apply: naming the fields of a value, comparing, merging and removing them.
import { isObject, jsonEqual, own, setOwn, stringifyJson, type JsonObject } from '../../../lib/api/json.js';
import type { JsonSchema } from '../../schema/json-schema.js';

/** Paths of `f:`, `k:` and `v:` steps, each step led by {@link STEP}. */
export type FieldSet = Set<string>;

/** Cannot occur in a step: JSON escapes it, and no field is named with it. */
export const STEP = '\0';

const PLAIN: JsonSchema = {};
const FREE: JsonSchema = { 'x-kubernetes-preserve-unknown-fields': true };

interface Part {
  value: unknown;
  shape: JsonSchema;
  /** Whether applying it claims the part itself, and not only what is inside. */
  claimed: boolean;
}

/** The separately owned parts of a value, by step. An atomic value has none. */
function partsOf(value: unknown, shape: JsonSchema): Map<string, Part> | undefined {
  const parts = new Map<string, Part>();
  if (Array.isArray(value)) {
    if ((shape['x-kubernetes-list-type'] ?? 'atomic') === 'atomic') return undefined;
    for (const item of value)
      parts.set(stepOf(item, shape), { value: item, shape: shape.items ?? PLAIN, claimed: true });
    return parts;
  }
  if (!isObject(value) || shape['x-kubernetes-map-type'] === 'atomic') return undefined;
  const rest = isObject(shape.additionalProperties)
    ? shape.additionalProperties
    : shape['x-kubernetes-preserve-unknown-fields'] && FREE;
  for (const key in value) {
    const declared = own(shape.properties, key);
    parts.set(`f:${key}`, { value: value[key], shape: declared ?? (rest || PLAIN), claimed: !declared && !!rest });
  }
  return parts;
}

function stepOf(item: unknown, list: JsonSchema): string {
  const keys = list['x-kubernetes-list-map-keys'];
  if (!keys || !isObject(item)) return `v:${stringifyJson(item)}`;
  const entries = keys.toSorted().map((key) => [key, item[key] ?? list.items?.properties?.[key]?.default]);
  return `k:${stringifyJson(Object.fromEntries(entries))}`;
}

function assemble(like: unknown, parts: Iterable<[string, unknown]>): unknown {
  if (Array.isArray(like)) return Array.from(parts, ([, value]) => value);
  const object: JsonObject = {};
  for (const [step, value] of parts) setOwn(object, step.slice(2), value);
  return object;
}

/** The fields that applying `value` claims. */
export function appliedFields(value: unknown, shape: JsonSchema, path = '', fields: FieldSet = new Set()): FieldSet {
  const parts = partsOf(value, shape);
  if (!parts || (parts.size === 0 && isObject(value))) fields.add(path);
  for (const [step, part] of parts ?? []) {
    if (part.claimed) fields.add(path + STEP + step);
    appliedFields(part.value, part.shape, path + STEP + step, fields);
  }
  return fields;
}

export interface Changes {
  /** Added or modified. */
  written: FieldSet;
  removed: FieldSet;
}

export function changesBetween(before: unknown, after: unknown, root: JsonSchema): Changes {
  const changes: Changes = { written: new Set(), removed: new Set() };
  const compare = (from: unknown, to: unknown, shape: JsonSchema, path: string): void => {
    if (jsonEqual(from, to)) return;
    const old = partsOf(from, shape);
    const next = partsOf(to, shape);
    if (to === undefined) changes.removed.add(path);
    // Beside a map or a list, null counts as an empty one.
    else if (!(old ? next || to === null : next && from === null)) changes.written.add(path);
    for (const [step, part] of next ?? []) compare(old?.get(step)?.value, part.value, part.shape, path + STEP + step);
    for (const [step, part] of old ?? []) {
      if (!next?.has(step)) compare(part.value, undefined, part.shape, path + STEP + step);
    }
  };
  compare(before, after, root, '');
  return changes;
}

/** `applied` laid over `live`. Applied list items take the applied order, and the others keep their places. */
export function merge(live: unknown, applied: unknown, shape: JsonSchema): unknown {
  const theirs = partsOf(live, shape);
  const ours = partsOf(applied, shape);
  if (!theirs || !ours || Array.isArray(live) !== Array.isArray(applied)) return applied;
  const result = new Map<string, unknown>();
  const waiting = [...ours].reverse();
  const shared = waiting.map(([step]) => step).filter((step) => theirs.has(step));
  const takeApplied = (through?: string): void => {
    for (let next; (next = waiting.pop());) {
      const [step, part] = next;
      result.set(step, merge(theirs.get(step)?.value, part.value, part.shape));
      if (step === through) return;
    }
  };
  for (const [step, part] of theirs) {
    if (!ours.has(step)) result.set(step, part.value);
    else if (step === shared.at(-1)) takeApplied(shared.pop());
  }
  takeApplied();
  return assemble(applied, result);
}

/**
 * Removes what `former` owned and `kept` does not. A declared field is owned by whoever owns something inside it, but a
 * list item or a map entry is not. What loses its last part becomes `null`, as it does on the server.
 */
export function withoutAbandoned(root: unknown, rootShape: JsonSchema, former: FieldSet, kept: FieldSet): unknown {
  const [formerHolders, keptHolders] = [withHolders(former), withHolders(kept)];
  const visit = (value: unknown, shape: JsonSchema, path: string): unknown => {
    const parts = formerHolders.has(path) && partsOf(value, shape);
    if (!parts) return value;
    const remaining = [...parts].flatMap(([step, part]): [string, unknown][] => {
      const inner = path + STEP + step;
      const [was, is] = part.claimed ? [former, kept] : [formerHolders, keptHolders];
      return was.has(inner) && !is.has(inner) ? [] : [[step, visit(part.value, part.shape, inner)]];
    });
    return remaining.length === 0 && parts.size > 0 ? null : assemble(value, remaining);
  };
  return visit(root, rootShape, '');
}

function withHolders(fields: FieldSet): FieldSet {
  const result = new Set(fields);
  for (const path of fields) {
    for (let end = path.indexOf(STEP); end >= 0; end = path.indexOf(STEP, end + 1)) result.add(path.slice(0, end));
  }
  return result;
}

export function toFieldsV1(fields: FieldSet): JsonObject {
  const root: JsonObject = {};
  for (const path of [...fields].sort()) {
    let node = root;
    let holder = '';
    for (const step of path.split(STEP).slice(1)) {
      if (fields.has(holder)) node['.'] = {};
      holder += STEP + step;
      node = (node[step] ??= {}) as JsonObject;
    }
  }
  return root;
}

export function fromFieldsV1(node: object, path = '', fields: FieldSet = new Set()): FieldSet {
  const steps = Object.entries(node) as [string, object][];
  if (steps.length === 0 && path) fields.add(path);
  for (const [step, child] of steps) fromFieldsV1(child, step === '.' ? path : path + STEP + step, fields);
  return fields;
}
