// The children and the status of a WebApp, for the two JavaScript peers.
export const MANAGED = { 'app.kubernetes.io/managed-by': 'webapp' };

export function childrenOf({ apiVersion, kind, metadata: { name, namespace, uid }, spec }) {
  const ownerReferences = [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }];
  const metadata = { name, namespace, labels: MANAGED, ownerReferences };
  const labels = { app: name };
  const containers = [{ name: 'app', image: spec.image, envFrom: [{ configMapRef: { name } }] }];
  const template = { metadata: { labels }, spec: { containers } };
  return {
    ConfigMap: { metadata, data: { message: spec.message } },
    Deployment: { metadata, spec: { replicas: spec.replicas, selector: { matchLabels: labels }, template } },
    Service: { metadata, spec: { clusterIP: 'None', selector: labels, ports: [{ port: 80, targetPort: 8080 }] } },
  };
}

export function statusOf({ metadata, spec, status: old }, readyReplicas) {
  const [status, reason] = readyReplicas >= spec.replicas ? ['True', 'Available'] : ['False', 'Progressing'];
  const same = old?.conditions.find((condition) => condition.status === status);
  const lastTransitionTime = same?.lastTransitionTime ?? new Date().toISOString();
  const conditions = [{ type: 'Ready', status, reason, message: '', lastTransitionTime }];
  return { observedGeneration: metadata.generation, readyReplicas, conditions };
}
