import type { KubeObject } from '../../lib/api/kind.js';
import { generateCrd } from '../crd/generate.js';
import type { OperatorModel, PermissionRule } from '../model/types.js';
import { webhookConfigurations } from '../webhooks/configurations.js';
import { withConversion } from '../webhooks/conversion-config.js';
import { webhookNames } from '../webhooks/names.js';
import { certificateName, certificates, withInjectedCa } from './cert-manager.js';
import { operatorLabels } from './manifest.js';
import { operatorRoles, serviceAccount, userRoles, type Reach } from './rbac.js';
import { metricsService, service, serviceMonitor } from './services.js';
import { deployment, type Tuning } from './workload.js';

/** The choices that shape an operator's manifests. */
export interface Installation extends Reach {
  image: string;
  /** Whether cert-manager, and not the operator, makes the webhooks' certificate. */
  certManager: boolean;
  serviceMonitor: boolean;
  /** False leaves the operator no right to write its CRDs. */
  publishCrds: boolean;
  tuning?: Tuning;
}

export type Part = 'namespace' | 'crds' | 'rbac' | 'user-roles' | 'deployment' | 'metrics' | 'webhooks';

/** Everything to install, in an order in which it can be applied. */
export function partsOf(model: OperatorModel, installation: Installation): Record<Part, KubeObject[]> {
  const { name } = model;
  const { namespace, watchNamespaces, image, tuning, publishCrds } = installation;
  const certManager = installation.certManager && model.webhooks.served;
  const flags = [...(publishCrds ? [] : ['--no-publish-crds']), ...watchNamespaces.map((one) => `--namespace=${one}`)];
  const certificateSecret = certManager ? certificateName(name) : undefined;
  const permissions = neededPermissions(model, { publishCrds, mountsCertificate: certManager });
  // The cluster's own namespaces must not be deleted with the manifests.
  const ownsNamespace = !/^(default$|kube-)/.test(namespace);
  return {
    namespace: ownsNamespace ? [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }] : [],
    crds: model.crds.map((one) => {
      const crd = withConversion(generateCrd(one), model, { namespace });
      return certManager && crd.spec.conversion?.webhook ? withInjectedCa(crd, name, namespace) : crd;
    }),
    rbac: [serviceAccount(name, namespace), ...operatorRoles(name, permissions, installation)],
    'user-roles': userRoles(model),
    deployment: [deployment(model, { namespace, image, flags, certificateSecret, tuning })],
    metrics: [
      metricsService(name, namespace),
      ...(installation.serviceMonitor ? [serviceMonitor(name, namespace)] : []),
    ],
    webhooks: model.webhooks.served ? webhookObjects(model, installation) : [],
  };
}

/** Whoever mounts a certificate also keeps the webhook configurations, so the operator needs no right to either. */
export function neededPermissions(
  { permissions }: OperatorModel,
  { publishCrds, mountsCertificate }: { publishCrds: boolean; mountsCertificate: boolean },
): PermissionRule[] {
  return permissions.filter(({ purpose }) => {
    if (purpose === 'webhooks' || purpose === 'certificates') return !mountsCertificate;
    return purpose !== 'publish-crds' || publishCrds;
  });
}

function webhookObjects(model: OperatorModel, { namespace, watchNamespaces, certManager }: Installation): KubeObject[] {
  const { name: operator } = model;
  const configurations = webhookConfigurations(model, { namespace, watchNamespaces }).map((one) => {
    const labels = { ...operatorLabels(operator), ...one.metadata.labels };
    const labelled = { ...one, metadata: { ...one.metadata, labels } };
    return certManager ? withInjectedCa(labelled, operator, namespace) : labelled;
  });
  return [
    service({ operator, name: webhookNames(operator).service, namespace }, 'webhook', 443),
    ...(certManager ? certificates(operator, namespace) : []),
    ...configurations,
  ];
}
