import { isIP } from 'node:net';
import type { Address } from '../../lib/http/listen.js';
import { InputError } from '../../lib/input-error.js';
import { WEBHOOK_PORT, webhookNames } from './names.js';

/** Where the webhook server listens, and under which names it is reached. */
export interface Endpoint {
  address: Address;
  hosts: string[];
  /** Its URL, given the port in use. Undefined where it is reached through the Service. */
  urlAt(port: number): string | undefined;
}

export function serviceEndpoint(operator: string, namespace: string): Endpoint {
  const hosts = [`${webhookNames(operator).service}.${namespace}.svc`];
  return { address: { host: undefined, port: WEBHOOK_PORT }, hosts, urlAt: () => undefined };
}

export function urlEndpoint(text: string): Endpoint {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'https:' || url.href !== `${url.origin}/`) {
    throw new InputError(`--webhook-url: ${JSON.stringify(text)} must be https://host:port, with nothing after it.`);
  }
  const name = url.hostname.replace(/^\[|\]$/g, '');
  // A name such as host.docker.internal resolves where the API server runs, and perhaps not here.
  const host = isIP(name) || name === 'localhost' ? name : undefined;
  return {
    address: { host, port: Number(url.port || 443) },
    hosts: [name],
    urlAt: (port) => `https://${url.hostname}:${port}`,
  };
}
