import type { V1PolicyRule } from '@kubernetes/client-node';
import type { AnyObject } from '../../lib/api/kind.js';
import { ClusterRole, ClusterRoleBinding, Role, RoleBinding, ServiceAccount } from '../../lib/api/kinds.js';
import type { OperatorModel, PermissionRule } from '../model/types.js';
import { manifest } from './manifest.js';

/** Where an operator is installed, and how far it reaches. */
export interface Reach {
  namespace: string;
  /** Empty for all namespaces. */
  watchNamespaces: readonly string[];
}

/** The account that the operator's pods run as. It has the operator's name. */
export function serviceAccount(operator: string, namespace: string): AnyObject {
  return manifest(ServiceAccount, { operator, name: operator, namespace });
}

/**
 * The roles and bindings that grant `permissions`, and nothing more, to the operator's account.
 *
 * @example
 * const objects = operatorRoles(model.name, model.permissions, { namespace: 'ops', watchNamespaces: [] });
 */
export function operatorRoles(operator: string, permissions: readonly PermissionRule[], reach: Reach): AnyObject[] {
  const placed = permissions.flatMap((rule) => namespacesOf(rule, reach).map((namespace) => ({ rule, namespace })));
  return groupsOf(placed, ({ rule, namespace }) => [roleOf(rule), namespace]).flatMap((group) => {
    const { rule, namespace } = group[0];
    // With the namespace in the name, a second installation does not take over the bindings of the first.
    const identity = { operator, name: `${operator}:${reach.namespace}:${roleOf(rule)}`, namespace };
    const [role, binding] = namespace === undefined ? [ClusterRole, ClusterRoleBinding] : [Role, RoleBinding];
    return [
      manifest(role, identity, { rules: policyRules(group.map((entry) => entry.rule)) }),
      manifest(binding, identity, {
        roleRef: { apiGroup: role.group, kind: role.kind, name: identity.name },
        subjects: [{ kind: 'ServiceAccount', name: operator, namespace: reach.namespace }],
      }),
    ];
  });
}

/** Roles for an administrator to hand out: an editor and a viewer of each kind, and a reader of the metrics. */
export function userRoles({ name: operator, crds }: OperatorModel): AnyObject[] {
  const role = (name: string, rules: V1PolicyRule[]): AnyObject => manifest(ClusterRole, { operator, name }, { rules });
  const read = ['get', 'list', 'watch'];
  const ofKinds = crds.flatMap(({ name, storage: { kind, hasStatus } }) => {
    const rule = (suffix: string, verbs: string[]): V1PolicyRule => ({
      apiGroups: [kind.group],
      resources: [kind.plural + suffix],
      verbs,
    });
    const status = hasStatus ? [rule('/status', ['get'])] : [];
    const write = rule('', ['create', 'delete', 'deletecollection', 'patch', 'update', ...read].sort());
    return [
      role(`${name}-editor`, [write, rule('/scale', ['get', 'patch', 'update']), ...status]),
      role(`${name}-viewer`, [rule('', read), ...status]),
    ];
  });
  return [...ofKinds, role(`${operator}-metrics-reader`, [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }])];
}

/** The fewest rules that grant exactly `permissions`, in an order that does not depend on the declarations'. */
export function policyRules(permissions: readonly PermissionRule[]): V1PolicyRule[] {
  // An empty list of names would mean every name to the API server.
  const grants = permissions.flatMap(({ group, resource, verbs, resourceNames = [undefined] }) =>
    resourceNames.map((name) => ({ group, resource, name, verbs })),
  );
  const byName = groupsOf(grants, (grant) => [grant.group, grant.resource, grant.name]).map((same) => ({
    ...same[0],
    verbs: sorted(same.flatMap((grant) => grant.verbs)),
  }));
  const byResource = groupsOf(byName, ({ group, resource, verbs, name }) => [group, resource, verbs, !name]).map(
    (same) => ({ ...same[0], names: sorted(same.flatMap((grant) => grant.name ?? [])) }),
  );
  return groupsOf(byResource, ({ group, verbs, names }) => [group, names, verbs]).map((same) => ({
    apiGroups: [same[0].group],
    resources: sorted(same.map((grant) => grant.resource)),
    ...(same[0].names.length > 0 && { resourceNames: same[0].names }),
    verbs: same[0].verbs,
  }));
}

/** `undefined` stands for the whole cluster. */
function namespacesOf({ scope }: PermissionRule, reach: Reach): readonly (string | undefined)[] {
  if (typeof scope === 'object') return [scope.namespace];
  if (scope === 'own') return [reach.namespace];
  return scope === 'watched' && reach.watchNamespaces.length > 0 ? reach.watchNamespaces : [undefined];
}

function roleOf({ scope, purpose }: PermissionRule): string {
  if (purpose === 'election' || purpose === 'metrics') return purpose;
  return typeof scope === 'object' ? 'named' : scope;
}

function groupsOf<T>(items: readonly T[], keyOf: (item: T) => unknown[]): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);
}

function sorted(items: readonly string[]): string[] {
  return [...new Set(items)].sort();
}
