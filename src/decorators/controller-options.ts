import type { Duration } from '../../lib/api/duration.js';
import type { KubeObject } from '../../lib/api/kind.js';
import type { Selector } from '../../lib/api/selector.js';

export interface ControllerOptions<T extends KubeObject = KubeObject> {
  /**
   * Stored in clusters, in the finalizer and on children. Default: the kind in lower case, or for a further controller
   * of one kind its class name.
   */
  name?: string;
  /** Handles only the objects with these labels. Default: all. */
  selector?: Selector;
  /** Handles only the objects for which this is true. Default: all. */
  filter?(object: T): boolean;
  /** How many objects are reconciled at once. Default: 32. */
  concurrency?: number;
  /** The time that one pass may take. Default: 2 minutes. */
  timeout?: Duration;
  /** Makes this the one of a kind's controllers that writes status. Default: `<Kind>Controller`, or else the first. */
  status?: boolean;
}

export interface OwnsOptions<T extends KubeObject = KubeObject> {
  /** The methods whose children must be ready before this one runs. */
  after?: string | readonly string[];
  /** Whether a child is ready. Default: by its kind, or its `Ready` condition. */
  ready?(child: T): boolean;
  /** Creates the child and never changes it, as for a generated password. Default: false. */
  createOnly?: boolean;
  /** Replaces the child when an immutable field changes. `'orphan'` leaves its pods running. Default: false. */
  recreate?: boolean | 'orphan';
  /** Takes over an existing object of the same name that nothing controls. Default: false. */
  adopt?: boolean;
  /** Deletes a child that is no longer returned. Default: true, except for the kinds that hold data. */
  prune?: boolean;
  /** The kind's CRD may come and go. While it is away the method is skipped. Default: false. */
  optional?: boolean;
}

export interface WatchesOptions {
  /** Watches, and so sees, only the objects with these labels. Default: all. */
  selector?: Selector;
  /** Watches only this namespace. Default: those that the operator watches. */
  namespace?: string;
  /** Keeps only metadata in memory. Reads then go to the server. Default: false. */
  metadataOnly?: boolean;
  /** The kind's CRD may come and go. Default: false. */
  optional?: boolean;
}

export type Verb =
  | ('get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete' | 'deletecollection')
  | ('bind' | 'escalate' | 'impersonate' | 'use' | 'approve' | 'sign' | 'attest');

export interface PermissionOptions {
  /** Only the objects of these names. Default: all. */
  resourceNames?: readonly string[];
  /** Such as `status`, `scale` or `exec`. */
  subresource?: string;
  /** Only in this namespace. Default: those that the operator watches. */
  namespace?: string;
}
