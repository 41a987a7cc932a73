// What kindsmith build and kindsmith manifests give, on a real API server and through real kubectl and helm.
import { loadAll } from 'js-yaml';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { startControlPlane } from '../../src/testing/control-plane/control-plane.js';
import { eventually } from '../support/eventually.js';
import { findProgram, kubectl, signedInAs } from '../support/programs.js';
import { outputOf, ROOT, run, runCli, start } from '../support/run.js';
import { scratchFolder } from '../support/scratch.js';
import { together } from '../support/together.js';

let plane;
const folder = scratchFolder();
const k = (args, input?) => kubectl(plane.kubeconfig, args.split(' '), { input });
const listOf = (items) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
const cli = (command, name, ...flags) => outputOf(runCli([command, `samples/${name}/operator.ts`, ...flags]));
const manifests = (name, ...flags) => cli('manifests', name, '--image=example.com/operator:1.2.3', ...flags);
/** Nothing would answer at that address here. */
const namesService = (object) => JSON.stringify(object).includes('"clientConfig"');

beforeAll(async () => (plane = await startControlPlane()), 120_000);
afterAll(() => plane.stop());

async function install(name) {
  const objects = loadAll(await manifests(name));
  const namespace = `${name}-system`;
  await k(`create namespace ${namespace}`);
  await k(`label namespace ${namespace} pod-security.kubernetes.io/enforce=restricted`);
  await k('apply --server-side -f -', listOf(objects.filter((object) => !namesService(object))));
  await k('apply --server-side --dry-run=server -f -', listOf(objects));
  const { spec } = objects.find(({ kind }) => kind === 'Deployment').spec.template;
  const pod = (spec) => JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace }, spec });
  await k('create --dry-run=server -f -', pod(spec));
  await expect(k('create --dry-run=server -f -', pod({ ...spec, securityContext: {} }))).rejects.toThrow('restricted');
  return namespace;
}

describe('each sample, built and installed', () => {
  for (const name of readdirSync(join(ROOT, 'samples'))) {
    together(
      `${name} reconciles under nothing but its ServiceAccount`,
      async () => {
        const [namespace] = await Promise.all([install(name), cli('build', name, `--out=${folder}/${name}.js`)]);
        const kubeconfig = await signedInAs(plane.kubeconfig, namespace, name, join(folder, `${name}.kubeconfig`));
        const flags = [`--kubeconfig=${kubeconfig}`, '--webhook-url=https://127.0.0.1:0'];
        const operator = start(process.execPath, [`${name}.js`, ...flags], { cwd: folder });
        try {
          await eventually(() => expect(operator.stderr).toContain('Reconciling'), 90_000);
          const sample = `-f samples/${name}/sample.yaml`;
          await k(`apply ${sample}`);
          await eventually(async () => {
            const reason = await k(`get ${sample} -o=jsonpath={.status.conditions[0].reason}`);
            expect(reason).toMatch(/ChildrenNotReady|NoPrimary/);
            expect(await k(`get deploy,sts -n default -l kindsmith.dev/operator=${name} -o name`)).not.toBe('');
          }, 90_000);
          if (name !== 'memcached') await k(`delete ${sample}`);
        } finally {
          operator.child.kill();
        }
        const { code, stderr } = await operator.ended;
        expect(stderr).not.toMatch(/"level":"(warn|error)"/);
        expect(code).toBe(0);
      },
      240_000,
    );
  }
});

it('releases the finalizers of an operator that is gone', async () => {
  await k('delete validatingwebhookconfigurations,mutatingwebhookconfigurations --all');
  await k('delete memcached sessions --wait=false');
  const release = (...flags) => cli('release', 'memcached', `--kubeconfig=${plane.kubeconfig}`, ...flags);
  expect(await release('--dry-run')).toBe('Memcached default/sessions\n');
  expect(await k('get memcacheds -o name')).not.toBe('');
  await release();
  expect(await k('get memcacheds -o name')).toBe('');
});

it('installs with helm, narrowed to a namespace, and keeps the CRD and its objects on uninstall', async () => {
  const env = { HELM_CACHE_HOME: folder, HELM_CONFIG_HOME: folder, KUBECACHEDIR: folder };
  const helm = async (args) =>
    outputOf(run(await findProgram('helm'), [...args.split(' '), `--kubeconfig=${plane.kubeconfig}`], { env }));
  await k('delete --wait=false -f -', await manifests('nginx'));
  await k('wait --for=delete crd/nginxes.web.example.com');
  await manifests('nginx', '--format=helm', `--out=${folder}/chart`);
  await k('create namespace shop');
  await helm(`install web ${folder}/chart -n ops --create-namespace --set replicas=3,watchNamespaces={shop}`);
  expect(await k('get deployment nginx -n ops -o=jsonpath={.spec.replicas}')).toBe('3');

  const can = (what) => k(`auth can-i ${what} --as=system:serviceaccount:ops:nginx`).then(Boolean, () => false);
  const questions = ['create deployments -n shop', 'create deployments -n default', 'get secrets -n shop'];
  expect(await Promise.all(questions.map(can))).toEqual([true, false, false]);

  await eventually(() => k('apply -n shop -f samples/nginx/sample.yaml'));
  await helm('uninstall web -n ops');
  expect(await k('get deployments -n ops -o name')).toBe('');
  expect(await k('get nginxes -n shop -o name')).toContain('front');
});
