import { resourceName } from '../../lib/api/kind.js';
import { InputError } from '../../lib/input-error.js';
import type { OperatorModel } from '../model/types.js';
import type { HookModel } from '../model/webhook-types.js';
import { convertedCrds } from '../model/webhooks.js';
import { webhookConfigurations } from '../webhooks/configurations.js';
import { CONVERSION_PATH, WEBHOOK_PORT } from '../webhooks/names.js';

/** What must be written before a new pod of the operator can be reached. */
const NEEDED_TO_START = new Set([
  'pods',
  'replicasets.apps',
  'deployments.apps',
  'secrets',
  'serviceaccounts',
  'services',
  'endpoints',
  'endpointslices.discovery.k8s.io',
  'leases.coordination.k8s.io',
]);

/** The webhooks as a ClusterServiceVersion declares them. OLM makes their Service, certificate and configurations. */
export function webhookDefinitions(model: OperatorModel, deploymentName: string): object[] {
  model.webhooks.hooks.forEach(checkExpressible);
  const served = { deploymentName, containerPort: 443, targetPort: WEBHOOK_PORT };
  const admission = webhookConfigurations(model, { namespace: '' }).flatMap(({ kind, webhooks = [] }) =>
    webhooks.map(({ name, clientConfig, namespaceSelector: _selector, matchConditions: _conditions, ...rest }) => ({
      type: kind.replace('WebhookConfiguration', 'AdmissionWebhook'),
      generateName: name,
      ...served,
      webhookPath: clientConfig.service?.path,
      ...rest,
    })),
  );
  const conversion = convertedCrds(model.crds, model.webhooks).map(({ name }) => ({
    type: 'ConversionWebhook',
    generateName: `convert.${name}`,
    ...served,
    webhookPath: CONVERSION_PATH,
    conversionCRDs: [name],
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  }));
  return [...admission, ...conversion];
}

/** OLM chooses a webhook's namespaces by itself. */
function checkExpressible({ kind, handlers: [handler], namespaceSelector, failurePolicy }: HookModel): void {
  const where = handler ? `${handler.type.name}.${handler.method}` : kind.kind;
  if (namespaceSelector.length > 0) {
    throw new InputError(`${where}: OLM has no namespaceSelector for a webhook. Use a selector, or another --format.`);
  }
  if (failurePolicy === 'Fail' && NEEDED_TO_START.has(resourceName(kind))) {
    throw new InputError(
      `${where}: OLM cannot leave the operator's namespace out of a webhook, so this one on ${kind.plural} could keep ` +
        `the operator from starting again. Set failurePolicy: 'Ignore', or use another --format.`,
    );
  }
}
