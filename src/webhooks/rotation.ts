import { createPrivateKey, type X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { createAuthority, issueCertificate, lifeOf, parseCertificates } from '../../lib/tls/certificates.js';

/** The contents of the Secret, as PEM. */
export interface Credentials {
  /** Every authority that is trusted, the newest first. */
  'ca.crt': string;
  /** Of the newest authority. */
  'ca.key': string;
  'tls.crt': string;
  'tls.key': string;
}

/** How long each step of a rotation is given to reach every replica and every API server. */
export const SETTLING = 10 * 60_000;

/**
 * The credentials that should be in use at `now`, which are mostly those given. An authority is replaced in three
 * steps, so that every certificate in use is trusted throughout: trust the new one too, serve under it, drop the old.
 */
export async function rotate(
  given: Partial<Credentials>,
  name: string,
  hosts: string[],
  now: Date,
): Promise<Credentials> {
  const time = now.getTime();
  const unexpired = (pem = ''): X509Certificate[] =>
    (attempt(() => parseCertificates(pem)) ?? []).filter((certificate) => lifeOf(certificate).expires > time);
  const usable = (certificate: X509Certificate, key = ''): boolean =>
    attempt(() => certificate.checkPrivateKey(createPrivateKey(key))) === true;
  const settled = (certificate: X509Certificate): boolean => time - lifeOf(certificate).issued >= SETTLING;
  const ageing = (certificate: X509Certificate): boolean => {
    const { issued, expires } = lifeOf(certificate);
    return expires - time < (expires - issued) / 3;
  };

  let { 'ca.key': authorityKey = '', 'tls.crt': cert = '', 'tls.key': key = '' } = given;
  let trusted = unexpired(given['ca.crt']);
  let [authority] = trusted;
  if (!authority || !usable(authority, authorityKey) || ageing(authority)) {
    const made = await createAuthority(`${name} webhook CA`, { issued: now });
    [authority] = parseCertificates(made.cert) as [X509Certificate];
    authorityKey = made.key;
    trusted.unshift(authority);
  }

  const [serving] = unexpired(cert);
  const signer = serving && trusted.find(({ publicKey }) => serving.verify(publicKey));
  const works = serving && signer && usable(serving, key) && hosts.every((host) => covers(serving, host));
  if (!works || ((signer !== authority || ageing(serving)) && settled(authority))) {
    // Another replica may be reached under another name.
    const names = new Set([...hosts, ...(serving?.subjectAltName?.match(/(?<=DNS:|IP Address:)[^,]+/g) ?? [])]);
    ({ cert, key } = await issueCertificate({ cert: authority.toString(), key: authorityKey }, [...names], {
      issued: now,
    }));
  } else if (signer === authority && settled(serving)) {
    trusted = [authority];
  }
  return { 'ca.crt': trusted.join(''), 'ca.key': authorityKey, 'tls.crt': cert, 'tls.key': key };
}

function covers(certificate: X509Certificate, host: string): boolean {
  return (isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host, { subject: 'never' })) !== undefined;
}

/** Whatever is damaged in the Secret counts as absent, and is made again. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
