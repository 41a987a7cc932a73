import type { V1PolicyRule } from '@kubernetes/client-node';
import { ApiError, unless } from '../../lib/api/api-error.js';
import { resourceName, type AnyObject } from '../../lib/api/kind.js';
import type { ApiRequest, Transport } from '../../lib/client/transport.js';
import { operatorRoles } from '../deploy/rbac.js';
import type { OperatorModel } from '../model/types.js';
import { OPERATOR_NAMESPACE } from './backend.js';

/** The roles and bindings that the manifests would give to `account`, less those for what a test does not run. */
export function rolesFor(account: string, model: OperatorModel, watchNamespaces: readonly string[]): AnyObject[] {
  const permissions = model.permissions.filter(({ purpose }) => purpose !== 'election' && purpose !== 'metrics');
  return operatorRoles(account, permissions, { namespace: OPERATOR_NAMESPACE, watchNamespaces });
}

/** The namespaces that must exist before the operator starts. */
export function namespacesOf(roles: readonly AnyObject[]): Set<string> {
  return new Set([OPERATOR_NAMESPACE, ...roles.flatMap(({ metadata }) => metadata.namespace ?? [])]);
}

/** Refuses, in the API server's words, whatever `roles` do not allow. */
export function enforce(inner: Transport, user: string, roles: readonly AnyObject[]): Transport {
  const grants = roles.flatMap(({ metadata: { namespace }, rules = [] }) =>
    (rules as V1PolicyRule[]).map((rule) => ({ namespace, rule })),
  );
  const allows = (request: ApiRequest, verb: string): boolean => {
    // A namespace counts as lying in itself.
    const home = resourceName(request.kind) === 'namespaces' ? nameOf(request) : request.namespace;
    return grants.some(({ namespace, rule }) => (!namespace || namespace === home) && covers(rule, request, verb));
  };
  return {
    async send(request) {
      if (!allows(request, request.verb)) throw forbidden(user, request, request.verb);
      if (request.patchType === 'apply' && !request.subresource && !allows(request, 'create')) {
        if (!(await exists(inner, request))) throw forbidden(user, request, 'create');
      }
      return inner.send(request);
    },
    async watch(request, onLine) {
      if (!allows(request, 'watch')) throw forbidden(user, request, 'watch');
      return inner.watch(request, onLine);
    },
    close: () => inner.close(),
  };
}

/** Asks with an empty patch, since whoever may apply may not be allowed to read. */
function exists(transport: Transport, request: ApiRequest): Promise<string | undefined> {
  return unless([404], transport.send({ ...request, patchType: 'merge', body: '{}', query: { dryRun: 'All' } }));
}

function covers(rule: V1PolicyRule, request: ApiRequest, verb: string): boolean {
  const has = (list: string[] | undefined, item: string): boolean => !!list?.some((x) => x === item || x === '*');
  return (
    has(rule.resources, resourceOf(request)) &&
    has(rule.apiGroups, request.kind.group) &&
    has(rule.verbs, verb) &&
    (!rule.resourceNames || rule.resourceNames.includes(nameOf(request) ?? ''))
  );
}

/** The name that the authorizer sees: none on a plain create, and on a list only one that is selected by. */
function nameOf({ verb, name, subresource, query }: ApiRequest): string | undefined {
  if (verb === 'create' && !subresource) return undefined;
  return name ?? /(?:^|,)metadata\.name==?([^,]+)/.exec(query?.fieldSelector ?? '')?.[1];
}

function resourceOf({ kind, subresource }: ApiRequest): string {
  return subresource ? `${kind.plural}/${subresource}` : kind.plural;
}

function forbidden(user: string, request: ApiRequest, verb: string): ApiError {
  const { kind, namespace } = request;
  const name = nameOf(request);
  const message =
    `${resourceName(kind)}${name ? ` "${name}"` : ''} is forbidden: ` +
    `User "system:serviceaccount:${OPERATOR_NAMESPACE}:${user}" cannot ${verb} resource "${resourceOf(request)}" ` +
    `in API group "${kind.group}" ${namespace ? `in the namespace "${namespace}"` : 'at the cluster scope'}`;
  return new ApiError({ code: 403, reason: 'Forbidden', message });
}
