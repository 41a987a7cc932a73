// Every stable built-in kind. Each name is both the kind and the type of its wire JSON.
import type * as k8s from '@kubernetes/client-node';
import { defineKind, type BuiltIn } from './kind.js';

export type * from './parts.js';

export type ConfigMap = BuiltIn<k8s.V1ConfigMap>;
export const ConfigMap = defineKind<ConfigMap>('v1', 'ConfigMap', 'configmaps');
export type Endpoints = BuiltIn<k8s.V1Endpoints>;
export const Endpoints = defineKind<Endpoints>('v1', 'Endpoints', 'endpoints');
export type Event = BuiltIn<k8s.CoreV1Event>;
export const Event = defineKind<Event>('v1', 'Event', 'events');
export type LimitRange = BuiltIn<k8s.V1LimitRange>;
export const LimitRange = defineKind<LimitRange>('v1', 'LimitRange', 'limitranges');
export type Namespace = BuiltIn<k8s.V1Namespace>;
export const Namespace = defineKind<Namespace>('v1', 'Namespace', 'namespaces', 'Cluster');
export type Node = BuiltIn<k8s.V1Node>;
export const Node = defineKind<Node>('v1', 'Node', 'nodes', 'Cluster');
export type PersistentVolume = BuiltIn<k8s.V1PersistentVolume>;
export const PersistentVolume = defineKind<PersistentVolume>('v1', 'PersistentVolume', 'persistentvolumes', 'Cluster');
export type PersistentVolumeClaim = BuiltIn<k8s.V1PersistentVolumeClaim>;
export const PersistentVolumeClaim = defineKind<PersistentVolumeClaim>(
  'v1',
  'PersistentVolumeClaim',
  'persistentvolumeclaims',
);
export type Pod = BuiltIn<k8s.V1Pod>;
export const Pod = defineKind<Pod>('v1', 'Pod', 'pods');
export type PodTemplate = BuiltIn<k8s.V1PodTemplate>;
export const PodTemplate = defineKind<PodTemplate>('v1', 'PodTemplate', 'podtemplates');
export type ReplicationController = BuiltIn<k8s.V1ReplicationController>;
export const ReplicationController = defineKind<ReplicationController>(
  'v1',
  'ReplicationController',
  'replicationcontrollers',
);
export type ResourceQuota = BuiltIn<k8s.V1ResourceQuota>;
export const ResourceQuota = defineKind<ResourceQuota>('v1', 'ResourceQuota', 'resourcequotas');
export type Secret = BuiltIn<k8s.V1Secret>;
export const Secret = defineKind<Secret>('v1', 'Secret', 'secrets');
export type Service = BuiltIn<k8s.V1Service>;
export const Service = defineKind<Service>('v1', 'Service', 'services');
export type ServiceAccount = BuiltIn<k8s.V1ServiceAccount>;
export const ServiceAccount = defineKind<ServiceAccount>('v1', 'ServiceAccount', 'serviceaccounts');

export type ControllerRevision = BuiltIn<k8s.V1ControllerRevision>;
export const ControllerRevision = defineKind<ControllerRevision>(
  'apps/v1',
  'ControllerRevision',
  'controllerrevisions',
);
export type DaemonSet = BuiltIn<k8s.V1DaemonSet>;
export const DaemonSet = defineKind<DaemonSet>('apps/v1', 'DaemonSet', 'daemonsets');
export type Deployment = BuiltIn<k8s.V1Deployment>;
export const Deployment = defineKind<Deployment>('apps/v1', 'Deployment', 'deployments');
export type ReplicaSet = BuiltIn<k8s.V1ReplicaSet>;
export const ReplicaSet = defineKind<ReplicaSet>('apps/v1', 'ReplicaSet', 'replicasets');
export type StatefulSet = BuiltIn<k8s.V1StatefulSet>;
export const StatefulSet = defineKind<StatefulSet>('apps/v1', 'StatefulSet', 'statefulsets');

export type CronJob = BuiltIn<k8s.V1CronJob>;
export const CronJob = defineKind<CronJob>('batch/v1', 'CronJob', 'cronjobs');
export type Job = BuiltIn<k8s.V1Job>;
export const Job = defineKind<Job>('batch/v1', 'Job', 'jobs');

export type HorizontalPodAutoscaler = BuiltIn<k8s.V2HorizontalPodAutoscaler>;
export const HorizontalPodAutoscaler = defineKind<HorizontalPodAutoscaler>(
  'autoscaling/v2',
  'HorizontalPodAutoscaler',
  'horizontalpodautoscalers',
);

export type PodDisruptionBudget = BuiltIn<k8s.V1PodDisruptionBudget>;
export const PodDisruptionBudget = defineKind<PodDisruptionBudget>(
  'policy/v1',
  'PodDisruptionBudget',
  'poddisruptionbudgets',
);

