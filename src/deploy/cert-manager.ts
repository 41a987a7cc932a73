import type { AnyObject, KubeObject } from '../../lib/api/kind.js';
import { serviceEndpoint } from '../webhooks/endpoint.js';
import { webhookNames } from '../webhooks/names.js';
import { manifest } from './manifest.js';

/** The Secret that cert-manager fills, and its Certificate. The operator's own Secret has another name. */
export function certificateName(operator: string): string {
  return `${webhookNames(operator).service}-cert`;
}

/** A lasting CA signs the serving certificate. A self-signed one would be distrusted for a while at each renewal. */
export function certificates(operator: string, namespace: string): AnyObject[] {
  const make = (kind: string, name: string, spec: object): AnyObject =>
    manifest({ apiVersion: 'cert-manager.io/v1', kind }, { operator, name, namespace }, { spec });
  const [root, ca, serving] = [`${operator}-self-signed`, `${operator}-ca`, certificateName(operator)];
  return [
    make('Issuer', root, { selfSigned: {} }),
    make('Certificate', ca, {
      isCA: true,
      commonName: ca,
      secretName: ca,
      duration: '87600h0m0s',
      privateKey: { rotationPolicy: 'Never' },
      issuerRef: { name: root },
    }),
    make('Issuer', ca, { ca: { secretName: ca } }),
    make('Certificate', serving, {
      dnsNames: serviceEndpoint(operator, namespace).hosts,
      secretName: serving,
      issuerRef: { name: ca },
    }),
  ];
}

/** Asks cert-manager to keep the object's `caBundle` current. */
export function withInjectedCa<T extends KubeObject>(object: T, operator: string, namespace: string): T {
  const from = { 'cert-manager.io/inject-ca-from': `${namespace}/${certificateName(operator)}` };
  return { ...object, metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, ...from } } };
}
