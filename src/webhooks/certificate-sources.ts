import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import { unless } from '../../lib/api/api-error.js';
import { jsonEqual } from '../../lib/api/json.js';
import { Secret } from '../../lib/api/kinds.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { Clock } from '../../lib/clock.js';
import { InputError, messageOf } from '../../lib/input-error.js';
import type { KeyPair } from '../../lib/tls/certificates.js';
import { LABELS } from '../reconcile/marks.js';
import { webhookNames } from './names.js';
import { rotate, type Credentials } from './rotation.js';

export interface ServingCertificate extends KeyPair {
  /** What the API server must trust, in base64. Undefined where someone else tells it. */
  caBundle: string | undefined;
}

/** Gives the certificate that should be served now. */
export type CertificateSource = () => Promise<ServingCertificate>;

/** Files that someone else renews, such as a mounted Secret of cert-manager's. */
export function filesIn(folder: string): CertificateSource {
  const read = (name: string): Promise<string> => readFile(join(folder, name), 'utf8');
  return async () => {
    try {
      const [cert, key] = await Promise.all([read('tls.crt'), read('tls.key')]);
      // Refuses a pair that was read halfway through its renewal.
      createSecureContext({ cert, key });
      if (!cert || !key) throw new Error('a file is empty');
      return { cert, key, caBundle: await read('ca.crt').then(toBase64, () => undefined) };
    } catch (error) {
      throw new InputError(`--webhook-cert-dir: ${folder} needs a matching tls.crt and tls.key (${messageOf(error)}).`);
    }
  };
}

export interface Sharing {
  operator: string;
  hosts: string[];
  client: KubeClient;
  clock: Clock;
  /** What the API server trusts at present, in base64. */
  liveBundle(): Promise<string | undefined>;
}

/** The operator's own certificates, in a Secret. Any replica renews them, and where two do, the first write wins. */
export function sharedSecret(sharing: Sharing): CertificateSource {
  const { operator, hosts, client, clock } = sharing;
  const name = webhookNames(operator).secret;
  const labels = { [LABELS.operator]: operator };
  let last: Credentials | undefined;

  /** A deleted Secret starts a rotation: other replicas go on serving the old certificate, so it stays trusted. */
  const remains = async (): Promise<Partial<Credentials>> =>
    last ? { ...last, 'ca.key': '' } : { 'ca.crt': fromBase64((await sharing.liveBundle()) ?? '') };

  const renew = async (): Promise<Credentials | undefined> => {
    const live = await client.find(Secret, name);
    if (live && live.metadata.labels?.[LABELS.operator] !== operator) {
      throw new InputError(
        `Secret ${client.namespace}/${name} is someone else's, so it is left alone. ` +
          `Delete it, or mount it and pass --webhook-cert-dir.`,
      );
    }
    const stored = live && mapValues(live.data ?? {}, fromBase64);
    const next = await rotate(stored ?? (await remains()), operator, hosts, clock.now());
    if (stored && jsonEqual({ ...stored, ...next }, stored)) return next;
    // No object has version 1, so an apply with it can only create.
    const metadata = { name, labels, resourceVersion: live?.metadata.resourceVersion ?? '1' };
    const secret = { metadata, type: 'kubernetes.io/tls', data: mapValues({ ...next }, toBase64) };
    return (await unless([409], client.apply(Secret, secret))) && next;
  };

  return async () => {
    let current: Credentials | undefined;
    while (!current) current = await renew();
    last = current;
    return { cert: last['tls.crt'], key: last['tls.key'], caBundle: toBase64(last['ca.crt']) };
  };
}

function mapValues(record: Record<string, string>, change: (value: string) => string): Record<string, string> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

const toBase64 = (text: string): string => Buffer.from(text).toString('base64');
const fromBase64 = (text: string): string => Buffer.from(text, 'base64').toString();
