import { findCondition } from '../../lib/api/conditions.js';
import type { KubeObject } from '../../lib/api/kind.js';

/** The fields that the rules below read, from whichever kind has them. */
interface Workload extends KubeObject {
  spec?: { replicas?: number; updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } } };
  status?: {
    phase?: string;
    observedGeneration?: number;
    replicas?: number;
    readyReplicas?: number;
    updatedReplicas?: number;
    desiredNumberScheduled?: number;
    updatedNumberScheduled?: number;
    numberReady?: number;
  };
}

const RULES: Record<string, (object: Workload) => boolean> = {
  'apps/v1 Deployment': ({ spec, status = {}, metadata }) => {
    const wanted = spec?.replicas ?? 1;
    const { replicas = 0, readyReplicas = 0, updatedReplicas = 0 } = status;
    // Pods of the old template may be the ready ones, so none of those may be left.
    return isObserved({ metadata, status }) && readyReplicas >= wanted && updatedReplicas >= Math.max(wanted, replicas);
  },
  'apps/v1 StatefulSet': ({ spec, status = {}, metadata }) => {
    const wanted = spec?.replicas ?? 1;
    const held =
      spec?.updateStrategy?.type === 'OnDelete' ? wanted : (spec?.updateStrategy?.rollingUpdate?.partition ?? 0);
    const { readyReplicas = 0, updatedReplicas = 0 } = status;
    return isObserved({ metadata, status }) && readyReplicas >= wanted && updatedReplicas >= wanted - held;
  },
  'apps/v1 DaemonSet': ({ spec, status = {}, metadata }) => {
    const { desiredNumberScheduled: wanted = 0, numberReady = 0, updatedNumberScheduled = 0 } = status;
    const updated = spec?.updateStrategy?.type === 'OnDelete' || updatedNumberScheduled >= wanted;
    return isObserved({ metadata, status }) && numberReady >= wanted && updated;
  },
  'batch/v1 Job': (job) => findCondition(job, 'Complete')?.status === 'True',
  'v1 Pod': (pod) => pod.status?.phase === 'Succeeded' || findCondition(pod, 'Ready')?.status === 'True',
  'v1 PersistentVolumeClaim': ({ status }) => status?.phase === 'Bound',
  'apiextensions.k8s.io/v1 CustomResourceDefinition': (crd) => findCondition(crd, 'Established')?.status === 'True',
};

/**
 * Whether a child is ready: by the rule for its kind, or else by its `Ready` condition. Without either it is ready once
 * it exists, unless it is of a kind that is known to report that condition.
 */
export function isReady(object: KubeObject, reportsReady = false): boolean {
  const rule = RULES[`${object.apiVersion} ${object.kind}`];
  if (rule) return rule(object);
  const ready = findCondition(object, 'Ready');
  if (!ready) return !reportsReady;
  const observed = ready.observedGeneration ?? (object as Workload).status?.observedGeneration ?? Infinity;
  return ready.status === 'True' && observed >= (object.metadata.generation ?? 0);
}

function isObserved({ metadata, status }: Pick<Workload, 'metadata' | 'status'>): boolean {
  return (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0);
}
