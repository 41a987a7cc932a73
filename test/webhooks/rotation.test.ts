import { X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lifeOf, parseCertificates, selfSigned } from '../../lib/tls/certificates.js';
import { filesIn } from '../../src/webhooks/certificate-sources.js';
import { rotate, SETTLING } from '../../src/webhooks/rotation.js';
import { scratchFolder } from '../support/scratch.js';

const DAY = 24 * 3_600_000;
const START = Date.parse('2030-01-01');
const HOST = 'shop-webhook.ops.svc';
const at = (time, given, hosts = [HOST]) => rotate(given, 'shop', hosts, new Date(time));

/** Whether an API server with the bundle of `trusting` accepts the certificate of `serving`. */
function accepts(trusting, serving, time) {
  const leaf = new X509Certificate(serving['tls.crt']);
  const signer = parseCertificates(trusting['ca.crt']).find(({ publicKey }) => leaf.verify(publicKey));
  return Boolean(signer) && [leaf, signer].every((certificate) => lifeOf(certificate).expires > time);
}

it('changes nothing while the certificate is young', async () => {
  const first = await at(START, {});
  expect(await at(START + 200 * DAY, first)).toEqual(first);
});

it('lets replicas that are one step apart trust each other, through twenty years', async () => {
  let [time, current] = [START, await at(START, {})];
  const [authorities, leaves] = [new Set(), new Set()];
  while (time < START + 7300 * DAY) {
    const next = await at(time, current);
    expect([accepts(next, current, time), accepts(current, next, time)]).toEqual([true, true]);
    authorities.add(next['ca.key']);
    leaves.add(next['tls.crt']);
    time += parseCertificates(next['ca.crt']).length > 1 ? SETTLING / 2 : 60 * DAY;
    current = next;
  }
  expect(authorities.size).toBe(3);
  expect(leaves.size).toBeGreaterThan(20);
  expect(parseCertificates(current['ca.crt'])).toHaveLength(1);
});

it.each(['ca.crt', 'ca.key', 'tls.crt', 'tls.key'])('mends a damaged %s', async (key) => {
  const mended = await at(START + DAY, { ...(await at(START, {})), [key]: 'damaged' });
  expect([accepts(mended, mended, START + DAY), mended[key]]).toEqual([true, expect.stringContaining('-----BEGIN')]);
});

it('starts anew when everything has expired', async () => {
  const later = await at(START + 4000 * DAY, await at(START, {}));
  expect(accepts(later, later, START + 4000 * DAY)).toBe(true);
});

it('comes to rest between replicas that are reached under different names', async () => {
  const both = await at(START, await at(START, {}, ['::1']), ['127.0.0.1']);
  const all = await at(START, both);
  for (const host of ['::1', '127.0.0.1', HOST]) expect(await at(START, all, [host])).toEqual(all);
});

it('refuses files that are missing or half renewed', async () => {
  const [one, other] = await Promise.all([selfSigned([HOST]), selfSigned([HOST])]);
  await expect(filesIn(scratchFolder())()).rejects.toThrow('needs a matching tls.crt and tls.key');
  const folder = scratchFolder({ 'tls.crt': other.cert, 'tls.key': one.key });
  await expect(filesIn(folder)()).rejects.toThrow('needs a matching tls.crt and tls.key');
  writeFileSync(join(folder, 'tls.key'), other.key);
  expect(await filesIn(folder)()).toEqual({ ...other, caBundle: undefined });
});
