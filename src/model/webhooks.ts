import { milliseconds } from '../../lib/api/duration.js';
import { jsonEqual } from '../../lib/api/json.js';
import { kindOf, resourceName, type Kind } from '../../lib/api/kind.js';
import { requirementsOf } from '../../lib/api/selector.js';
import { InputError } from '../../lib/input-error.js';
import { WEBHOOKS, type AdmissionOptions, type WebhookRecord } from '../decorators/webhooks.js';
import { webhookNames } from '../webhooks/names.js';
import type { Operation } from '../webhooks/request.js';
import type { CrdModel, ResourceModel } from './resource-types.js';
import { resourceModel } from './resource.js';
import type { Injectable, PermissionRule } from './types.js';
import type { ConverterModel, HookModel, HookScope, WebhookModel } from './webhook-types.js';

export { checkConversions } from './webhook-conversions.js';

type Draft = Omit<HookModel, 'id' | keyof HookScope> & { scope: HookScope };

const WRITES: readonly Operation[] = ['CREATE', 'UPDATE'];
/** These carry an object of another kind. */
const FOREIGN_SUBRESOURCES = ['scale', 'binding', 'eviction', 'token', 'exec', 'attach', 'portforward', 'proxy', '*'];

/** Reads and checks the classes that an operator lists in `webhooks`. */
export function webhookModel(listed: readonly Injectable[] = []): WebhookModel {
  const classes = [...new Set(listed)];
  const drafts: Draft[] = [];
  const converters: ConverterModel[] = [];
  for (const type of classes) {
    for (const record of recordsOf(type)) {
      try {
        if (record.decorator === 'Converts') converters.push(converterOf(type, record, converters));
        else drafts.push(draftOf(type, record));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        throw new InputError(`${type.name}.${record.method}: ${error.message}`);
      }
    }
  }
  const versions = [...new Set(converters.flatMap(({ from, to }) => [from, to]))];
  const served = versions.filter((version) => version.served);
  const hooks = merge([
    ...versions.map(({ kind }) => ownDraft('guard', { ...kind, version: '*' })),
    ...drafts,
    ...served
      .filter((version) => lacksValidator(version, drafts))
      .map((version) => ownDraft('validate', version.kind, version)),
  ]);
  const resources = [...new Set([...drafts.flatMap(({ resource }) => resource ?? []), ...versions])];
  return { classes, resources, served: classes.length > 0, hooks, converters };
}

/** The published kinds that have converters. */
export function convertedCrds(crds: readonly CrdModel[], { converters }: WebhookModel): CrdModel[] {
  return crds.filter((crd) => converters.some(({ from }) => crd.versions.includes(from)));
}

export function webhookPermissions(
  operator: string,
  webhooks: WebhookModel,
  crds: readonly CrdModel[],
): PermissionRule[] {
  if (!webhooks.served) return [];
  const { configuration, secret } = webhookNames(operator);
  // By name, only an apply can create.
  const verbs = ['get', 'create', 'patch'];
  const configurations = (['mutating', 'validating'] as const).map((sort): PermissionRule => {
    const used = webhooks.hooks.some(({ role }) => (role === 'validate') === (sort === 'validating'));
    return {
      group: 'admissionregistration.k8s.io',
      resource: `${sort}webhookconfigurations`,
      verbs: used ? verbs : ['get', 'patch'],
      resourceNames: [configuration],
      scope: 'cluster',
      purpose: 'webhooks',
    };
  });
  const bundles = convertedCrds(crds, webhooks).map((crd): PermissionRule => ({
    group: 'apiextensions.k8s.io',
    resource: 'customresourcedefinitions',
    verbs: ['get', 'patch'],
    resourceNames: [crd.name],
    scope: 'cluster',
    purpose: 'certificates',
  }));
  return [
    ...configurations,
    ...bundles,
    { group: '', resource: 'secrets', verbs, resourceNames: [secret], scope: 'own', purpose: 'certificates' },
  ];
}

function recordsOf(type: Injectable): WebhookRecord[] {
  if (typeof type !== 'function') throw new InputError(`webhooks holds ${String(type)}. List classes, not instances.`);
  const onClass = Reflect.getMetadata(WEBHOOKS, type) as WebhookRecord[] | undefined;
  if (onClass?.[0])
    throw new InputError(`${type.name}: @${onClass[0].decorator} belongs on a method that is not static.`);
  const records = Reflect.getMetadata(WEBHOOKS, type.prototype as object) as WebhookRecord[] | undefined;
  if (records) return records;
  throw new InputError(`${type.name} is listed in webhooks, but has no @OnValidate, @OnMutate or @Converts method.`);
}

