// What ties a child to its parent. These names are stored in users' clusters, so they never change.
import { keyOf, type AnyObject, type Kind, type KubeObject, type ObjectMeta } from '../../lib/api/kind.js';

export const LABELS = {
  operator: 'kindsmith.dev/operator',
  controller: 'kindsmith.dev/controller',
  shard: 'kindsmith.dev/shard',
  parentUid: 'kindsmith.dev/parent-uid',
} as const;

export const ANNOTATIONS = {
  parent: 'kindsmith.dev/parent',
  method: 'kindsmith.dev/method',
  shape: 'kindsmith.dev/shape',
  retained: 'kindsmith.dev/retained',
} as const;

/**
 * An `owner` reference lets Kubernetes collect the child. Where one cannot reach, a `label` lets our finalizer do so.
 * A `retained` child is tied by its parent's name alone, and outlives it.
 */
export type Tie = 'owner' | 'label' | 'retained';

/** A parent, as one controller of one operator marks its children. */
export interface Owner {
  readonly operator: string;
  readonly controller: string;
  readonly shard: string | undefined;
  readonly kind: Kind;
  readonly metadata: ObjectMeta;
}

export function tieOf(owner: Owner, childNamespace: string | undefined, retained: boolean): Tie {
  if (retained) return 'retained';
  return owner.kind.namespaced && childNamespace !== owner.metadata.namespace ? 'label' : 'owner';
}

/** Marks a child's metadata in place. */
export function mark(metadata: ObjectMeta, owner: Owner, tie: Tie, method: string | undefined): void {
  const { name, uid = '' } = owner.metadata;
  const labels = (metadata.labels ??= {});
  const annotations = (metadata.annotations ??= {});
  // An object copied from another child would otherwise claim that one's tie.
  for (const key of Object.values(LABELS)) delete labels[key];
  for (const key of Object.values(ANNOTATIONS)) delete annotations[key];
  labels[LABELS.operator] = owner.operator;
  labels[LABELS.controller] = owner.controller;
  if (owner.shard) labels[LABELS.shard] = owner.shard;
  annotations[ANNOTATIONS.parent] = keyOf(owner.metadata);
  if (method) annotations[ANNOTATIONS.method] = method;
  if (tie === 'label') labels[LABELS.parentUid] = uid;
  if (tie === 'retained') annotations[ANNOTATIONS.retained] = 'true';
  const others = metadata.ownerReferences?.filter((reference) => reference.uid !== uid && !reference.controller) ?? [];
  const { apiVersion, kind } = owner.kind;
  if (tie === 'owner') others.push({ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true });
  if (others.length > 0) metadata.ownerReferences = others;
  else delete metadata.ownerReferences;
}

export function controllerOf({ metadata }: KubeObject): NonNullable<ObjectMeta['ownerReferences']>[number] | undefined {
  return metadata.ownerReferences?.find((reference) => reference.controller);
}

/** Whether the parent controls this object. A child whose labels someone has stripped is still its child. */
export function controls(owner: Owner, object: KubeObject): boolean {
  const { labels = {}, annotations = {}, namespace } = object.metadata;
  const [operator = owner.operator, controller = owner.controller] = [
    labels[LABELS.operator],
    labels[LABELS.controller],
  ];
  if (operator !== owner.operator || controller !== owner.controller) return false;
  const reference = controllerOf(object);
  if (reference) return reference.uid === owner.metadata.uid;
  if (annotations[ANNOTATIONS.parent] !== keyOf(owner.metadata)) return false;
  if (annotations[ANNOTATIONS.retained]) return true;
  // What is left is tied by label, or was orphaned and is nobody's.
  const uid = labels[LABELS.parentUid];
  return uid === undefined ? tieOf(owner, namespace, false) === 'label' : uid === owner.metadata.uid;
}

/** Whether this was a child of the parent, and of no earlier namesake, until its owner reference was taken away. */
export function isOrphan(owner: Owner, object: KubeObject): boolean {
  const { creationTimestamp = '' } = object.metadata;
  const isYounger = creationTimestamp >= (owner.metadata.creationTimestamp ?? '');
  return (
    isYounger && isAdoptable(owner, object) && !object.metadata.labels?.[LABELS.parentUid] && !controls(owner, object)
  );
}

/** Whether nothing controls this object, so that `adopt` may take it. */
export function isAdoptable(owner: Owner, object: KubeObject): boolean {
  const { labels = {}, annotations = {} } = object.metadata;
  const heldWithoutReference = labels[LABELS.parentUid] ?? annotations[ANNOTATIONS.retained];
  return !controllerOf(object) && (!heldWithoutReference || annotations[ANNOTATIONS.parent] === keyOf(owner.metadata));
}

/** Whether `desired` may lack a field that was written to `live`. */
export function isReshaped(live: KubeObject, desired: KubeObject): boolean {
  return live.metadata.annotations?.[ANNOTATIONS.shape] !== desired.metadata.annotations?.[ANNOTATIONS.shape];
}

/** The key of the parent that an object claims, if it is marked as a child of this controller. */
export function parentKeyOf(object: AnyObject, operator: string, controller: string): string | undefined {
  const { labels, annotations } = object.metadata;
  const ours = labels?.[LABELS.operator] === operator && labels[LABELS.controller] === controller;
  return ours ? annotations?.[ANNOTATIONS.parent] : undefined;
}
