import { jsonEqual } from '../../lib/api/json.js';
import { keyOf, type AnyObject, type KubeObject, type ObjectKey } from '../../lib/api/kind.js';
import { matchesSelector } from '../../lib/api/selector.js';
import type { ControllerModel } from '../model/types.js';

/** Whether a change to a parent calls for a pass. Where we report the status, a change to that alone does not. */
export function isNews(
  { reportsStatus, finalizer }: ControllerModel,
  before: AnyObject | undefined,
  after: AnyObject,
): boolean {
  if (!before || !reportsStatus) return true;
  const [was, is] = [before.metadata, after.metadata];
  return (
    was.uid !== is.uid ||
    was.generation !== is.generation ||
    was.deletionTimestamp !== is.deletionTimestamp ||
    !jsonEqual(was.labels, is.labels) ||
    !jsonEqual(was.annotations, is.annotations) ||
    (was.finalizers?.includes(finalizer) === true && !is.finalizers?.includes(finalizer))
  );
}

/** Whether the spec has changed since a pass last reported on it, as while the operator was down. */
export function wasEdited({ metadata, status }: AnyObject): boolean {
  const observed = (status as { observedGeneration?: number } | null | undefined)?.observedGeneration;
  return observed !== undefined && observed !== metadata.generation;
}

/** Whether the controller handles this object. It always finishes with one that it is holding back from deletion. */
export function handles({ selector, filter, finalizer }: ControllerModel, object: KubeObject): boolean {
  const { labels, finalizers, deletionTimestamp } = object.metadata;
  if (deletionTimestamp) return finalizers?.includes(finalizer) ?? false;
  return matchesSelector(selector, labels) && (filter?.(object) ?? true);
}

/** The keys of the parents that a `@Watches` method has named. A bare name is in the watched object's namespace. */
export function parentKeys({ kind }: ControllerModel, named: unknown, watched: KubeObject): string[] {
  return [named ?? []].flat().map((one) => {
    const given = typeof one === 'string' ? { name: one } : ((one as Partial<KubeObject>).metadata ?? one);
    const { name, namespace = watched.metadata.namespace } = given as Exclude<ObjectKey, string>;
    if (typeof name !== 'string')
      throw new Error('A @Watches method returns names, { name, namespace } keys or objects.');
    return name.includes('/') || !kind.namespaced ? name : keyOf({ name, namespace });
  });
}
