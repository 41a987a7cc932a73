import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { Service } from '../../../lib/api/kinds.js';
import { KubeClient } from '../../../lib/client/kube-client.js';
import { eventually } from '../../support/eventually.js';
import { observe } from '../observer.js';
import { GO_MODULE, PEERS } from '../peers.js';
import { launch } from '../process.js';
import { CLI, execute, node, PROJECT } from '../project.js';
import { linear, percentile, relativeTo, repeat, timed, type Scenario } from '../scenario.js';
import { SPEC, startWorkload, WebApp } from '../workload.js';

/** The median seconds of five runs of a command, after one that warms the caches. */
async function warmSeconds(command: () => Promise<string>, expected: RegExp): Promise<number> {
  const seconds = await repeat(6, () => timed(async () => assert.match(await command(), expected)));
  return percentile(seconds.slice(1), 50);
}

export const crds: Scenario = {
  name: 'crds',
  about: 'Printing the CRD of the WebApp operator, with warm caches.',
  unit: 'Kinds',
  sizes: [1],
  peers: ['controller-gen'],
  runs: 3,
  targets: [{ text: "Time over controller-gen's", value: relativeTo('controller-gen', 'Time, s'), atMost: 1 }],
  async run(trial) {
    const peer = await PEERS[trial.contender]?.prepare();
    const command = () =>
      peer ? execute([...peer, 'crd', 'output:crd:stdout'], {}, GO_MODULE) : node(trial, CLI, 'crds', 'webapp.ts');
    return { 'Time, s': await warmSeconds(command, /name: webapps\.bench\.example\.com/) };
  },
};

/** Objects nested ten fields wide, no two of one shape, with `count` documented and bounded fields in all. */
function schemaOf(count: number, path: string): object {
  const description = `Says what ${path} is for, at about the length that the comments of real CRDs have.`;
  if (count <= 1) return { type: 'string', maxLength: 64, description };
  const share = (index: number) => Math.floor((count + index) / 10);
  const fields = [...Array(10).keys()].filter(share).map((n) => [path + n, schemaOf(share(n), path + n)]);
  return { type: 'object', description, properties: Object.fromEntries(fields) };
}

export const schema: Scenario = {
  name: 'import-check',
  about: '`import` of a CRD, then `crds` and `check --against` on its classes. 5,000 fields are about 1 MB of YAML.',
  unit: 'Fields',
  sizes: [500, 5000],
  runs: 3,
  targets: [
    { text: 'import, s', value: (median) => median('import, s'), atMost: 2 },
    ...['import, s', 'crds, s', 'check, s'].map(linear),
  ],
  async run(trial) {
    const dir = mkdtempSync(join(PROJECT, 'import-'));
    const [file, entry] = [join(dir, 'crd.yaml'), join(dir, 'classes/index.ts')];
    const openAPIV3Schema = { type: 'object', properties: { spec: schemaOf(trial.size, 'field') } };
    const spec = {
      group: 'bench.example.com',
      names: { kind: 'Wide', plural: 'wides' },
      scope: 'Namespaced',
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    };
    const metadata = { name: 'wides.bench.example.com' };
    writeFileSync(
      file,
      dump({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata, spec }),
    );
    return {
      'import, s': await timed(() => node(trial, CLI, 'import', file, '--out', join(dir, 'classes'))),
      'crds, s': await timed(async () =>
        assert.equal((await node(trial, CLI, 'crds', entry)).match(/maxLength/g)?.length, trial.size),
      ),
      'check, s': await timed(() => node(trial, CLI, 'check', entry, '--against', file)),
    };
  },
};

/** Writes operators/webapp.ts, with one change, under another name. */
function variant(name: string, from: string, to: string): string {
  const source = readFileSync(join(PROJECT, 'webapp.ts'), 'utf8');
  assert.ok(source.includes(from));
  writeFileSync(join(PROJECT, name), source.replace(from, to));
  return name;
}

export const plan: Scenario = {
  name: 'plan-check',
  about:
    'Against converged WebApps: `plan` of code that changes each Service, and `check` of a bound that each breaks.',
  unit: 'Objects',
  sizes: [100, 1000],
  targets: [linear('plan, s'), linear('check, s')],
  async run(trial) {
    const { cluster, seed, start, handled } = await startWorkload({ ...trial, nodeFlags: [] });
    const operator = start();
    await handled(await seed(trial.size));
    await operator.stop();
    const cli = (...args: string[]) => node(trial, CLI, ...args, '--kubeconfig', cluster.kubeconfig);
    const planned = () =>
      assert.rejects(cli('plan', variant('port.ts', '8080', '9090')), new RegExp(`: ${trial.size} to update\\.\\n`));
    const checked = () =>
      assert.rejects(cli('check', variant('bound.ts', '@Min(0)\n  replicas = 1', '@Min(3) replicas = 3')), /app-\d/);
    return {
      'plan, s': await timed(planned),
      'check, s': await timed(checked),
    };
  },
};

export const dev: Scenario = {
  name: 'dev',
  about: 'Under `dev`, from saving a change of the port to every Service having it. The median of five saves.',
  unit: 'Objects',
  sizes: [1, 10],
  async run(trial) {
    const { apiVersion, kind } = WebApp;
    const items = Array.from({ length: trial.size }, (_, index) => ({
      apiVersion,
      kind,
      metadata: { name: `app-${index}` },
      spec: SPEC,
    }));
    writeFileSync(join(PROJECT, 'apps.json'), JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    const save = (port: number) => variant('edited.ts', '8080', String(port));
    const command = [process.execPath, ...trial.nodeFlags, CLI, 'dev', save(8080), '-f', 'apps.json'];
    const session = launch(trial, command, { cwd: PROJECT });
    const start = await timed(() => eventually(() => assert.match(session.output(), /Service\b.*app-0/)));
    const client = await KubeClient.connect({ kubeconfig: /--kubeconfig "?(.*?)"? get/.exec(session.output())![1] });
    trial.defer(() => client.close());
    const { until } = await observe(trial, client, Service);
    const reloads = await repeat(5, async (index) => {
      await session.idle();
      save(9000 + index);
      return timed(() => until(items, (now) => now.spec.ports[0].targetPort === 9000 + index));
    });
    return { 'Start, s': start, 'Reload, s': percentile(reloads, 50) };
  },
};
