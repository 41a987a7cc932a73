import { rootCertificates } from 'node:tls';
import { CustomResourceDefinition } from '../../../lib/api/kinds.js';
import { boot, widgets } from './builds.js';
import { New, Old, Renamed, Retuned } from './specs.js';

const webhook = (url, caBundle?) => ({
  adjust(crd) {
    crd.spec.conversion = {
      strategy: 'Webhook',
      webhook: { conversionReviewVersions: ['v1'], clientConfig: { url, caBundle } },
    };
  },
});

describe('a version that the build does not know', () => {
  it.concurrent('keeps the CRD from being written, and the warning has the steps to remove it', async () => {
    const { build } = await widgets();
    await boot(build(Old));
    await boot(build({ v1: Old, v2: Old }));
    for (const version of ['v1', 'v2']) {
      const { writes, warning } = await boot(build({ [version]: Old }));
      expect(writes).toBe(0);
      expect(warning).toMatch(/does not know v\d.*kindsmith migrate.*kindsmith replace-crds/);
    }
    await expect(boot(build({ v2: New }))).rejects.toThrow(/lacks v2 spec\.region \(New\.region\).*does not know v1/);
  });

  it.concurrent('stops the boot if objects are stored in it and need a converter', async () => {
    const { build } = await widgets();
    await boot(build(Old));
    await boot(build({ v1: Old, v2: Renamed }, webhook('https://127.0.0.1:1/')));
    await expect(boot(build(Old))).rejects.toThrow(/stores objects as v2, which this build .* cannot convert/);
    await expect(boot(build({ v2: Renamed }))).rejects.toThrow(/stores objects as v1.*kindsmith migrate/);
  });
});

describe('conversion settings', () => {
  const [first, second] = rootCertificates.map((pem) => Buffer.from(pem).toString('base64'));

  it.concurrent('are not reset by a build without a converter while the versions differ', async () => {
    const { build, live } = await widgets();
    await boot(build({ v1: Old, v2: New }, webhook('https://127.0.0.1:1/')));
    await expect(boot(build({ v1: Old, v2: Old }))).rejects.toThrow(/needs a conversion webhook.*v2 spec\.region/);
    expect((await live()).spec.conversion.strategy).toBe('Webhook');
  });

  it.concurrent(
    'follow the replica that runs, and keep a certificate authority that someone else injected',
    async () => {
      const { build, live } = await widgets();
      const config = async () => (await live()).spec.conversion.webhook.clientConfig;
      await boot(build({ v1: Old, v2: Old }, webhook('https://127.0.0.1:1/', first)));
      await boot(build({ v1: Old, v2: Old }, webhook('https://127.0.0.1:2/')));
      expect(await config()).toEqual({ url: 'https://127.0.0.1:2/', caBundle: first });
      await boot(build({ v1: Old, v2: Old }));
      expect((await live()).spec.conversion).toEqual({ strategy: 'None' });
    },
  );

  it.concurrent('of a CRD that Helm manages change only in their certificate authority', async () => {
    const { build, live, client, name } = await widgets();
    await boot(build({ v1: Old, v2: Old }, webhook('https://127.0.0.1:1/', first)));
    await client.patch(CustomResourceDefinition, name, {
      metadata: { annotations: { 'meta.helm.sh/release-name': 'w' } },
    });
    await boot(build({ v1: Old, v2: Old }, webhook('https://127.0.0.1:2/', second)));
    expect((await live()).spec.conversion.webhook.clientConfig).toEqual({
      url: 'https://127.0.0.1:1/',
      caBundle: second,
    });
  });
});

describe('a CRD that the operator may not write', () => {
  it.concurrent.each([
    ['Helm', { labels: { 'app.kubernetes.io/managed-by': 'Helm' } }, 'helm'],
    ['Flux', { labels: { 'kustomize.toolkit.fluxcd.io/name': 'crds' } }, 'kustomize-controller'],
    ['Argo CD', {}, 'argocd-controller'],
  ])('because %s manages it is only checked', async (tool, metadata, fieldManager) => {
    const { build, client, name, live } = await widgets();
    await client.apply(
      CustomResourceDefinition,
      { ...build(Retuned).desired, metadata: { name, ...metadata } },
      { fieldManager },
    );
    expect(await boot(build(Retuned))).toMatchObject({ writes: 0, warning: '' });
    expect((await boot(build(Old))).warning).toContain(`left as it is because ${tool} manages it`);
    await expect(boot(build(New))).rejects.toThrow(
      `lacks v1 spec.region (New.region), and is not changed because ${tool} manages it`,
    );
    expect((await live()).metadata.generation).toBe(1);
  });

  it.concurrent('because publishing is turned off must be there and have every field', async () => {
    const { build } = await widgets();
    const write = false;
    await expect(boot(build(Old), { write })).rejects.toThrow(/is not installed.*kindsmith crds ENTRY/);
    await boot(build(Old));
    expect(await boot(build(Old), { write })).toEqual({ requests: ['get'], writes: 0, warning: '' });
    expect((await boot(build(Retuned), { write })).requests).toEqual(['get']);
    await expect(boot(build(New), { write })).rejects.toThrow(/lacks v1 spec\.region.*publishing is turned off/);
    await boot(build(New));
    expect((await boot(build(Old), { write })).warning).toContain('v1 spec.region');
  });
});
