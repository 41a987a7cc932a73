import { createHash } from 'node:crypto';
import { resourceName, type Kind } from '../../lib/api/kind.js';
import { formatSelector, requirementsOf, type Requirement } from '../../lib/api/selector.js';
import type { Informer } from '../../lib/cache/informer.js';
import type { ControllerModel, OperatorModel } from '../model/types.js';
import type { StartOptions } from '../operator/options.js';
import type { Caches } from './caches.js';
import { LABELS, parentKeyOf } from './marks.js';
import { Watched } from './watched.js';

/** The part of the cluster that one process handles. */
export interface Shard {
  /** Empty for all. */
  readonly namespaces: readonly string[];
  readonly selector: readonly Requirement[];
}

export function shardOf({ namespaces = [], selector }: Pick<StartOptions, 'namespaces' | 'selector'>): Shard {
  return { namespaces: [...new Set(namespaces)].sort(), selector: selector ? requirementsOf(selector) : [] };
}

/** The caches that one controller reads. */
export interface Sources {
  readonly parents: Informer;
  readonly watched: readonly Watched[];
  /** By {@link kindId}. Each has an index, under the controller's name, by the key of the parent. */
  readonly children: ReadonlyMap<string, Informer>;
  /** The value of the shard label on children, where parents are selected by label. */
  readonly shardLabel: string | undefined;
}

export function kindId(kind: Kind): string {
  return `${resourceName(kind)}/${kind.version}`;
}

/** A short digest that names a shard, in its Lease and on its children. */
export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 10);
}

/** Opens the caches of every controller. Children come last, so that they can share a cache that holds their whole kind. */
export function openSources(
  model: OperatorModel,
  caches: Caches,
  { namespaces, selector }: Shard,
): Map<ControllerModel, Sources> {
  const shardLabel = selector.length > 0 ? digest(formatSelector(selector)) : undefined;
  const marked = requirementsOf({ [LABELS.operator]: model.name, ...(shardLabel && { [LABELS.shard]: shardLabel }) });
  const managers = new Set(model.controllers.map(({ fieldManager }) => fieldManager));
  const read = model.controllers.map((controller) => ({
    controller,
    parents: caches.open({ kind: controller.kind, selector: [...selector, ...serverSelector(controller)], namespaces }),
    watched: controller.watches.map((watch) => {
      const need = { ...watch, namespaces: watch.namespace === undefined ? namespaces : [watch.namespace] };
      const { kind, selector, metadataOnly, optional } = need;
      return new Watched(watch, caches.open({ kind, selector, namespaces: need.namespaces, metadataOnly, optional }));
    }),
  }));
  const childrenOf = ({ owns, name }: ControllerModel): Map<string, Informer> => {
    const children = new Map<string, Informer>();
    for (const { kind } of owns) {
      const optional = owns.every((other) => other.optional || kindId(other.kind) !== kindId(kind));
      const need = { kind, namespaces, optional };
      const informer = caches.find({ ...need, selector: [] }) ?? caches.open({ ...need, selector: marked });
      informer.store.keepsManager = ({ manager = '', subresource }) => !subresource && !managers.has(manager);
      informer.store.addIndex(name, (child) => parentKeyOf(child, model.name, name));
      children.set(kindId(kind), informer);
    }
    return children;
  };
  return new Map(
    read.map(({ controller, ...rest }) => [controller, { ...rest, children: childrenOf(controller), shardLabel }]),
  );
}

/** An object that has our finalizer must stay in sight even if it loses its labels, or it could never be deleted. */
function serverSelector({ kind, selector, onFinalize, owns }: ControllerModel): readonly Requirement[] {
  const finalizes = onFinalize.length > 0 || (kind.namespaced && owns.some((child) => !child.kind.namespaced));
  return finalizes ? [] : selector;
}
