import { withCondition, type Condition } from '../../lib/api/conditions.js';
import { isObject, own, type JsonObject } from '../../lib/api/json.js';
import { applyMergePatch, mergePatchBetween } from '../../lib/api/merge-patch.js';
import type { JsonSchema } from '../schema/json-schema.js';

/** What a pass has changed in status: a merge patch in which `conditions` is a map by type, so that each merges alone. */
export type StatusChange = JsonObject;

/** A field that `schema` does not know is never removed: a newer build may have written it. */
export function statusChange(
  before: unknown,
  after: unknown,
  schema: JsonSchema | undefined,
): StatusChange | undefined {
  const change = mergePatchBetween(byType(before), byType(after));
  if (change && schema) spareUnknown(change, schema);
  return change && Object.keys(change).length > 0 ? change : undefined;
}

export function applyStatusChange(status: unknown, change: StatusChange | undefined): JsonObject {
  const result = applyMergePatch(byType(status), change ?? {}) as JsonObject;
  return isObject(result[BY_TYPE])
    ? { ...withoutKey(result, BY_TYPE), conditions: Object.values(result[BY_TYPE]) }
    : result;
}

/** Adds what the framework reports. `ready` is absent where the handler has set that condition itself. */
export function withReport(
  status: JsonObject,
  generation: number | undefined,
  ready: Verdict | undefined,
  now: Date,
): JsonObject {
  const conditions = status.conditions as Condition[] | undefined;
  const next = ready && withCondition(conditions, { type: 'Ready', ...ready, observedGeneration: generation }, now);
  return { ...status, observedGeneration: generation, conditions: next ?? conditions };
}

export type Verdict = Pick<Condition, 'status' | 'reason' | 'message'>;

/** No schema can have a field of this name. */
const BY_TYPE = '';

function byType(status: unknown): JsonObject {
  if (!isObject(status)) return {};
  const conditions = status.conditions as Condition[] | undefined;
  if (!Array.isArray(conditions) || conditions.length === 0) return status;
  const map = Object.fromEntries(conditions.map((condition) => [`type ${String(condition?.type)}`, condition]));
  // Where types repeat, this is not a standard list of conditions, and it is replaced whole like any other.
  return Object.keys(map).length === conditions.length
    ? { ...withoutKey(status, 'conditions'), [BY_TYPE]: map }
    : status;
}

function withoutKey(object: JsonObject, key: string): JsonObject {
  const { [key]: _, ...rest } = object;
  return rest;
}

function spareUnknown(change: JsonObject, schema: JsonSchema): void {
  if (schema['x-kubernetes-preserve-unknown-fields']) return;
  for (const [key, value] of Object.entries(change)) {
    const field = own(schema.properties, key) ?? schema.additionalProperties;
    if (value === null && !field && key !== BY_TYPE) delete change[key];
    else if (isObject(value) && typeof field === 'object') spareUnknown(value, field);
  }
}
