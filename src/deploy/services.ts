import type { AnyObject } from '../../lib/api/kind.js';
import { Service } from '../../lib/api/kinds.js';
import { manifest, operatorLabels, type Identity } from './manifest.js';
import { METRICS_PORT } from './workload.js';

const METRICS_LABEL = { 'kindsmith.dev/service': 'metrics' };

/** A Service for the container port of that name. */
export function service(identity: Identity, name: string, port: number): AnyObject {
  const spec = { selector: operatorLabels(identity.operator), ports: [{ name, port, targetPort: name }] };
  return manifest(Service, identity, { spec });
}

export function metricsService(operator: string, namespace: string | undefined): AnyObject {
  return service({ operator, name: `${operator}-metrics`, namespace, labels: METRICS_LABEL }, 'metrics', METRICS_PORT);
}

export function serviceMonitor(operator: string, namespace: string | undefined): AnyObject {
  const endpoint = {
    port: 'metrics',
    scheme: 'https',
    bearerTokenFile: '/var/run/secrets/kubernetes.io/serviceaccount/token',
    // Each pod makes a certificate of its own when it starts.
    tlsConfig: { insecureSkipVerify: true },
  };
  const selector = { matchLabels: { ...operatorLabels(operator), ...METRICS_LABEL } };
  return manifest(
    { apiVersion: 'monitoring.coreos.com/v1', kind: 'ServiceMonitor' },
    { operator, name: `${operator}-metrics`, namespace },
    { spec: { selector, endpoints: [endpoint] } },
  );
}
