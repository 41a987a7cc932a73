import { findCondition } from '../../lib/api/conditions.js';
import { keyOf, type AnyObject } from '../../lib/api/kind.js';
import type { OperatorModel } from '../model/types.js';
import { ANNOTATIONS, controllerOf, LABELS } from '../reconcile/marks.js';
import { isReady } from '../reconcile/readiness.js';
import { oneLine, paint } from '../terminal.js';

export interface Branch {
  readonly object: AnyObject;
  readonly ready: boolean;
  readonly children: Branch[];
}

interface Workload {
  spec?: { replicas?: number; template?: { spec?: { containers?: { image?: string }[] } } };
  status?: { readyReplicas?: number };
}

/** The objects of the operator's kinds, each with its children below it, in the order of their titles. */
export function treesOf(objects: readonly AnyObject[], model: OperatorModel): Branch[] {
  const branches = objects
    .map((object) => ({ title: titleOf(object), object, ready: readinessOf(object, model), children: [] as Branch[] }))
    .sort((a, b) => (a.title < b.title ? -1 : 1));
  const byUid = new Map(branches.map((branch) => [branch.object.metadata.uid, branch]));
  const byTitle = new Map(branches.map((branch) => [branch.title, branch]));
  const controlled = new Map(model.controllers.map(({ name, kind }) => [name, kind.kind]));
  const rootKinds = new Set([...controlled.values(), ...model.crds.map(({ storage }) => storage.kind.kind)]);

  const parentOf = (object: AnyObject): Branch | undefined => {
    const { labels = {}, annotations = {} } = object.metadata;
    const marked = `${controlled.get(labels[LABELS.controller] ?? '')} ${annotations[ANNOTATIONS.parent]}`;
    return byUid.get(controllerOf(object)?.uid ?? '') ?? byTitle.get(marked);
  };
  const roots: Branch[] = [];
  for (const branch of branches) {
    const parent = parentOf(branch.object);
    if (parent) parent.children.push(branch);
    else if (rootKinds.has(branch.object.kind)) roots.push(branch);
  }
  return roots;
}

export function titleOf({ kind, metadata }: AnyObject): string {
  return `${kind} ${keyOf(metadata)}`;
}

export function flatten({ object, children }: Branch): AnyObject[] {
  return [object, ...children.flatMap(flatten)];
}

/** One line an object. */
export function drawTree(root: Branch): string {
  const rows = rowsOf(root, '', '');
  const width = rows.reduce((widest, [label]) => Math.max(widest, label.length), 0);
  return rows.map(([label, branch]) => `${label.padEnd(width)}  ${stateOf(branch)}`).join('\n');
}

function rowsOf(branch: Branch, lead: string, indent: string): [string, Branch][] {
  const below = branch.children.flatMap((child, index, { length }) =>
    index === length - 1
      ? rowsOf(child, `${indent}└─ `, `${indent}   `)
      : rowsOf(child, `${indent}├─ `, `${indent}│  `),
  );
  return [[lead + oneLine(titleOf(branch.object)), branch], ...below];
}

function readinessOf(object: AnyObject, { controllers }: OperatorModel): boolean {
  const { labels = {}, annotations = {} } = object.metadata;
  const owns = controllers
    .find(({ name }) => name === labels[LABELS.controller])
    ?.owns.find(({ method }) => method && method === annotations[ANNOTATIONS.method]);
  const reportsReady = controllers.some(({ kind, reportsStatus }) => reportsStatus && kind.kind === object.kind);
  try {
    return owns?.ready?.(structuredClone(object)) ?? isReady(object, reportsReady || owns?.reportsReady);
  } catch {
    // The user's `ready` threw, which the pass reports.
    return false;
  }
}

function stateOf({ object, ready }: Branch): string {
  if (object.metadata.deletionTimestamp) {
    return `${paint.yellow('Deleting')}  ${oneLine(object.metadata.finalizers?.join(', ') ?? '')}`;
  }
  const { spec, status } = object as Workload;
  const { reason, message, status: verdict } = findCondition(object, 'Ready') ?? {};
  const containers = spec?.template?.spec?.containers;
  const details = [
    containers && spec?.replicas !== undefined && `${status?.readyReplicas ?? 0}/${spec.replicas}`,
    Array.isArray(containers) && containers.map(({ image }) => image).join(', '),
    verdict !== 'True' && [reason, message].filter(Boolean).join(': '),
  ].flatMap((detail) => (detail ? oneLine(detail) : []));
  return [ready ? paint.green('Ready') : paint.red('Not ready'), ...details].join('  ');
}
