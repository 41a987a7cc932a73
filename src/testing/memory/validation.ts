import { jsonEqual, stringifyJson } from '../../../lib/api/json.js';
import type { AnyObject, Kind } from '../../../lib/api/kind.js';
import type { CustomResourceDefinition, Deployment } from '../../../lib/api/kinds.js';
import { LABEL_KEY, LABEL_VALUE, matchesSelector, requirementsOf } from '../../../lib/api/selector.js';
import type { JsonSchema, Violation } from '../../schema/json-schema.js';
import { validate } from '../../schema/validate.js';
import { valueAt } from '../field-path.js';
import type { Served } from './catalog.js';
import { invalid, Unsupported } from './refusals.js';

/** Refuses, with a 422, an object that the API server would not store. */
export async function checkObject(served: Served, object: AnyObject, old: AnyObject | undefined): Promise<void> {
  const { kind, schema } = served;
  const violations = [
    ...checkMetadata(kind, object, old),
    ...(schema ? await checkSchema(schema, object, old) : checkBuiltIn(object, old)),
  ];
  if (violations.length > 0) throw invalid(kind, object.metadata.name, violations);
}

const withRules = new WeakMap<JsonSchema, boolean>();

async function checkSchema(schema: JsonSchema, object: AnyObject, old: AnyObject | undefined): Promise<Violation[]> {
  const violations = validate(schema, object, old);
  if (!withRules.has(schema)) withRules.set(schema, stringifyJson(schema).includes('"x-kubernetes-validations"'));
  if (violations.length > 0 || !withRules.get(schema)) return violations;
  const { evaluateRules } = await import('../../schema/rules.js');
  const result = evaluateRules(schema, object, old);
  if (result.skipped.length > 0) throw new Unsupported(`a CEL rule of ${object.kind} (${result.skipped.join('; ')})`);
  return result.violations;
}

const wrong = (field: string, value: unknown, why: string): Violation => ({
  field,
  message: `Invalid value: ${stringifyJson(value) ?? 'null'}: ${why}`,
});
const missing = (field: string): Violation => ({ field, message: 'Required value', reason: 'FieldValueRequired' });
const forbidden = (field: string, why: string): Violation => ({
  field,
  message: `Forbidden: ${why}`,
  reason: 'FieldValueForbidden',
});

function nameRule({ group, kind }: Kind): [RegExp, string] {
  if (group === 'rbac.authorization.k8s.io') return [/^[^/%]+$/, 'path segment'];
  if (group === '' && kind === 'Service') return [/^[a-z](?:[-a-z\d]{0,61}[a-z\d])?$/, 'DNS-1035 label'];
  if (group === '' && kind === 'Namespace') return [/^[a-z\d](?:[-a-z\d]{0,61}[a-z\d])?$/, 'RFC 1123 label'];
  return [/^(?!.{254}|.*(?:\.[-.]|-\.))[a-z\d](?:[-a-z\d.]*[a-z\d])?$/, 'lowercase RFC 1123 subdomain'];
}

function* checkMetadata(kind: Kind, { metadata }: AnyObject, old: AnyObject | undefined): Generator<Violation> {
  const [pattern, rule] = nameRule(kind);
  if (!metadata.name) yield missing('metadata.name');
  else if (!pattern.test(metadata.name)) yield wrong('metadata.name', metadata.name, `must be a valid ${rule}`);
  for (const [key, value] of Object.entries(metadata.labels ?? {})) {
    if (!LABEL_KEY.test(key)) yield wrong('metadata.labels', key, 'must be a valid label key');
    if (!LABEL_VALUE.test(value))
      yield wrong('metadata.labels', value, 'must be a valid label of at most 63 characters');
  }
  for (const key of Object.keys(metadata.annotations ?? {})) {
    if (!LABEL_KEY.test(key.toLowerCase())) yield wrong('metadata.annotations', key, 'must be a valid annotation key');
  }
  const owners = metadata.ownerReferences ?? [];
  if (owners.some(({ uid }) => !uid)) yield wrong('metadata.ownerReferences.uid', '', 'must not be empty');
  if (owners.filter(({ controller }) => controller).length > 1) {
    yield wrong('metadata.ownerReferences', owners, 'Only one reference can have Controller set to true');
  }
  if (!old) return;
  if (metadata.uid !== old.metadata.uid) yield wrong('metadata.uid', metadata.uid, 'field is immutable');
  if (old.metadata.deletionTimestamp && metadata.finalizers?.some((name) => !old.metadata.finalizers?.includes(name))) {
    yield forbidden('metadata.finalizers', 'no new finalizers can be added if the object is being deleted');
  }
}

