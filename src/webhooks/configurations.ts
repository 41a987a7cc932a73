import type { V1MatchCondition, V1ValidatingWebhook } from '@kubernetes/client-node';
import { cloneJson } from '../../lib/api/json.js';
import { resourceName } from '../../lib/api/kind.js';
import type { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from '../../lib/api/kinds.js';
import type { Requirement } from '../../lib/api/selector.js';
import type { Wire } from '../../lib/api/wire.js';
import type { OperatorModel } from '../model/types.js';
import type { HookModel } from '../model/webhook-types.js';
import { LABELS } from '../reconcile/marks.js';
import { clientConfig, stashKey, webhookNames, type WebhookAddress } from './names.js';

export type WebhookConfiguration = MutatingWebhookConfiguration | ValidatingWebhookConfiguration;

export interface WebhookPlacement extends WebhookAddress {
  /** The namespaces that the operator is narrowed to. Default: all. */
  watchNamespaces?: readonly string[] | undefined;
}

const NAMESPACE_NAME = 'kubernetes.io/metadata.name';

/** The API server's own copy of `changesContent`, so that finalizers can go while the operator is down. */
const CHANGES_CONTENT =
  "request.operation != 'UPDATE' || size(object) != size(oldObject) || " +
  "object.exists(k, k != 'metadata' && !(k in oldObject && object[k] == oldObject[k])) || " +
  "['labels', 'annotations'].exists(k, k in object.metadata ? " +
  '!(k in oldObject.metadata && object.metadata[k] == oldObject.metadata[k]) : k in oldObject.metadata)';

/** The configurations that the operator needs, at most one of each sort, in the form that the server stores. */
export function webhookConfigurations(model: OperatorModel, placement: WebhookPlacement): WebhookConfiguration[] {
  return (['Mutating', 'Validating'] as const).flatMap((sort) => {
    const webhooks = model.webhooks.hooks
      .filter(({ role }) => (role === 'validate') === (sort === 'Validating'))
      .map((hook) => ({
        ...entryOf(hook, model, placement),
        ...(sort === 'Mutating' && { reinvocationPolicy: 'Never' }),
      }));
    if (webhooks.length === 0) return [];
    const metadata = { name: webhookNames(model.name).configuration, labels: { [LABELS.operator]: model.name } };
    return { apiVersion: 'admissionregistration.k8s.io/v1', kind: `${sort}WebhookConfiguration`, metadata, webhooks };
  });
}

/** The name by which a denial tells who refused. */
export function hookName(hook: HookModel, operator: string): string {
  return `${operator}.${hook.id}`;
}

/** All that a namespace must meet for the hook to hear of its objects. */
export function namespaceRequirements(
  hook: HookModel,
  model: OperatorModel,
  placement: WebhookPlacement,
): Requirement[] {
  const { namespace, watchNamespaces = [] } = placement;
  const requirements = [...hook.namespaceSelector];
  // Conversion takes place in every namespace, so its guard must too.
  if (watchNamespaces.length > 0 && hook.role !== 'guard') {
    requirements.push({ key: NAMESPACE_NAME, operator: 'In', values: watchNamespaces.toSorted() });
  }
  // The operator's pods, and whatever they need to start, must not wait for the operator.
  if (!model.crds.some(({ name }) => name === resourceName(hook.kind))) {
    requirements.push({ key: NAMESPACE_NAME, operator: 'NotIn', values: [...new Set(['kube-system', namespace])] });
  }
  return requirements;
}

/** The webhooks of a shard, widened to the namespaces that the same webhooks watch in `other`. */
export function alsoWatching(own: WebhookConfiguration, other: WebhookConfiguration): WebhookConfiguration['webhooks'] {
  const watched = (hook?: Wire<V1ValidatingWebhook>): { values?: string[] } | undefined =>
    hook?.namespaceSelector?.matchExpressions?.findLast(
      ({ key, operator }) => key === NAMESPACE_NAME && operator === 'In',
    );
  const webhooks = cloneJson(own.webhooks);
  for (const hook of webhooks ?? []) {
    const [ours, theirs] = [watched(hook), watched(other.webhooks?.find(({ name }) => name === hook.name))];
    if (ours?.values && theirs?.values) ours.values = [...new Set([...ours.values, ...theirs.values])].sort();
  }
  return webhooks;
}

function entryOf(hook: HookModel, model: OperatorModel, placement: WebhookPlacement): Wire<V1ValidatingWebhook> {
  const { group, version, plural } = hook.kind;
  const selector = (requirements: readonly Requirement[]): object =>
    requirements.length > 0 ? { matchExpressions: requirements } : {};
  const resources = [plural, ...hook.subresources.map((subresource) => `${plural}/${subresource}`)];
  return {
    name: hookName(hook, model.name),
    clientConfig: clientConfig(model.name, placement, `/${hook.id}`),
    rules: [{ apiGroups: [group], apiVersions: [version], resources, operations: [...hook.operations], scope: '*' }],
    matchPolicy: hook.handlers.length > 0 ? 'Equivalent' : 'Exact',
    matchConditions: conditionsOf(hook, model),
    namespaceSelector: selector(namespaceRequirements(hook, model, placement)),
    objectSelector: selector(hook.selector),
    failurePolicy: hook.failurePolicy,
    timeoutSeconds: hook.timeoutSeconds,
    sideEffects: 'NoneOnDryRun',
    admissionReviewVersions: ['v1'],
  };
}

function conditionsOf({ role, kind }: HookModel, { crds }: OperatorModel): V1MatchCondition[] {
  if (role === 'guard') {
    const versions = crds.find(({ name }) => name === resourceName(kind))?.versions ?? [];
    const keys = JSON.stringify(versions.map((version) => stashKey(version.kind.version)));
    const stash = (of: string): string =>
      `(${of} != null && has(${of}.metadata.annotations) && k in ${of}.metadata.annotations ` +
      `? ${of}.metadata.annotations[k] : '')`;
    return [{ name: 'changes-stash', expression: `${keys}.exists(k, ${stash('object')} != ${stash('oldObject')})` }];
  }
  const conditions = [{ name: 'changes-content', expression: CHANGES_CONTENT }];
  if (resourceName(kind) !== 'customresourcedefinitions.apiextensions.k8s.io' || crds.length === 0) return conditions;
  // The boot publishes these before the operator can be reached.
  const own = JSON.stringify(crds.map(({ name }) => name));
  return [...conditions, { name: 'not-our-crd', expression: `!(has(request.name) && request.name in ${own})` }];
}
