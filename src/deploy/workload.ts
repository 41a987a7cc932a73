import type { AnyObject } from '../../lib/api/kind.js';
import { Deployment } from '../../lib/api/kinds.js';
import type { OperatorModel } from '../model/types.js';
import { WEBHOOK_PORT } from '../webhooks/names.js';
import { manifest, operatorLabels } from './manifest.js';

const HEALTH_PORT = 8081;
export const METRICS_PORT = 8443;
/** Where OLM mounts its certificate, and so where we mount cert-manager's. */
export const CERT_DIR = '/tmp/k8s-webhook-server/serving-certs';

/** What people tune. A Helm chart has each as a value. */
export const TUNING = {
  replicas: 2,
  logLevel: 'info',
  resources: { requests: { cpu: '50m', memory: '128Mi' }, limits: { memory: '512Mi' } },
  env: [],
  imagePullSecrets: [],
  podAnnotations: {},
  nodeSelector: {},
  tolerations: [],
  affinity: {},
  priorityClassName: '',
};

export type Tuning = Partial<Record<Exclude<keyof typeof TUNING, 'logLevel'>, unknown>> & { logLevel?: string };

export interface Workload {
  namespace: string | undefined;
  image: string;
  /** Flags of `kindsmith run`. */
  flags: readonly string[];
  /** A Secret to mount at {@link CERT_DIR}. */
  certificateSecret?: string | undefined;
  tuning?: Tuning | undefined;
}

/** The operator's pods, fit for the restricted Pod Security level. */
export function deployment({ name: operator, webhooks }: OperatorModel, workload: Workload): AnyObject {
  const { namespace, image, flags, certificateSecret: secretName, tuning = {} } = workload;
  const { replicas = TUNING.replicas, resources = TUNING.resources, logLevel, env, podAnnotations, ...rest } = tuning;
  const labels = operatorLabels(operator);
  const probe = (path: string, failureThreshold: number): object => ({
    httpGet: { path, port: 'health' },
    periodSeconds: 5,
    timeoutSeconds: 3,
    failureThreshold,
  });
  const container = {
    name: 'operator',
    image,
    args: [
      `--health-address=:${HEALTH_PORT}`,
      `--metrics-address=:${METRICS_PORT}`,
      ...(logLevel ? [`--log-level=${logLevel}`] : []),
      ...(secretName ? [`--webhook-cert-dir=${CERT_DIR}`] : []),
      ...flags,
    ],
    env,
    ports: [
      { name: 'health', containerPort: HEALTH_PORT },
      { name: 'metrics', containerPort: METRICS_PORT },
      ...(webhooks.served ? [{ name: 'webhook', containerPort: WEBHOOK_PORT }] : []),
    ],
    livenessProbe: probe('/healthz', 12),
    readinessProbe: probe('/readyz', 3),
    // The API server goes on calling a pod for a moment after it has been told to stop.
    lifecycle: webhooks.served ? { preStop: { sleep: { seconds: 5 } } } : undefined,
    resources,
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    terminationMessagePolicy: 'FallbackToLogsOnError',
    volumeMounts: secretName && [{ name: 'certificate', mountPath: CERT_DIR, readOnly: true }],
  };
  const pod = {
    serviceAccountName: operator,
    // No runAsUser: the image names one, and OpenShift assigns its own.
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    terminationGracePeriodSeconds: 40,
    containers: [container],
    volumes: secretName && [{ name: 'certificate', secret: { secretName } }],
    topologySpreadConstraints: [
      {
        maxSkew: 1,
        topologyKey: 'kubernetes.io/hostname',
        whenUnsatisfiable: 'ScheduleAnyway',
        labelSelector: { matchLabels: labels },
      },
    ],
    ...rest,
  };
  const template = { metadata: { labels, annotations: podAnnotations }, spec: pod };
  const spec = { replicas, selector: { matchLabels: labels }, template };
  return manifest(Deployment, { operator, name: operator, namespace }, { spec });
}
