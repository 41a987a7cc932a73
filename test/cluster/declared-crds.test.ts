import { Field } from 'kindsmith';
import { generateCrd } from '../../src/crd/generate.js';
import { groupCrds } from '../../src/model/crds.js';
import { KUBERNETES_SCHEMAS } from '../../src/model/kubernetes-schemas.js';
import { resourceModel } from '../../src/model/resource.js';
import { sharedControlPlane } from '../../src/testing/control-plane/shared.js';
import { OldSite, Policy, Site } from '../crd/fixtures/showcase.js';
import { modelOf } from '../model/kind-of-spec.js';
import { eventually } from '../support/eventually.js';
import { kubectl } from '../support/programs.js';
import { run } from '../support/run.js';

const crds = groupCrds([Site, OldSite, Policy].map(resourceModel)).map(generateCrd);
let kubeconfig;

const k = (line, object?) => kubectl(kubeconfig, line.split(' '), { input: JSON.stringify(object) });
const create = async (object, flags = '') => JSON.parse(await k(`create -o json -f -${flags}`, object));
const dryRun = (object) => create(object, ' --dry-run=server');
const patch = (name, spec) => k(`patch showsite ${name} --type merge -p ${JSON.stringify({ spec })}`);
const site = (name, spec = {}) => ({
  apiVersion: 'showcase.example.com/v1',
  kind: 'Site',
  metadata: { name },
  spec: { source: { image: 'nginx' }, ...spec },
});

let stored;
beforeAll(async () => {
  ({ kubeconfig } = await sharedControlPlane());
  stored = await Promise.all(crds.map((crd) => create(crd)));
  await eventually(() => dryRun(site('first')));
}, 600_000);

describe('a generated CRD', () => {
  it('is stored exactly as it was generated', () => {
    expect(stored.map(({ spec }) => spec)).toEqual(crds.map(({ spec }) => spec));
  });

  it('may have any of the Kubernetes types', async () => {
    // A type that another contains is tried as part of that one.
    const texts = Object.values(KUBERNETES_SCHEMAS).join();
    class Everything {}
    for (const type of Object.keys(KUBERNETES_SCHEMAS)) {
      if (!texts.includes(`"$ref":"${type}"`)) Field({ type })(Everything.prototype, type);
    }
    const crd = generateCrd(groupCrds([modelOf(Everything)])[0]);
    crd.spec.group = 'showcase.example.com';
    crd.metadata.name = 'things.showcase.example.com';
    expect((await dryRun(crd)).spec).toEqual(crd.spec);
  });

  it('keeps embedded labels and free-form JSON, and fills in the defaults that decoding does', async () => {
    const template = {
      metadata: { labels: { a: 'b' }, annotations: { c: 'd' } },
      spec: { containers: [{ name: 'app' }] },
    };
    const object = site('kept', { template, config: { any: [1] }, expires: '2030-01-01T00:00:00.123456Z' });
    const { kind } = resourceModel(Site);
    const { spec } = await dryRun(object);
    expect(spec).toMatchObject({ template, config: { any: [1] }, replicas: 1, surge: '25%' });
    expect(spec).toEqual(kind.encode(kind.decode(object)).spec);
  });

  it.each([
    [{ source: { git: 'a', image: 'b' } }, 'exactly one of git, image must be set'],
    [{ source: { image: 'a', tag: 'b', namespace: 'c' } }, 'at most one of tag, namespace may be set'],
    [{ source: { git: 'a' } }, 'at least one of image, tag must be set'],
    [{ replicas: 11 }, 'spec.replicas: Forbidden: too many'],
    [{ limits: { cpu: 'much' } }, 'spec.limits.cpu'],
    [{ timeout: '1 day' }, 'spec.timeout'],
  ])('has the server refuse %j', async (spec, message) => {
    await expect(dryRun(site('refused', spec))).rejects.toThrow(message);
  });

  it('lets no immutable value be changed, or removed and set anew', async () => {
    await create(site('fixed', { region: 'eu', backup: { bucket: 'a' }, ports: [{ name: 'web', port: 80 }] }));
    await expect(patch('fixed', { region: 'us' })).rejects.toThrow('region is immutable');
    await expect(patch('fixed', { region: null })).rejects.toThrow('region is immutable');
    await expect(patch('fixed', { backup: null })).rejects.toThrow('backup.bucket is immutable');
    await expect(patch('fixed', { ports: [{ name: 'web', port: 81 }] })).rejects.toThrow('port is immutable');
    await expect(patch('fixed', { ports: [{ name: 'other', port: 81 }] })).resolves.toContain('patched');
  });

  it('works with kubectl scale, field selectors and columns', async () => {
    await create(site('scaled', { tier: 'paid' }));
    await create(site('other'));
    await k('scale showsite scaled --replicas 12');
    expect(await k('get showsite -o wide --field-selector spec.tier=paid')).toMatch(
      /^NAME +REPLICAS +IMAGE +READY +AGE\nscaled +12 +nginx +\d+s\n$/,
    );
  });
});

it('an imported CRD type-checks, and comes back with the same spec', async () => {
  const script = ['--import', '@oxc-node/core/register', 'scripts/round-trip.ts', 'test/crd/fixtures'];
  expect(await run(process.execPath, script)).toMatchObject({
    code: 0,
    stdout: 'ok    oddities.yaml\nok    widgets.yaml\nok    type check\n',
  });
});