const IMMUTABLE: Record<string, string[]> = {
  Deployment: ['spec.selector'],
  DaemonSet: ['spec.selector'],
  ReplicaSet: ['spec.selector'],
  Job: ['spec.template', 'spec.completionMode'],
  Secret: ['type'],
  RoleBinding: ['roleRef'],
  ClusterRoleBinding: ['roleRef'],
  StorageClass: ['provisioner', 'parameters'],
  CustomResourceDefinition: ['spec.scope', 'spec.names.kind'],
};

/** Fields whose change is refused as a change of the whole `spec`, with the server's reason. */
const FROZEN_SPEC: Record<string, [string[], string]> = {
  StatefulSet: [
    ['selector', 'serviceName', 'volumeClaimTemplates', 'podManagementPolicy'],
    "updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', 'updateStrategy', " +
      "'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden",
  ],
  PersistentVolumeClaim: [
    ['accessModes', 'storageClassName', 'selector', 'volumeMode'],
    'spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims',
  ],
};

function* checkBuiltIn(object: AnyObject, old: AnyObject | undefined): Generator<Violation> {
  if (object.apiVersion === 'apps/v1' && object.kind !== 'ControllerRevision') yield* checkWorkload(object);
  if (object.kind === 'CustomResourceDefinition') yield* checkCrd(object as unknown as CustomResourceDefinition);
  if (!old) return;
  const changed = (path: string): boolean => !jsonEqual(valueAt(object, path), valueAt(old, path));
  for (const path of IMMUTABLE[object.kind] ?? []) {
    if (changed(path)) yield wrong(path, valueAt(object, path), 'field is immutable');
  }
  const [frozen = [], why = ''] = FROZEN_SPEC[object.kind] ?? [];
  if (frozen.some((field) => changed(`spec.${field}`))) yield forbidden('spec', why);
  for (const field of old.immutable === true ? ['immutable', 'data', 'binaryData'] : []) {
    if (changed(field)) yield forbidden(field, 'field is immutable when `immutable` is set');
  }
  const address = valueAt(object, 'spec.clusterIP');
  if (object.kind === 'Service' && address && changed('spec.clusterIP')) {
    yield wrong('spec.clusterIPs[0]', [address], 'may not change once set');
  }
}

function* checkWorkload(object: AnyObject): Generator<Violation> {
  const { selector, template, replicas = 0 } = (object as Deployment).spec ?? {};
  if (replicas < 0) yield wrong('spec.replicas', replicas, 'must be greater than or equal to 0');
  const labels = template?.metadata?.labels;
  if (!selector) yield missing('spec.selector');
  else if (!matchesSelector(requirementsOf(selector), labels)) {
    yield wrong('spec.template.metadata.labels', labels, '`selector` does not match template `labels`');
  }
  const containers = template?.spec?.containers ?? [];
  if (containers.length === 0) yield missing('spec.template.spec.containers');
  for (const [index, container] of containers.entries()) {
    for (const field of ['name', 'image'] as const) {
      if (!container[field]) yield missing(`spec.template.spec.containers[${index}].${field}`);
    }
  }
}

function* checkCrd({ metadata, spec, status }: CustomResourceDefinition): Generator<Violation> {
  if (metadata.name !== `${spec.names.plural}.${spec.group}`) {
    yield wrong('metadata.name', metadata.name, 'must be spec.names.plural+"."+spec.group');
  }
  for (const [index, { schema }] of spec.versions.entries()) {
    if (!schema?.openAPIV3Schema) yield missing(`spec.versions[${index}].schema.openAPIV3Schema`);
  }
  for (const [index, stored] of status?.storedVersions?.entries() ?? []) {
    if (spec.versions.some(({ name }) => name === stored)) continue;
    yield wrong(`status.storedVersions[${index}]`, stored, 'must appear in spec.versions');
  }
}
