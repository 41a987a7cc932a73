import type { KubeConfig } from '@kubernetes/client-node';
import type { AnyObject } from '../api/kind.js';
import type { Selector } from '../api/selector.js';
import type { ApiRequest } from './transport.js';

export interface ConnectOptions {
  /** A path, or a loaded config. Default: `KUBECONFIG`, then `~/.kube/config`, then the pod's credentials. */
  kubeconfig?: string | KubeConfig | undefined;
  /** Default: the kubeconfig's current context. */
  context?: string | undefined;
}

export interface ClientOptions {
  /** Where a bare name is looked up. Default: `default`. */
  namespace?: string;
  /** Default: `kindsmith`. */
  fieldManager?: string;
  /** Hears the answer to each write before the caller does, so that a cache can show the write at once. */
  onWrite?: (request: ApiRequest, answer: AnyObject) => void;
}

export interface ReadOptions {
  signal?: AbortSignal | undefined;
}

export interface ListOptions extends ReadOptions {
  /** Default: all namespaces. */
  namespace?: string | undefined;
  selector?: Selector | undefined;
  fieldSelector?: string | undefined;
  /** Fetches nothing but `metadata`. */
  metadataOnly?: boolean | undefined;
  /** Default: 500. */
  pageSize?: number | undefined;
}

export interface Page<T> {
  items: T[];
  /** The version of the whole list, from which a watch can go on. */
  resourceVersion: string;
}

export interface WatchOptions extends ListOptions {
  /** Default: the present, after an `ADDED` event for each object that exists. */
  resourceVersion?: string | undefined;
  timeoutSeconds?: number | undefined;
  onBookmark?: (resourceVersion: string) => void;
}

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  object: T;
}

export interface WriteOptions extends ReadOptions {
  fieldManager?: string | undefined;
  dryRun?: boolean | undefined;
  subresource?: string | undefined;
}

export interface PatchOptions extends WriteOptions {
  /** Merges the lists of a built-in kind by key, instead of replacing them. */
  strategic?: boolean;
}

export interface DeleteOptions extends ReadOptions {
  /** Default: `Background`. */
  propagation?: 'Background' | 'Foreground' | 'Orphan' | undefined;
  /** Deletes only this incarnation of the object. */
  uid?: string | undefined;
  /** Deletes only this version of the object. */
  resourceVersion?: string | undefined;
  dryRun?: boolean | undefined;
}

export interface JsonPatchOperation {
  op: 'add' | 'remove' | 'replace' | 'move' | 'copy' | 'test';
  path: string;
  from?: string;
  value?: unknown;
}

/** The fields to change, where `null` removes one. */
export type MergePatch<T> = T extends unknown[] | Date
  ? T
  : T extends object
    ? { [K in keyof T]?: MergePatch<T[K]> | null }
    : T;

export type Patch<T> = MergePatch<T> | JsonPatchOperation[];