export type Ingress = BuiltIn<k8s.V1Ingress>;
export const Ingress = defineKind<Ingress>('networking.k8s.io/v1', 'Ingress', 'ingresses');
export type IngressClass = BuiltIn<k8s.V1IngressClass>;
export const IngressClass = defineKind<IngressClass>(
  'networking.k8s.io/v1',
  'IngressClass',
  'ingressclasses',
  'Cluster',
);
export type IPAddress = BuiltIn<k8s.V1IPAddress>;
export const IPAddress = defineKind<IPAddress>('networking.k8s.io/v1', 'IPAddress', 'ipaddresses', 'Cluster');
export type NetworkPolicy = BuiltIn<k8s.V1NetworkPolicy>;
export const NetworkPolicy = defineKind<NetworkPolicy>('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies');
export type ServiceCIDR = BuiltIn<k8s.V1ServiceCIDR>;
export const ServiceCIDR = defineKind<ServiceCIDR>('networking.k8s.io/v1', 'ServiceCIDR', 'servicecidrs', 'Cluster');

export type EndpointSlice = BuiltIn<k8s.V1EndpointSlice>;
export const EndpointSlice = defineKind<EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice', 'endpointslices');

export type ClusterRole = BuiltIn<k8s.V1ClusterRole>;
export const ClusterRole = defineKind<ClusterRole>(
  'rbac.authorization.k8s.io/v1',
  'ClusterRole',
  'clusterroles',
  'Cluster',
);
export type ClusterRoleBinding = BuiltIn<k8s.V1ClusterRoleBinding>;
export const ClusterRoleBinding = defineKind<ClusterRoleBinding>(
  'rbac.authorization.k8s.io/v1',
  'ClusterRoleBinding',
  'clusterrolebindings',
  'Cluster',
);
export type Role = BuiltIn<k8s.V1Role>;
export const Role = defineKind<Role>('rbac.authorization.k8s.io/v1', 'Role', 'roles');
export type RoleBinding = BuiltIn<k8s.V1RoleBinding>;
export const RoleBinding = defineKind<RoleBinding>('rbac.authorization.k8s.io/v1', 'RoleBinding', 'rolebindings');

export type CSIDriver = BuiltIn<k8s.V1CSIDriver>;
export const CSIDriver = defineKind<CSIDriver>('storage.k8s.io/v1', 'CSIDriver', 'csidrivers', 'Cluster');
export type CSINode = BuiltIn<k8s.V1CSINode>;
export const CSINode = defineKind<CSINode>('storage.k8s.io/v1', 'CSINode', 'csinodes', 'Cluster');
export type CSIStorageCapacity = BuiltIn<k8s.V1CSIStorageCapacity>;
export const CSIStorageCapacity = defineKind<CSIStorageCapacity>(
  'storage.k8s.io/v1',
  'CSIStorageCapacity',
  'csistoragecapacities',
);
export type StorageClass = BuiltIn<k8s.V1StorageClass>;
export const StorageClass = defineKind<StorageClass>('storage.k8s.io/v1', 'StorageClass', 'storageclasses', 'Cluster');
export type VolumeAttachment = BuiltIn<k8s.V1VolumeAttachment>;
export const VolumeAttachment = defineKind<VolumeAttachment>(
  'storage.k8s.io/v1',
  'VolumeAttachment',
  'volumeattachments',
  'Cluster',
);
export type VolumeAttributesClass = BuiltIn<k8s.V1VolumeAttributesClass>;
export const VolumeAttributesClass = defineKind<VolumeAttributesClass>(
  'storage.k8s.io/v1',
  'VolumeAttributesClass',
  'volumeattributesclasses',
  'Cluster',
);

export type DeviceClass = BuiltIn<k8s.V1DeviceClass>;
export const DeviceClass = defineKind<DeviceClass>('resource.k8s.io/v1', 'DeviceClass', 'deviceclasses', 'Cluster');
export type ResourceClaim = BuiltIn<k8s.ResourceV1ResourceClaim>;
export const ResourceClaim = defineKind<ResourceClaim>('resource.k8s.io/v1', 'ResourceClaim', 'resourceclaims');
export type ResourceClaimTemplate = BuiltIn<k8s.V1ResourceClaimTemplate>;
export const ResourceClaimTemplate = defineKind<ResourceClaimTemplate>(
  'resource.k8s.io/v1',
  'ResourceClaimTemplate',
  'resourceclaimtemplates',
);
export type ResourceSlice = BuiltIn<k8s.V1ResourceSlice>;
export const ResourceSlice = defineKind<ResourceSlice>(
  'resource.k8s.io/v1',
  'ResourceSlice',
  'resourceslices',
  'Cluster',
);

export type Lease = BuiltIn<k8s.V1Lease>;
export const Lease = defineKind<Lease>('coordination.k8s.io/v1', 'Lease', 'leases');

export type EventsV1Event = BuiltIn<k8s.EventsV1Event>;
export const EventsV1Event = defineKind<EventsV1Event>('events.k8s.io/v1', 'Event', 'events');

export type PriorityClass = BuiltIn<k8s.V1PriorityClass>;
export const PriorityClass = defineKind<PriorityClass>(
  'scheduling.k8s.io/v1',
  'PriorityClass',
  'priorityclasses',
  'Cluster',
);

