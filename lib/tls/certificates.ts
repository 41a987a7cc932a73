import { createPrivateKey, KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import type { Extension } from '@peculiar/x509';

/** A certificate and its private key, as PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface Validity {
  /** Default: now. */
  issued?: Date;
  /** In milliseconds. Default: ten years for an authority, one for any other certificate. */
  lifetime?: number;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const YEAR = 365 * 24 * 3_600_000;
/** A certificate is valid from this long before it was issued, for peers whose clocks are behind. */
const BACKDATING = 3_600_000;

/** A certificate authority that signs leaf certificates only. */
export async function createAuthority(name: string, validity: Validity = {}): Promise<KeyPair> {
  const x509 = await library();
  return sign(name, undefined, { lifetime: 10 * YEAR, ...validity }, [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.digitalSignature, true),
  ]);
}

/**
 * A certificate for serving on `hosts`, which are DNS names or IP addresses. With a `subject` it also identifies a
 * client, whose groups Kubernetes reads from the organizations.
 */
export async function issueCertificate(
  authority: KeyPair | undefined,
  hosts: readonly string[],
  { subject, ...validity }: Validity & { subject?: { name: string; organizations?: string[] } } = {},
): Promise<KeyPair> {
  const x509 = await library();
  const { serverAuth, clientAuth } = x509.ExtendedKeyUsage;
  const names = hosts.map((value) => ({ type: isIP(value) ? ('ip' as const) : ('dns' as const), value }));
  const extensions = [
    new x509.BasicConstraintsExtension(false, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension(subject ? [serverAuth, clientAuth] : [serverAuth]),
    ...(names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : []),
  ];
  return sign(subject?.name ?? hosts[0] ?? '', authority, validity, extensions, subject?.organizations);
}

export function selfSigned(hosts: readonly string[]): Promise<KeyPair> {
  return issueCertificate(undefined, hosts);
}

/** The certificates of a PEM bundle, in order. */
export function parseCertificates(pem: string): X509Certificate[] {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  return blocks.map((block) => new X509Certificate(block));
}

/** When a certificate of this module's making was issued and when it expires, in milliseconds since 1970. */
export function lifeOf(certificate: X509Certificate): { issued: number; expires: number } {
  return { issued: Date.parse(certificate.validFrom) + BACKDATING, expires: Date.parse(certificate.validTo) };
}

async function sign(
  name: string,
  authority: KeyPair | undefined,
  { issued = new Date(), lifetime = YEAR }: Validity,
  extensions: Extension[],
  organizations: string[] = [],
): Promise<KeyPair> {
  const x509 = await library();
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const issuer = authority && new x509.X509Certificate(authority.cert);
  const subject = new x509.Name([...organizations.map((group) => ({ O: [group] })), { CN: [name.slice(0, 64)] }]);
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: issuer?.subjectName ?? subject,
    notBefore: new Date(issued.getTime() - BACKDATING),
    notAfter: new Date(issued.getTime() + lifetime),
    signingAlgorithm: ALGORITHM,
    publicKey: keys.publicKey,
    signingKey: authority ? await signingKey(authority.key) : keys.privateKey,
    extensions: [
      ...extensions,
      // Two authorities of one name share a bundle during a rotation, and these tell them apart.
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(issuer?.publicKey ?? keys.publicKey),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }) as string;
  return { cert: `${certificate.toString('pem')}\n`, key };
}

function signingKey(pem: string): Promise<webcrypto.CryptoKey> {
  const der = createPrivateKey(pem).export({ type: 'pkcs8', format: 'der' });
  return webcrypto.subtle.importKey('pkcs8', der, ALGORITHM, false, ['sign']);
}

async function library(): Promise<typeof import('@peculiar/x509')> {
  // The library refuses to load without it.
  await import('reflect-metadata');
  return import('@peculiar/x509');
}
