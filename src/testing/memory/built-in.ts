// What the API server does to particular built-in kinds as it stores them.
import { withCondition, type Condition } from '../../../lib/api/conditions.js';
import { isObject, setOwn, type JsonObject } from '../../../lib/api/json.js';
import type { AnyObject, Kind } from '../../../lib/api/kind.js';
import type { CustomResourceDefinition, Namespace, Secret } from '../../../lib/api/kinds.js';
import { badRequest } from './refusals.js';

const names = (list: string): Set<string> => new Set(list.split(/\s+/));

const WITH_BOTH = `Pod ReplicationController DaemonSet Deployment ReplicaSet StatefulSet CronJob Job PodDisruptionBudget
  Ingress FlowSchema PriorityLevelConfiguration ValidatingAdmissionPolicy CustomResourceDefinition`;
const WITH_STATUS = names(`${WITH_BOTH} Namespace Node PersistentVolume PersistentVolumeClaim ResourceQuota Service
  HorizontalPodAutoscaler ServiceCIDR VolumeAttachment ResourceClaim CertificateSigningRequest APIService`);
const WITH_GENERATION = names(`${WITH_BOTH} PodTemplate NetworkPolicy IngressClass EndpointSlice PriorityClass
  MutatingWebhookConfiguration ValidatingWebhookConfiguration ValidatingAdmissionPolicyBinding`);
const GUARDED = names('Lease PodDisruptionBudget CustomResourceDefinition');
const PENDING = names('Pod PersistentVolume PersistentVolumeClaim');

const SELECTABLE: Record<string, string[]> = {
  Pod: ['spec.nodeName', 'spec.serviceAccountName', 'status.phase', 'status.podIP'],
  Secret: ['type'],
  Namespace: ['status.phase'],
  Event: ['reason', 'type', 'regarding.kind', 'regarding.name', 'regarding.namespace', 'regarding.uid'],
};

export const hasStatus = ({ kind }: Kind): boolean => WITH_STATUS.has(kind);
export const hasGeneration = ({ kind }: Kind): boolean => WITH_GENERATION.has(kind);
/** Whether an update must name the version that it replaces, as that of a custom kind must. */
export const needsVersion = ({ kind }: Kind): boolean => GUARDED.has(kind);
export const selectableFields = ({ kind }: Kind): string[] => SELECTABLE[kind] ?? [];

/** What decoding into the server's own types does. */
export function decodeBuiltIn(object: AnyObject): void {
  if (object.kind !== 'CustomResourceDefinition') dropNulls(object);
  if (object.kind === 'Namespace') {
    object.metadata.labels = { ...object.metadata.labels, 'kubernetes.io/metadata.name': object.metadata.name };
  }
  if (object.kind === 'CustomResourceDefinition' && isObject(object.spec) && isObject(object.spec.names)) {
    const { spec } = object as unknown as CustomResourceDefinition;
    spec.names.singular ??= spec.names.kind.toLowerCase();
    spec.names.listKind ??= `${spec.names.kind}List`;
    spec.conversion ??= { strategy: 'None' };
  }
  if (object.kind !== 'Secret' && object.kind !== 'ConfigMap') return;
  for (const field of ['data', 'stringData', 'binaryData']) requireStrings(object, field);
  if (object.kind !== 'Secret') return;
  const secret = object as Secret;
  if (Object.values(secret.data ?? {}).some((value) => !/^[A-Za-z\d+/\r\n]*={0,2}\s*$/.test(value))) {
    throw badRequest('Secret in version "v1" cannot be handled as a Secret: illegal base64 data');
  }
  for (const [key, text] of Object.entries(secret.stringData ?? {})) {
    setOwn((secret.data ??= {}), key, Buffer.from(text).toString('base64'));
  }
  delete secret.stringData;
  secret.type ??= 'Opaque';
}

function dropNulls(value: unknown): void {
  if (typeof value !== 'object' || value === null) return;
  for (const key in value) {
    if ((value as JsonObject)[key] === null && !Array.isArray(value)) delete (value as JsonObject)[key];
    else dropNulls((value as JsonObject)[key]);
  }
}

/** Checks a map of strings, and drops it when it is empty. */
export function requireStrings(holder: object, field: string): void {
  const values = Object.values((holder as JsonObject)[field] ?? {});
  if (values.length === 0) delete (holder as JsonObject)[field];
  const wrong: unknown = values.find((value) => typeof value !== 'string');
  if (wrong === undefined) return;
  throw badRequest(`json: cannot unmarshal ${typeof wrong} into Go struct field ${field} of type string`);
}

/** Sets the fields that the server keeps for itself. A CRD is established at once. */
export function completeBuiltIn(object: AnyObject, old: AnyObject | undefined, now: Date): void {
  if (WITH_STATUS.has(object.kind)) object.status ??= PENDING.has(object.kind) ? { phase: 'Pending' } : {};
  if (object.kind === 'Namespace') {
    (object as Namespace).spec = (old as Namespace | undefined)?.spec ?? { finalizers: ['kubernetes'] };
    if (!old) object.status = { phase: 'Active' };
  }
  if (object.kind !== 'CustomResourceDefinition') return;
  const { spec, status } = object as unknown as CustomResourceDefinition;
  const stored = spec.versions.filter(({ storage }) => storage).map(({ name }) => name);
  const conditions = Object.entries({ NamesAccepted: 'NoConflicts', Established: 'InitialNamesAccepted' }).reduce(
    (all, [type, reason]) => withCondition(all, { type, status: 'True', reason, message: '' }, now),
    status?.conditions as Condition[] | undefined,
  );
  const storedVersions = [...new Set([...(status?.storedVersions ?? []), ...stored])];
  object.status = { acceptedNames: spec.names, conditions, storedVersions };
}
