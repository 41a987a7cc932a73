import { randomUUID } from 'node:crypto';
import { hasCode } from '../../lib/api/api-error.js';
import { wireKind, type AnyObject, type Kind } from '../../lib/api/kind.js';
import { mergePatchBetween } from '../../lib/api/merge-patch.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import { checkReplacement, explained } from '../reconcile/child-writer.js';
import { decide, marksOf } from '../reconcile/decision.js';
import type { DesiredChild } from '../reconcile/desired.js';
import { isReshaped } from '../reconcile/marks.js';
import type { ChildWriter, Pass } from '../reconcile/pass.js';
import { predict } from './predict.js';

export interface Step {
  action: 'create' | 'update' | 'replace' | 'delete';
  kind: Kind;
  before?: AnyObject;
  after?: AnyObject;
  /** What the diff cannot show. */
  note?: string | undefined;
}

/** Notes what one pass would do to its children, and shows them to its later methods as if it had been done. */
export class Recorder implements ChildWriter {
  readonly steps: Step[] = [];

  /** `cluster` is used for dry runs alone. */
  constructor(private readonly cluster: KubeClient | undefined) {}

  async ensure(pass: Pass, child: DesiredChild): Promise<AnyObject> {
    const { owns, object } = child;
    const read = (): Promise<AnyObject | undefined> => pass.client.find(wireKind(owns.kind), object.metadata);
    const isSettled = (live: AnyObject): boolean => decide(child, live, pass.owner, pass.memory).action === 'none';
    const cached = await pass.family.find(child);
    pass.secrets.track(owns.kind, cached);
    if (cached && isSettled(cached)) return cached;
    // The cache has neither other people's objects nor the record of which fields are ours.
    const live = await read();
    if (live && !cached && isSettled(pass.family.asCached(child, live))) return live;
    const step = live ? await this.update(pass, child, live) : { action: 'create' as const, after: object };
    this.steps.push({ kind: owns.kind, ...step });
    // A uid that nobody knows, since the checksum of a Secret is keyed by it.
    const uid = step.action === 'update' ? live?.metadata.uid : randomUUID();
    const planned = { ...step.after, metadata: { ...step.after.metadata, uid, resourceVersion: randomUUID() } };
    pass.family.informerOf(owns.kind)?.store.set(planned);
    return planned;
  }

  async remove(pass: Pass, kind: Kind, live: AnyObject): Promise<void> {
    pass.secrets.track(kind, live);
    this.steps.push({ action: 'delete', kind, before: live });
  }

  private async update(
    pass: Pass,
    child: DesiredChild,
    before: AnyObject,
  ): Promise<Omit<Step, 'kind'> & { after: AnyObject }> {
    const { owns, object } = child;
    const reshaped = !owns.createOnly && isReshaped(before, object);
    const desired = owns.createOnly ? ({ metadata: marksOf(child) } as AnyObject) : object;
    const after = predict(before, desired, pass.model.fieldManager, reshaped);
    const unchecked = !reshaped
      ? undefined
      : before.metadata.managedFields
        ? 'No dry run was possible, so a removed field may be a default that the server puts back.'
        : 'Fields may also be removed. To see which, save this object with --show-managed-fields.';
    try {
      const patch = mergePatchBetween(before, after) ?? {};
      const checked = await this.cluster?.patch(wireKind(owns.kind), before.metadata, patch, { dryRun: true });
      return { action: 'update', before, after: checked ?? after, note: checked ? undefined : unchecked };
    } catch (error) {
      if (hasCode(error, 403) && error.message.startsWith('Missing permission'))
        return { action: 'update', before, after, note: unchecked };
      if (!hasCode(error, 422) || !owns.recreate || child.tie === 'retained') throw explained(error, child);
      await checkReplacement(this.cluster!, child);
      return { action: 'replace', before, after };
    }
  }
}