function converterOf(
  type: Injectable,
  record: WebhookRecord & { decorator: 'Converts' },
  earlier: readonly ConverterModel[],
): ConverterModel {
  const [from, to] = [record.from, record.to].map((version) => {
    kindOf(version);
    if (typeof version !== 'function') throw new InputError('@Converts takes two @CustomResource classes.');
    return resourceModel(version);
  }) as [ResourceModel, ResourceModel];
  if (resourceName(from.kind) !== resourceName(to.kind) || from.kind.version === to.kind.version) {
    throw new InputError(
      `${from.type.name} and ${to.type.name} are not two versions of one kind. Give both the same group and kind.`,
    );
  }
  if (from.external || to.external) throw new InputError('An external kind is converted by its own operator.');
  const twin = earlier.find((other) => other.from === from && other.to === to);
  if (twin) throw new InputError(`${twin.type.name}.${twin.method} already does this conversion. Remove one.`);
  return { type, method: record.method, from, to };
}

function draftOf(type: Injectable, record: WebhookRecord & { decorator: 'OnValidate' | 'OnMutate' }): Draft {
  const role = record.decorator === 'OnValidate' ? 'validate' : 'mutate';
  const kind: Kind = kindOf(record.kind);
  const { operations = WRITES } = record.options;
  const known: readonly Operation[] = role === 'validate' ? [...WRITES, 'DELETE'] : WRITES;
  if (operations.length === 0 || operations.some((operation) => !known.includes(operation))) {
    throw new InputError(`operations must list one or more of ${known.join(', ')}.`);
  }
  const resource = typeof record.kind === 'function' ? resourceModel(record.kind) : undefined;
  if (resource?.served === false) {
    throw new InputError(`${resource.type.name} is not served, so no write would reach it. Use a served version.`);
  }
  const handlers = [{ type, method: record.method, operations }];
  return { role, kind, resource, operations, handlers, scope: scopeOf(record.options) };
}

function scopeOf(options: AdmissionOptions): HookScope {
  const { subresources = [], timeout = '10s', failurePolicy = 'Fail' } = options;
  const timeoutSeconds = milliseconds(timeout) / 1000;
  if (!Number.isInteger(timeoutSeconds) || timeoutSeconds < 1 || timeoutSeconds > 30) {
    throw new InputError(`timeout must be whole seconds from '1s' to '30s', not ${JSON.stringify(timeout)}.`);
  }
  if (!['Fail', 'Ignore'].includes(failurePolicy)) {
    throw new InputError(`failurePolicy must be 'Fail' or 'Ignore', not ${JSON.stringify(failurePolicy)}.`);
  }
  const foreign = subresources.find((name) => FOREIGN_SUBRESOURCES.includes(name));
  if (foreign) throw new InputError(`A write to the subresource ${foreign} does not carry the object. Leave it out.`);
  const [selector, namespaceSelector] = [requirementsOf(options.selector), requirementsOf(options.namespaceSelector)];
  return { selector, namespaceSelector, subresources, timeoutSeconds, failurePolicy };
}

function ownDraft(role: Draft['role'], kind: Kind, resource?: ResourceModel): Draft {
  return { role, kind, resource, operations: WRITES, handlers: [], scope: scopeOf({}) };
}

/** Whether a version has validators in code, which would not run though its kind has a validating webhook. */
function lacksValidator(version: ResourceModel, drafts: readonly Draft[]): boolean {
  const ofKind = drafts.filter(
    ({ role, kind }) => role === 'validate' && resourceName(kind) === resourceName(version.kind),
  );
  return version.hasCodeValidators && ofKind.length > 0 && ofKind.every(({ resource }) => resource !== version);
}

/** Names come from kinds, not methods, so that old and new replicas serve the same paths during an upgrade. */
function merge(drafts: readonly Draft[]): HookModel[] {
  const byName = new Map<string, Draft[][]>();
  for (const draft of drafts) {
    const { plural, version, group } = draft.kind;
    const name = [draft.role, plural, version, group].filter((part) => part && part !== '*').join('.');
    const groups = byName.getOrInsert(name, []);
    const same = groups.find(([first]) => first?.resource === draft.resource && jsonEqual(first?.scope, draft.scope));
    if (same) same.push(draft);
    else groups.push([draft]);
  }
  return [...byName].flatMap(([name, groups]) =>
    groups.map((group, index) => {
      const { scope, ...first } = group[0] as Draft;
      const operations = [...new Set(group.flatMap((draft) => draft.operations))].sort();
      const handlers = group.flatMap((draft) => draft.handlers);
      return { ...first, ...scope, id: index === 0 ? name : `${name}.${index + 1}`, operations, handlers };
    }),
  );
}
