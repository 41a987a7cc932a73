import { timestamp } from '../../../lib/api/conditions.js';
import type { AnyObject, Kind } from '../../../lib/api/kind.js';
import { CustomResourceDefinition, Namespace } from '../../../lib/api/kinds.js';
import { CRD_CLEANUP, FOREGROUND, ORPHAN } from '../collector.js';
import { conflict } from './refusals.js';

export interface DeleteBody {
  propagationPolicy?: 'Background' | 'Foreground' | 'Orphan';
  preconditions?: { uid?: string; resourceVersion?: string };
}

/** Marks `object`, in place, as a delete request does. It is removed once it {@link isReleased}. */
export function markDeleted(kind: Kind, object: AnyObject, body: DeleteBody, now: Date): AnyObject {
  const { metadata } = object;
  for (const field of ['uid', 'resourceVersion'] as const) {
    const expected = body.preconditions?.[field];
    if (expected === undefined || expected === metadata[field]) continue;
    const why = `the ${field} in the precondition (${expected}) does not match the one in record (${metadata[field]})`;
    throw conflict(kind, metadata.name, why);
  }
  const wanted = { Background: undefined, Foreground: FOREGROUND, Orphan: ORPHAN }[
    body.propagationPolicy ?? 'Background'
  ];
  const finalizers = new Set(metadata.finalizers);
  for (const name of [FOREGROUND, ORPHAN]) if (name !== wanted) finalizers.delete(name);
  if (wanted) finalizers.add(wanted);
  if (!metadata.deletionTimestamp) {
    if (kind === CustomResourceDefinition) finalizers.add(CRD_CLEANUP);
    if (kind === Namespace) object.status = { phase: 'Terminating' };
    if (metadata.generation) metadata.generation++;
    Object.assign(metadata, { deletionTimestamp: timestamp(now), deletionGracePeriodSeconds: 0 });
  }
  metadata.finalizers = finalizers.size > 0 ? [...finalizers] : undefined;
  return object;
}

/** Whether an object is being deleted, and nothing holds it any longer. */
export function isReleased(object: AnyObject): boolean {
  const { deletionTimestamp, finalizers } = object.metadata;
  if (!deletionTimestamp || finalizers?.length) return false;
  return object.apiVersion !== 'v1' || object.kind !== 'Namespace' || !(object as Namespace).spec?.finalizers?.length;
}
