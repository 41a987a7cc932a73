import { isObject, jsonEqual, own, setOwn, type JsonObject } from '../../lib/api/json.js';
import type { AnyObject } from '../../lib/api/kind.js';
import { ANNOTATIONS, LABELS } from '../reconcile/marks.js';
import { isSecret, type Secrets } from '../reconcile/secrets.js';
import type { Step } from './recorder.js';

/** Holds a copy of the whole object, a Secret's values included. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const MARKS: string[] = [...Object.values(LABELS), ...Object.values(ANNOTATIONS)];

/** A step as it may be shown: no bookkeeping, and no value of a Secret. */
export interface Change {
  action: Step['action'];
  apiVersion: string;
  kind: string;
  namespace: string | undefined;
  name: string;
  before: JsonObject | undefined;
  after: JsonObject | undefined;
  note: string | undefined;
}

/** Gives `undefined` for a step that changes nothing but bookkeeping. */
export function changeOf(step: Step, secrets: Secrets): Change | undefined {
  const { action, kind, note } = step;
  const shown = [step.before, step.after].map((object) => object && content(object, action === 'update'));
  if (action === 'update' && !note && jsonEqual(shown[0], shown[1])) return undefined;
  const hide: Hide = (text, path) => {
    if (isSecret(kind) && path[0] === 'data') return '***';
    return secrets.scrub(text);
  };
  const [before, after] = masked(shown[0], shown[1], hide, []) as [JsonObject | undefined, JsonObject | undefined];
  const { name, namespace } = (step.after ?? step.before!).metadata;
  return { action, apiVersion: kind.apiVersion, kind: kind.kind, namespace, name, before, after, note };
}

/** What ties a child to its parent is news only where it changes, as in an adoption. */
function content(object: AnyObject, withTies: boolean): JsonObject {
  const { apiVersion, kind, metadata, status: _, ...rest } = object;
  const hidden = [LAST_APPLIED, ...(withTies ? [ANNOTATIONS.shape] : MARKS)];
  const visible = (map: Record<string, string> = {}): JsonObject | undefined => {
    const entries = Object.entries(map).filter(([key]) => !hidden.includes(key));
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
  const { name, namespace, labels, annotations, finalizers, ownerReferences } = metadata;
  const owners = withTies ? ownerReferences : undefined;
  const kept = { name, namespace, labels: visible(labels), annotations: visible(annotations), finalizers };
  return { apiVersion, kind, metadata: { ...kept, ownerReferences: owners }, ...rest };
}

type Hide = (text: string, path: string[]) => string;

/** Both values with their secrets hidden, in such a way that what differed still differs. Keys come in one order. */
function masked(before: unknown, after: unknown, hide: Hide, path: string[]): [unknown, unknown] {
  const pair = [before, after];
  if (pair.some(Array.isArray) || pair.some(isObject)) {
    const [from, to] = pair.map((value) => (typeof value === 'object' && value ? (value as JsonObject) : undefined));
    const copies = pair.map((value) =>
      Array.isArray(value) ? [] : isObject(value) ? {} : masked(value, value, hide, path)[0],
    );
    for (const key of new Set([...Object.keys(from ?? {}), ...Object.keys(to ?? {})])) {
      masked(own(from, key), own(to, key), hide, [...path, key]).forEach((value, side) => {
        if (value !== undefined) setOwn<unknown>(copies[side] as JsonObject, key, value);
      });
    }
    return copies as [unknown, unknown];
  }
  const [was, is] = pair.map((value) => (typeof value === 'string' ? hide(value, path) : value));
  if (before === after || typeof was !== 'string' || typeof is !== 'string') return [was, is];
  if (was === is) return [`${was} (before)`, `${is} (after)`];
  // Where a secret will stand, a former one that the pass never saw may stand now.
  return [is !== after && was === before ? '[redacted] (before)' : was, is];
}