export type RuntimeClass = BuiltIn<k8s.V1RuntimeClass>;
export const RuntimeClass = defineKind<RuntimeClass>('node.k8s.io/v1', 'RuntimeClass', 'runtimeclasses', 'Cluster');

export type CertificateSigningRequest = BuiltIn<k8s.V1CertificateSigningRequest>;
export const CertificateSigningRequest = defineKind<CertificateSigningRequest>(
  'certificates.k8s.io/v1',
  'CertificateSigningRequest',
  'certificatesigningrequests',
  'Cluster',
);

export type FlowSchema = BuiltIn<k8s.V1FlowSchema>;
export const FlowSchema = defineKind<FlowSchema>(
  'flowcontrol.apiserver.k8s.io/v1',
  'FlowSchema',
  'flowschemas',
  'Cluster',
);
export type PriorityLevelConfiguration = BuiltIn<k8s.V1PriorityLevelConfiguration>;
export const PriorityLevelConfiguration = defineKind<PriorityLevelConfiguration>(
  'flowcontrol.apiserver.k8s.io/v1',
  'PriorityLevelConfiguration',
  'prioritylevelconfigurations',
  'Cluster',
);

export type MutatingWebhookConfiguration = BuiltIn<k8s.V1MutatingWebhookConfiguration>;
export const MutatingWebhookConfiguration = defineKind<MutatingWebhookConfiguration>(
  'admissionregistration.k8s.io/v1',
  'MutatingWebhookConfiguration',
  'mutatingwebhookconfigurations',
  'Cluster',
);
export type ValidatingAdmissionPolicy = BuiltIn<k8s.V1ValidatingAdmissionPolicy>;
export const ValidatingAdmissionPolicy = defineKind<ValidatingAdmissionPolicy>(
  'admissionregistration.k8s.io/v1',
  'ValidatingAdmissionPolicy',
  'validatingadmissionpolicies',
  'Cluster',
);
export type ValidatingAdmissionPolicyBinding = BuiltIn<k8s.V1ValidatingAdmissionPolicyBinding>;
export const ValidatingAdmissionPolicyBinding = defineKind<ValidatingAdmissionPolicyBinding>(
  'admissionregistration.k8s.io/v1',
  'ValidatingAdmissionPolicyBinding',
  'validatingadmissionpolicybindings',
  'Cluster',
);
export type ValidatingWebhookConfiguration = BuiltIn<k8s.V1ValidatingWebhookConfiguration>;
export const ValidatingWebhookConfiguration = defineKind<ValidatingWebhookConfiguration>(
  'admissionregistration.k8s.io/v1',
  'ValidatingWebhookConfiguration',
  'validatingwebhookconfigurations',
  'Cluster',
);

export type CustomResourceDefinition = BuiltIn<k8s.V1CustomResourceDefinition>;
export const CustomResourceDefinition = defineKind<CustomResourceDefinition>(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  'customresourcedefinitions',
  'Cluster',
);

export type APIService = BuiltIn<k8s.V1APIService>;
export const APIService = defineKind<APIService>('apiregistration.k8s.io/v1', 'APIService', 'apiservices', 'Cluster');

export type SelfSubjectReview = BuiltIn<k8s.V1SelfSubjectReview>;
export const SelfSubjectReview = defineKind<SelfSubjectReview>(
  'authentication.k8s.io/v1',
  'SelfSubjectReview',
  'selfsubjectreviews',
  'Cluster',
);
export type TokenReview = BuiltIn<k8s.V1TokenReview>;
export const TokenReview = defineKind<TokenReview>(
  'authentication.k8s.io/v1',
  'TokenReview',
  'tokenreviews',
  'Cluster',
);

export type LocalSubjectAccessReview = BuiltIn<k8s.V1LocalSubjectAccessReview>;
export const LocalSubjectAccessReview = defineKind<LocalSubjectAccessReview>(
  'authorization.k8s.io/v1',
  'LocalSubjectAccessReview',
  'localsubjectaccessreviews',
);
export type SelfSubjectAccessReview = BuiltIn<k8s.V1SelfSubjectAccessReview>;
export const SelfSubjectAccessReview = defineKind<SelfSubjectAccessReview>(
  'authorization.k8s.io/v1',
  'SelfSubjectAccessReview',
  'selfsubjectaccessreviews',
  'Cluster',
);
export type SelfSubjectRulesReview = BuiltIn<k8s.V1SelfSubjectRulesReview>;
export const SelfSubjectRulesReview = defineKind<SelfSubjectRulesReview>(
  'authorization.k8s.io/v1',
  'SelfSubjectRulesReview',
  'selfsubjectrulesreviews',
  'Cluster',
);
export type SubjectAccessReview = BuiltIn<k8s.V1SubjectAccessReview>;
export const SubjectAccessReview = defineKind<SubjectAccessReview>(
  'authorization.k8s.io/v1',
  'SubjectAccessReview',
  'subjectaccessreviews',
  'Cluster',
);
