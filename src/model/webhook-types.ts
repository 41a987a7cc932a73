import type { Kind } from '../../lib/api/kind.js';
import type { Requirement } from '../../lib/api/selector.js';
import type { Operation } from '../webhooks/request.js';
import type { ResourceModel } from './resource-types.js';
import type { Injectable } from './types.js';

export interface WebhookModel {
  readonly classes: readonly Injectable[];
  /** The resource classes that the decorators mention. */
  readonly resources: readonly ResourceModel[];
  /** Whether a server is needed. */
  readonly served: boolean;
  /** Mutators run in this order. */
  readonly hooks: readonly HookModel[];
  readonly converters: readonly ConverterModel[];
}

export interface MethodRef {
  readonly type: Injectable;
  readonly method: string;
}

/** Which requests the API server sends to a webhook, and how. */
export interface HookScope {
  readonly selector: readonly Requirement[];
  readonly namespaceSelector: readonly Requirement[];
  readonly subresources: readonly string[];
  readonly timeoutSeconds: number;
  readonly failurePolicy: 'Fail' | 'Ignore';
}

/** One entry of a webhook configuration: the handlers of one kind that share a scope, and so a request. */
export interface HookModel extends HookScope {
  /** `guard` is the mutating webhook that keeps clients from changing what conversion has stashed. */
  readonly role: 'guard' | 'mutate' | 'validate';
  /** `role.plural.version.group`, with a number where that is taken. Also its path. */
  readonly id: string;
  /** A guard's version is `*`. */
  readonly kind: Kind;
  /** Absent for a kind that has no class. */
  readonly resource: ResourceModel | undefined;
  readonly operations: readonly Operation[];
  /** A webhook with none is the framework's own, and hears of each write in the version that it was made in. */
  readonly handlers: readonly (MethodRef & { readonly operations: readonly Operation[] })[];
}

export interface ConverterModel extends MethodRef {
  readonly from: ResourceModel;
  readonly to: ResourceModel;
}
