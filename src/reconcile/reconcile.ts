import { unless } from '../../lib/api/api-error.js';
import { jsonEqual } from '../../lib/api/json.js';
import { wireKind, type AnyObject, type Kind } from '../../lib/api/kind.js';
import type { Violation } from '../schema/json-schema.js';
import { controls, LABELS } from './marks.js';
import { takeOverChildren } from './moved.js';
import { Requeue } from './outcomes.js';
import { reconcileChildren, type Children } from './owned.js';
import type { Pass } from './pass.js';
import { watchStatusReads } from './status-reads.js';

/** What the steps of a pass found. */
export interface Findings extends Children {
  readonly violations?: Violation[];
  /** In milliseconds. */
  requeueAfter?: number | undefined;
  /** Set for an object that is being deleted. */
  readonly deletion?: 'finalized' | 'held';
}

/** The steps of one pass, up to the status, which `conclude` writes whatever happens here. */
export async function reconcile(pass: Pass): Promise<Findings> {
  const { parent, model } = pass;
  if (parent.wire.metadata.deletionTimestamp) return finalize(pass);
  const violations = await validate(pass);
  if (violations.length > 0) return { problems: [], unready: [], violations };
  if (model.onFinalize.length > 0) await parent.addFinalizer();
  if (pass.owner.shard) await takeOverChildren(pass);
  const statusReads =
    model.onReconcile.length > 0 && model.owns.length > 0 ? watchStatusReads(parent.instance) : undefined;
  let children = await reconcileChildren(pass);
  const statusRead = statusReads?.read ? { value: parent.encodedStatus() } : undefined;
  const handled = await runHandlers(pass, model.onReconcile);
  if (statusRead && !jsonEqual(statusRead.value, parent.encodedStatus())) children = await reconcileChildren(pass);
  return { ...handled, problems: [...children.problems, ...handled.problems], unready: children.unready };
}

export async function validate({ parent, model, memory }: Pass): Promise<Violation[]> {
  const { generation } = parent.wire.metadata;
  if (parent.undecodable) return [parent.undecodable];
  if (!model.resource || (generation !== undefined && generation === memory.validGeneration)) return [];
  const violations = await model.resource.validate(parent.wire);
  if (violations.length === 0) memory.validGeneration = generation;
  return violations;
}

/** Runs methods in order, up to the first that throws. */
async function runHandlers(pass: Pass, methods: readonly string[]): Promise<Findings> {
  const findings: Findings = { problems: [], unready: [] };
  try {
    for (const method of methods) {
      const result = await pass.call(method);
      if (result instanceof Requeue) findings.requeueAfter = Math.min(result.after, findings.requeueAfter ?? Infinity);
    }
  } catch (error) {
    findings.problems.push(error);
  }
  return findings;
}

async function finalize(pass: Pass): Promise<Findings> {
  const { parent, model, memory } = pass;
  if (parent.hasFinalizer) {
    if (memory.lastOutcome === undefined) memory.orphaning ||= pass.family.hasOrphans;
    const findings = await runHandlers(pass, model.onFinalize);
    if (findings.problems.length > 0 || findings.requeueAfter !== undefined) return { ...findings, deletion: 'held' };
    if (!memory.orphaning)
      await Promise.all([...pass.surroundings.sources.children.values()].map(({ kind }) => removeLabelled(pass, kind)));
    await parent.removeFinalizer();
  }
  return { problems: [], unready: [], deletion: 'finalized' };
}

/** Deletes the children that no owner reference ties, and that the garbage collector therefore cannot find. */
async function removeLabelled(pass: Pass, kind: Kind): Promise<void> {
  const { family, owner, writer } = pass;
  const cached = family.keys(kind).flatMap((key) => family.get(kind, key) ?? []);
  const labelled = [...cached, ...(await outsideCache(pass, kind))].filter(
    ({ metadata }) => metadata.labels?.[LABELS.parentUid],
  );
  const unique = new Map(labelled.filter((live) => controls(owner, live)).map((live) => [live.metadata.uid, live]));
  await Promise.all([...unique.values()].map((live) => writer.remove(pass, kind, live)));
}

/** A shard does not see other namespaces, nor children that were made while their parent was in another shard. */
async function outsideCache({ family, owner, client }: Pass, kind: Kind): Promise<AnyObject[]> {
  if (!owner.kind.namespaced || (family.informerOf(kind)?.covers(undefined) && !owner.shard)) return [];
  const selector = { [LABELS.parentUid]: owner.metadata.uid ?? '' };
  // Where we may not look beyond our namespaces, we cannot have made anything there either.
  return (await unless([403, 404], client.list(wireKind(kind), { selector, metadataOnly: true }))) ?? [];
}
