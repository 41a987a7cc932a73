import { load, loadAll } from 'js-yaml';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { edited, expectRefusal, noteOperator, project } from '../cli/project.js';
import { findProgram } from '../support/programs.js';
import { outputOf, run, runCli } from '../support/run.js';
import { scratchFolder } from '../support/scratch.js';

const MEMCACHED = 'samples/memcached/operator.ts';
const folder = scratchFolder();
const manifests = (entry, ...flags) => runCli(['manifests', entry, '--image=example.com/cache:1.2.3', ...flags]);
const objectsOf = async (result) => loadAll(await outputOf(result)).filter(Boolean);
const tool = async (name, ...args) => run(await findProgram(name), args, { env: { HELM_CACHE_HOME: folder } });
const byName = (objects) =>
  Object.fromEntries(objects.map((one) => [`${one.kind} ${one.metadata.namespace} ${one.metadata.name}`, one]));

let outputs = 0;
async function written(entry, ...flags) {
  const out = join(folder, `out-${++outputs}`);
  await outputOf(manifests(entry, `--out=${out}`, ...flags));
  return out;
}

it('grants no wildcard, and of CRDs only its own, never to delete', async () => {
  const objects = await objectsOf(manifests(MEMCACHED));
  const rules = objects.flatMap(({ rules = [] }) => rules);
  expect(JSON.stringify(rules)).not.toContain('*');
  const onCrds = rules.filter(({ resources }) => resources?.includes('customresourcedefinitions'));
  expect(onCrds).toMatchObject([{ resourceNames: ['memcacheds.cache.example.com'] }]);
  expect(onCrds[0].verbs).not.toContain('delete');
  expect(objects.map(({ metadata }) => metadata.name)).toEqual(
    expect.arrayContaining(['editor', 'viewer'].map((role) => `memcacheds.cache.example.com-${role}`)),
  );
});

it('reaches children through Roles when it is narrowed', async () => {
  const objects = await objectsOf(manifests(MEMCACHED, '--watch-namespace=a,b'));
  const granting = objects.filter(({ rules }) => rules?.some(({ resources }) => resources?.includes('deployments')));
  expect(granting.map(({ kind, metadata }) => `${kind} ${metadata.namespace}`)).toEqual(['Role a', 'Role b']);
});

it.each([[[]], [['--cert-manager', '--service-monitor', '--watch-namespace=a,b']]])(
  'gives the same objects as YAML, through kustomize and through helm, with %j',
  async (flags) => {
    const [plain, base, chart] = await Promise.all([
      objectsOf(manifests(MEMCACHED, ...flags)),
      written(MEMCACHED, '--format=kustomize', ...flags),
      written(MEMCACHED, '--format=helm', ...flags),
    ]);
    expect(byName(await objectsOf(tool('kustomize', 'build', base)))).toEqual(byName(plain));
    await outputOf(tool('helm', 'lint', '--strict', chart));
    const rendered = byName(await objectsOf(tool('helm', 'template', chart, '--include-crds', '-n=memcached-system')));
    // The chart also spells out the values that are empty.
    const expected = plain.filter(({ kind }) => kind !== 'Namespace');
    for (const { kind, spec } of Object.values(rendered)) {
      if (kind === 'Deployment')
        expect(spec.template.spec.containers[0].args.splice(2, 1)).toEqual(['--log-level=info']);
    }
    expect(Object.keys(rendered).sort()).toEqual(Object.keys(byName(expected)).sort());
    expect(rendered).toMatchObject(byName(expected));
  },
);

it("keeps users' text from Helm's template language", async () => {
  const text = '{{ fail "obeyed" }} `x`';
  const { cwd } = project({
    'operator.ts': edited(noteOperator('helm.example.com'), {
      'import { Resource,': 'import { Field, Permission, Resource,',
      '@IsString() text': `@Field({ description: '${text}' }) @IsString() text`,
      '@Controller(Note)': `@Permission(Secret, ['get'], { resourceNames: ['${text}'] }) @Controller(Note)`,
    }),
  });
  const chart = await written(join(cwd, 'operator.ts'), '--format=helm');
  const rendered = JSON.stringify(await objectsOf(tool('helm', 'template', chart, '--include-crds')));
  expect(rendered.split(JSON.stringify(text))).toHaveLength(3);
});

it('writes an OLM bundle with its webhooks, examples and scorecard', async () => {
  const bundle = await written(MEMCACHED, '--format=olm', '--examples=samples/memcached/sample.yaml');
  const read = (file) => load(readFileSync(join(bundle, file), 'utf8'));
  const { metadata, spec } = read('manifests/memcached.clusterserviceversion.yaml');
  expect(metadata.name).toBe('memcached.v1.2.3');
  expect(JSON.parse(metadata.annotations['alm-examples'])).toMatchObject([{ kind: 'Memcached' }]);
  expect(new Set(spec.webhookdefinitions.map(({ type }) => type))).toEqual(
    new Set(['ConversionWebhook', 'MutatingAdmissionWebhook', 'ValidatingAdmissionWebhook']),
  );
  expect(read('tests/scorecard/config.yaml').stages[0].tests).toHaveLength(6);
});

it.each([
  [['--namespace=Shop'], /--namespace: "Shop" cannot be a namespace/],
  [['--format=helm'], /Name it with --out/],
  [['--image=a b'], /is not an image/],
])('refuses %j', async (flags, message) => expectRefusal(await manifests(MEMCACHED, ...flags), message));
