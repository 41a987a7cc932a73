import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import type { OperatorModel } from '../model/types.js';
import { convertedCrds } from '../model/webhooks.js';
import { clientConfig, CONVERSION_PATH, type WebhookAddress } from './names.js';

/** The CRD with its conversion webhook, if its kind has converters. */
export function withConversion(
  crd: CustomResourceDefinition,
  model: OperatorModel,
  address: WebhookAddress = { namespace: `${model.name}-system` },
): CustomResourceDefinition {
  if (!convertedCrds(model.crds, model.webhooks).some(({ name }) => name === crd.metadata.name)) return crd;
  const webhook = {
    clientConfig: clientConfig(model.name, address, CONVERSION_PATH),
    conversionReviewVersions: ['v1'],
  };
  return { ...crd, spec: { ...crd.spec, conversion: { strategy: 'Webhook', webhook } } };
}
