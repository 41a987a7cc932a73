import type { AnyObject, KubeObject } from '../../lib/api/kind.js';

interface Workload extends KubeObject {
  spec?: { replicas?: number; completions?: number; type?: string; accessModes?: string[] };
}

type Status = Record<string, unknown>;

/**
 * The status that a healthy cluster would give to a workload, or undefined for a kind that waits for nothing. The same
 * object always gives the same status, so writing it twice changes nothing.
 */
export function readyStatusOf(object: KubeObject | AnyObject): Status | undefined {
  const { apiVersion, kind, metadata, spec } = object as Workload;
  const { generation: observedGeneration, creationTimestamp: time } = metadata;
  const conditions = (...types: string[]): Status[] =>
    types.map((type) => ({ type, status: 'True', lastTransitionTime: time }));
  const replicas = spec?.replicas ?? 1;
  const replicated = { observedGeneration, replicas, readyReplicas: replicas, availableReplicas: replicas };

  switch (`${apiVersion} ${kind}`) {
    case 'apps/v1 Deployment':
      return { ...replicated, updatedReplicas: replicas, conditions: conditions('Available', 'Progressing') };
    case 'apps/v1 ReplicaSet':
    case 'v1 ReplicationController':
      return replicated;
    case 'apps/v1 StatefulSet': {
      const revision = `${metadata.name}-${observedGeneration}`;
      const current = { currentReplicas: replicas, currentRevision: revision };
      return { ...replicated, ...current, updatedReplicas: replicas, updateRevision: revision };
    }
    case 'apps/v1 DaemonSet': {
      const scheduled = { desiredNumberScheduled: 1, currentNumberScheduled: 1, updatedNumberScheduled: 1 };
      return { observedGeneration, ...scheduled, numberMisscheduled: 0, numberReady: 1, numberAvailable: 1 };
    }
    case 'batch/v1 Job': {
      const finished = conditions('SuccessCriteriaMet', 'Complete');
      return { startTime: time, completionTime: time, succeeded: spec?.completions ?? 1, conditions: finished };
    }
    case 'v1 Pod':
      return { phase: 'Running', conditions: conditions('PodScheduled', 'Initialized', 'ContainersReady', 'Ready') };
    case 'v1 PersistentVolumeClaim':
      return { phase: 'Bound', accessModes: spec?.accessModes };
    case 'v1 Service':
      return spec?.type === 'LoadBalancer' ? { loadBalancer: { ingress: [{ hostname: 'localhost' }] } } : undefined;
    default:
      return undefined;
  }
}
