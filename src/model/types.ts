import type { AnyObject, Kind, KubeObject } from '../../lib/api/kind.js';
import type { Requirement } from '../../lib/api/selector.js';
import type { Provider } from '../operator/provider.js';
import type { ResourceModel, CrdModel } from './resource-types.js';
import type { WebhookModel } from './webhook-types.js';

/** A class that the container can make. */
export type Injectable<T extends object = object> = new (...dependencies: never[]) => T;

/** Everything that an operator declares, read once and checked. */
export interface OperatorModel {
  readonly name: string;
  /** Every resource class in use, external ones too. */
  readonly resources: readonly ResourceModel[];
  /** The kinds that this operator publishes. */
  readonly crds: readonly CrdModel[];
  readonly controllers: readonly ControllerModel[];
  readonly webhooks: WebhookModel;
  readonly providers: readonly Provider[];
  readonly permissions: readonly PermissionRule[];
}

export interface ControllerModel {
  readonly type: Injectable;
  /** A DNS label, stored in clusters as part of the field manager, the finalizer and the children's labels. */
  readonly name: string;
  readonly fieldManager: string;
  /** The name that the finalizer has on those objects that need one. */
  readonly finalizer: string;
  readonly kind: Kind;
  /** Absent for a kind that has no class. */
  readonly resource: ResourceModel | undefined;
  /** Whether it writes `observedGeneration` and `Ready`. At most one controller of a kind does. */
  readonly reportsStatus: boolean;
  /** Whether it may write status at all. */
  readonly writesStatus: boolean;
  readonly selector: readonly Requirement[];
  readonly filter: ((object: KubeObject) => boolean) | undefined;
  readonly concurrency: number;
  /** Of one pass, in milliseconds. */
  readonly timeout: number;
  /** Each use of `@Owns`, a method after those that it waits for. */
  readonly owns: readonly OwnsModel[];
  readonly watches: readonly WatchModel[];
  readonly onReconcile: readonly string[];
  readonly onFinalize: readonly string[];
}

export interface OwnsModel {
  readonly kind: Kind;
  /** Absent where `@Owns` stands on the class. */
  readonly method: string | undefined;
  readonly optional: boolean;
  readonly after: readonly string[];
  readonly ready: ((child: AnyObject) => boolean) | undefined;
  /** Whether its kind is known to report a `Ready` condition, so that a child without one is not ready yet. */
  readonly reportsReady: boolean;
  readonly createOnly: boolean;
  readonly recreate: boolean | 'orphan';
  readonly adopt: boolean;
  /** Whether a child that is no longer returned is deleted. */
  readonly prune: boolean;
  /** Whether its children hold data, and so outlive the parent. */
  readonly retained: boolean;
}

export interface WatchModel {
  readonly kind: Kind;
  readonly selector: readonly Requirement[];
  /** Narrows the watch. Default: the namespaces that the operator watches. */
  readonly namespace: string | undefined;
  readonly metadataOnly: boolean;
  readonly optional: boolean;
  /** The method that maps an object to its parents, if there is one. */
  readonly method: string | undefined;
}

/** One RBAC rule that the operator needs. */
export interface PermissionRule {
  readonly group: string;
  /** A plural, with its subresource if any: `deployments`, `helloapps/status`. */
  readonly resource: string;
  readonly verbs: readonly string[];
  readonly resourceNames?: readonly string[];
  /**
   * Where it must be granted: across the `cluster`; in the `watched` namespaces, which is across the cluster unless
   * the operator is narrowed; in the operator's `own` namespace; or in one named namespace.
   */
  readonly scope: 'cluster' | 'watched' | 'own' | { readonly namespace: string };
  /** What needs it. A rule is left out where its feature is turned off. */
  readonly purpose: 'reconcile' | 'check-crds' | 'publish-crds' | 'election' | 'metrics' | 'webhooks' | 'certificates';
}
