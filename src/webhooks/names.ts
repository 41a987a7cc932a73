import type { Wire } from '../../lib/api/wire.js';
import type { AdmissionregistrationV1WebhookClientConfig } from '@kubernetes/client-node';

/** The container's port. The Service has it as 443. */
export const WEBHOOK_PORT = 9443;
export const CONVERSION_PATH = '/convert';

export type ClientConfig = Wire<AdmissionregistrationV1WebhookClientConfig>;

/** How the API server reaches the operator: through its Service in `namespace`, or else at `url`. */
export interface WebhookAddress {
  /** The operator's own. */
  namespace: string;
  url?: string | undefined;
  /** PEM, in base64. */
  caBundle?: string | undefined;
}

/** What an operator's webhooks are called in a cluster. */
export function webhookNames(operator: string): { service: string; secret: string; configuration: string } {
  return { service: `${operator}-webhook`, secret: `${operator}-webhook-tls`, configuration: operator };
}

export function clientConfig(
  operator: string,
  { namespace, url, caBundle }: WebhookAddress,
  path: string,
): ClientConfig {
  const service = { namespace, name: webhookNames(operator).service, path, port: 443 };
  return { ...(url ? { url: url + path } : { service }), ...(caBundle && { caBundle }) };
}
export const STASH_PREFIX = 'conversion.kindsmith.dev/';

/** The annotation in which other versions carry what only `version` can hold. */
export function stashKey(version: string): string {
  return STASH_PREFIX + version;
}
