import type { Kind } from '../../lib/api/kind.js';
import {
  CustomResourceDefinition,
  EventsV1Event,
  Lease,
  SubjectAccessReview,
  TokenReview,
} from '../../lib/api/kinds.js';
import { InputError } from '../../lib/input-error.js';
import { injectedClasses } from './dependencies.js';
import type { ControllerModel, Injectable, OperatorModel, OwnsModel, PermissionRule } from './types.js';
import { webhookPermissions } from './webhooks.js';
import { checkOptions, kindIn, reading, wiringOf } from './wiring.js';

const READ = ['get', 'list', 'watch'];

/** Everything that the runtime will ask of the API server for this operator, and nothing more. */
export function permissionsOf(model: Omit<OperatorModel, 'permissions'>): PermissionRule[] {
  const { name, crds, controllers, webhooks } = model;
  const resourceNames = crds.map((crd) => crd.name);
  const ownCrds = crds.length > 0 && [
    rule(CustomResourceDefinition, ['get'], { resourceNames, purpose: 'check-crds' }),
    rule(CustomResourceDefinition, ['create', 'patch'], { resourceNames, purpose: 'publish-crds' }),
  ];
  return [
    ...controllers.flatMap(controllerRules),
    ...classesOf(model).flatMap(declaredRules),
    ...(ownCrds || []),
    // Not by name: each shard has a Lease of its own.
    rule(Lease, ['get', 'create', 'update'], { scope: 'own', purpose: 'election' }),
    rule(TokenReview, ['create'], { purpose: 'metrics' }),
    rule(SubjectAccessReview, ['create'], { purpose: 'metrics' }),
    ...webhookPermissions(name, webhooks, crds),
  ];
}

function rule(
  kind: Kind,
  verbs: readonly string[],
  more: Partial<PermissionRule> = {},
  subresource?: string,
): PermissionRule {
  const resource = subresource ? `${kind.plural}/${subresource}` : kind.plural;
  return {
    group: kind.group,
    resource,
    verbs,
    scope: kind.namespaced ? 'watched' : 'cluster',
    purpose: 'reconcile',
    ...more,
  };
}

function within(namespace: string | undefined): Partial<PermissionRule> {
  return namespace === undefined ? {} : { scope: { namespace } };
}

function controllerRules({
  kind,
  resource,
  owns,
  watches,
  onFinalize,
  writesStatus,
}: ControllerModel): PermissionRule[] {
  // A child in another namespace also needs the finalizer, and only the method can tell where its child goes.
  const finalizes = onFinalize.length > 0 || (kind.namespaced && owns.length > 0);
  return [
    rule(kind, finalizes ? [...READ, 'patch'] : READ),
    ...(writesStatus && resource?.hasStatus && !resource.external ? [rule(kind, ['update'], {}, 'status')] : []),
    // For `blockOwnerDeletion`.
    ...(owns.length > 0 ? [rule(kind, ['update'], {}, 'finalizers')] : []),
    // The Events of a cluster-scoped object go to the default namespace.
    rule(EventsV1Event, ['create', 'patch'], within(kind.namespaced ? undefined : 'default')),
    ...owns.map((child) => rule(child.kind, childVerbs(child))),
    ...watches.map((watch) => rule(watch.kind, READ, within(watch.namespace))),
  ];
}

function childVerbs({ retained }: OwnsModel): string[] {
  return [...READ, 'create', 'patch', ...(retained ? [] : ['delete'])];
}

function classesOf({ controllers, webhooks, providers }: Omit<OperatorModel, 'permissions'>): Injectable[] {
  const classes = providers.flatMap((one) => (typeof one === 'function' ? one : 'useClass' in one ? one.useClass : []));
  const provided = new Set(providers.map((one) => (typeof one === 'function' ? one : one.provide)));
  const tokens = [...provided].filter((token) => typeof token === 'function') as Injectable[];
  const roots = [...controllers.map(({ type }) => type), ...webhooks.classes, ...classes];
  return [...new Set([...injectedClasses(roots, provided), ...tokens])];
}

function declaredRules(type: Injectable): PermissionRule[] {
  return wiringOf(type, 'Permission').map((record) =>
    reading(type, record, () => {
      checkOptions(record, ['resourceNames', 'subresource', 'namespace']);
      const { resourceNames, subresource, namespace } = record.options;
      if (
        !Array.isArray(record.verbs) ||
        record.verbs.length === 0 ||
        !record.verbs.every((verb) => /^[a-z]+$/.test(verb))
      ) {
        throw new InputError("@Permission needs a list of verbs, such as ['get', 'list'], and takes no wildcard.");
      }
      // To RBAC, no names means every name.
      if (resourceNames?.length === 0) throw new InputError('resourceNames is empty. Name an object, or leave it out.');
      return rule(
        kindIn(record),
        record.verbs,
        { ...(resourceNames && { resourceNames }), ...within(namespace) },
        subresource,
      );
    }),
  );
}
