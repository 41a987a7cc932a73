import { hash } from 'node:crypto';
import { stringifyJson } from '../../lib/api/json.js';
import type { AnyObject } from '../../lib/api/kind.js';
import { differences, type Difference } from '../../lib/apply/differences.js';
import { isBuiltIn, type DesiredChild } from './desired.js';
import { ANNOTATIONS, controllerOf, controls, isAdoptable, LABELS, type Owner } from './marks.js';
import type { Memory } from './memory.js';
import { Waiting } from './outcomes.js';

/** What an existing object needs in order to be the desired child. `mark` changes nothing but our own metadata. */
export type Decision = { action: 'none' } | { action: 'update' | 'mark'; paths: string[] };

/** Throws `Waiting` where the object is not ours to change. */
export function decide(child: DesiredChild, live: AnyObject, owner: Owner, memory: Memory): Decision {
  const { owns, key, id } = child;
  if (!controls(owner, live) && !(owns.adopt && isAdoptable(owner, live))) {
    const holder = controllerOf(live);
    const whose = holder ? `belongs to another ${holder.kind}, ${holder.name}` : 'was not made for this object';
    throw new Waiting('ChildConflict', `${owns.kind.kind} ${key} already exists and ${whose}, so it is left alone.`);
  }
  if (live.metadata.deletionTimestamp)
    throw new Waiting('ChildTerminating', `${owns.kind.kind} ${key} is being deleted.`);
  const found = owns.createOnly ? differences({ metadata: marksOf(child) }, live, false) : compare(child, live);
  // In our first pass we cannot know which empty values the server dropped. From then on, a new gap is someone's edit.
  if (memory.lastOutcome === undefined && found.every(({ vanished }) => vanished)) remember(found, id, memory);
  if (found.length === 0 || memory.tolerated?.get(id) === digestOf(found)) return { action: 'none' };
  return { action: owns.createOnly ? 'mark' : 'update', paths: found.map(({ path }) => path) };
}

/** Whatever still differs right after our write is the server's doing, and writing again would not change it. */
export function tolerate(child: DesiredChild, written: AnyObject, memory: Memory): void {
  if (!child.owns.createOnly) remember(compare(child, written), child.id, memory);
}

/** The part of a child's metadata that ties it to its parent. */
export function marksOf({ object: { metadata } }: DesiredChild): Partial<AnyObject['metadata']> {
  const only = (map: Record<string, string> = {}, keys: string[]): Record<string, string> =>
    Object.fromEntries(Object.entries(map).filter(([key]) => keys.includes(key)));
  const { parent, method, retained } = ANNOTATIONS;
  return {
    labels: only(metadata.labels, Object.values(LABELS)),
    annotations: only(metadata.annotations, [parent, method, retained]),
  };
}

function compare({ object, owns }: DesiredChild, live: AnyObject): Difference[] {
  return differences(object, live, isBuiltIn(owns.kind));
}

function remember(found: Difference[], id: string, memory: Memory): void {
  if (found.length > 0) (memory.tolerated ??= new Map()).set(id, digestOf(found));
  else memory.tolerated?.delete(id);
}

function digestOf(found: Difference[]): string {
  return hash('sha256', stringifyJson(found), 'base64url');
}
