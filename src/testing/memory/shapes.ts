// How the fields of the built-in kinds merge. A list that is not named here is atomic, and an object granular.
import type { JsonSchema } from '../../schema/json-schema.js';

type Fields = Record<string, JsonSchema>;

const atomic: JsonSchema = { 'x-kubernetes-map-type': 'atomic' };
const set: JsonSchema = { 'x-kubernetes-list-type': 'set' };
const object = (properties: Fields): JsonSchema => ({ properties });
const keyed = (keys: string, items: JsonSchema = {}): JsonSchema => ({
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys.split(' '),
  items,
});
const ports = (key: string): JsonSchema => keyed(`${key} protocol`, object({ protocol: { default: 'TCP' } }));

export const METADATA = object({ finalizers: set, ownerReferences: keyed('uid', atomic) });

const resources = object({ claims: keyed('name') });
const valueFrom = object({ configMapKeyRef: atomic, fieldRef: atomic, resourceFieldRef: atomic, secretKeyRef: atomic });
const containers = keyed(
  'name',
  object({
    env: keyed('name', object({ valueFrom })),
    ports: ports('containerPort'),
    resources,
    volumeDevices: keyed('devicePath'),
    volumeMounts: keyed('mountPath'),
  }),
);
const pod = object({
  affinity: object({ nodeAffinity: object({ requiredDuringSchedulingIgnoredDuringExecution: atomic }) }),
  containers,
  initContainers: containers,
  hostAliases: keyed('ip'),
  imagePullSecrets: keyed('name', atomic),
  nodeSelector: atomic,
  resourceClaims: keyed('name'),
  resources,
  schedulingGates: keyed('name'),
  topologySpreadConstraints: keyed('topologyKey whenUnsatisfiable', object({ labelSelector: atomic })),
  volumes: keyed('name'),
});
const template = object({ metadata: METADATA, spec: pod });
const workload = { spec: object({ selector: atomic, template }) };
const webhooks = keyed(
  'name',
  object({ matchConditions: keyed('name'), namespaceSelector: atomic, objectSelector: atomic }),
);

const SHAPES: Record<string, Fields> = {
  Pod: { spec: pod },
  PodTemplate: { template },
  Deployment: workload,
  StatefulSet: workload,
  DaemonSet: workload,
  ReplicaSet: workload,
  ReplicationController: workload,
  Job: { ...workload, status: {} },
  CronJob: { spec: object({ jobTemplate: object({ metadata: METADATA, ...workload }) }) },
  Service: { spec: object({ ports: ports('port'), selector: atomic }) },
  ServiceAccount: { secrets: keyed('name', atomic) },
  PersistentVolume: { spec: object({ claimRef: atomic }) },
  PersistentVolumeClaim: { spec: object({ dataSource: atomic, selector: atomic }) },
  PodDisruptionBudget: { spec: object({ selector: atomic }) },
  NetworkPolicy: { spec: object({ podSelector: atomic }) },
  RoleBinding: { roleRef: atomic },
  ClusterRoleBinding: { roleRef: atomic },
  MutatingWebhookConfiguration: { webhooks },
  ValidatingWebhookConfiguration: { webhooks },
};

export function builtInShape(kind: string): JsonSchema {
  return object({ metadata: METADATA, status: object({ conditions: keyed('type') }), ...SHAPES[kind] });
}
