import { hasCode } from '../../lib/api/api-error.js';
import { findCondition } from '../../lib/api/conditions.js';
import { keyOf, wireKind, type AnyObject, type Kind } from '../../lib/api/kind.js';
import { applyOver } from '../../lib/apply/update.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import { decide, marksOf, tolerate } from './decision.js';
import type { DesiredChild } from './desired.js';
import { isReshaped } from './marks.js';
import { ChildRefused, Waiting } from './outcomes.js';
import type { ChildWriter, Pass } from './pass.js';

export const clusterWriter: ChildWriter = {
  async ensure(pass, child) {
    const { owns, key, id, tie } = child;
    if (tie === 'label') await pass.parent.addFinalizer();
    const cached = await pass.family.find(child);
    // The cache holds only what bears our label, so the name may be taken all the same.
    const live =
      cached ?? (await create(pass, child)) ?? (await pass.client.get(wireKind(owns.kind), child.object.metadata));
    if (owns.createOnly) (pass.memory.made ??= new Set()).add(id);
    pass.secrets.track(owns.kind, live);
    if (!cached && pass.family.hasWritten(id, live)) return live;
    const decision = decide(child, live, pass.owner, pass.memory);
    if (decision.action === 'none') return live;
    pass.log.debug('Updating a child', { child: `${owns.kind.kind} ${key}`, paths: decision.paths });
    return decision.action === 'mark' ? remark(pass, child, live) : update(pass, child, live, decision.paths);
  },

  async remove(pass, kind, live) {
    await remove(pass, kind, live);
    pass.log.info('Deleted a child', { child: `${kind.kind} ${keyOf(live.metadata)}` });
  },
};

/** Gives `undefined` where the name is taken. */
async function create(pass: Pass, child: DesiredChild): Promise<AnyObject | undefined> {
  const { owns, key, object } = child;
  let created: AnyObject;
  try {
    created = await pass.client.create(wireKind(owns.kind), object, { fieldManager: pass.model.fieldManager });
  } catch (error) {
    if (hasCode(error, 409) && error.reason === 'AlreadyExists') return undefined;
    throw explained(error, child);
  }
  if (owns.createOnly && existedBefore(pass, child)) {
    pass.event(
      'Warning',
      'ChildRecreated',
      `${owns.kind.kind} ${key} was missing, and has been made anew with new content.`,
    );
  }
  return written(pass, child, created);
}

function existedBefore({ memory, parent: { wire } }: Pass, { id }: DesiredChild): boolean {
  const ready = findCondition(wire, 'Ready');
  const wasComplete = ready?.status === 'True' && ready.observedGeneration === wire.metadata.generation;
  return memory.made?.has(id) === true || (memory.lastOutcome === undefined && wasComplete);
}

async function update(pass: Pass, child: DesiredChild, live: AnyObject, paths: string[]): Promise<AnyObject> {
  const { owns, object } = child;
  try {
    const options = { fieldManager: pass.model.fieldManager, reshaped: isReshaped(live, object) };
    return written(pass, child, await applyOver(pass.client, wireKind(owns.kind), live, object, options));
  } catch (error) {
    if (!hasCode(error, 422) || !owns.recreate || child.tie === 'retained') throw explained(error, child, paths);
    return recreate(pass, child);
  }
}

async function recreate(pass: Pass, child: DesiredChild): Promise<AnyObject> {
  const { owns, key, object } = child;
  const kind = wireKind(owns.kind);
  await checkReplacement(pass.client, child);
  // The failed update may have been preceded by a write of its own, so the version is read again.
  const live = await pass.client.get(kind, object.metadata);
  decide(child, live, pass.owner, pass.memory);
  await remove(pass, kind, live, owns.recreate === 'orphan');
  pass.event('Normal', 'ChildReplaced', `${kind.kind} ${key} is being replaced, because an immutable field changed.`);
  const created = await create(pass, child);
  if (!created) throw new Waiting('ChildTerminating', `${kind.kind} ${key} is being deleted.`);
  return created;
}

/** Invalid and immutable are both 422. A create that fails only on its name shows that the replacement is valid. */
export async function checkReplacement(client: KubeClient, child: DesiredChild): Promise<void> {
  try {
    await client.create(wireKind(child.owns.kind), child.object, { dryRun: true });
  } catch (error) {
    if (!hasCode(error, 409)) throw explained(error, child);
  }
}

/** Restores what ties a `createOnly` child to its parent, and leaves its content alone. */
async function remark(pass: Pass, child: DesiredChild, live: AnyObject): Promise<AnyObject> {
  const { uid, resourceVersion, ownerReferences: held = [] } = live.metadata;
  const missing =
    child.object.metadata.ownerReferences?.filter((ours) => !held.some((one) => one.uid === ours.uid)) ?? [];
  const kept = child.tie === 'owner' ? held : held.filter((one) => one.uid !== pass.owner.metadata.uid);
  const patch = { metadata: { ...marksOf(child), uid, resourceVersion, ownerReferences: [...kept, ...missing] } };
  const options = { fieldManager: pass.model.fieldManager };
  return written(pass, child, await pass.client.patch(wireKind(child.owns.kind), live.metadata, patch, options));
}

async function remove(pass: Pass, kind: Kind, { metadata }: AnyObject, orphan = false): Promise<void> {
  const { uid, resourceVersion } = metadata;
  await pass.client.delete(kind, metadata, { uid, resourceVersion, propagation: orphan ? 'Orphan' : 'Background' });
  pass.family.noteRemoval(kind, metadata);
}

function written(pass: Pass, child: DesiredChild, object: AnyObject): AnyObject {
  pass.family.noteWrite(child, object);
  tolerate(child, pass.family.asCached(child, object), pass.memory);
  return object;
}

export function explained(error: unknown, { owns: { kind }, key }: DesiredChild, paths: string[] = []): unknown {
  if (hasCode(error, 403) && /being terminated/.test(error.message)) {
    return new Waiting(
      'NamespaceTerminating',
      `${kind.kind} ${key} cannot be made, because its namespace is being deleted.`,
    );
  }
  // Where owner references are checked, as on OpenShift, the check learns of a new CRD up to half a minute late.
  if (hasCode(error, 403) && /cannot find RESTMapping/.test(error.message)) {
    return new Waiting('KindPending', 'The API server has yet to accept owners of this kind.', { retryAfter: '2s' });
  }
  if (!hasCode(error, 400, 413, 422)) return error;
  // The server's answer for a StatefulSet lists the fields that may change, not the one that did.
  const changed = paths.filter((path) => !path.includes('kindsmith.dev/'));
  const fields = changed.length > 0 ? ` (changing ${changed.slice(0, 10).join(', ')})` : '';
  return new ChildRefused(`${kind.kind} ${key} was refused${fields}: ${error.message}`, { cause: error });
}
