// The memcached sample as real processes, on a control plane of its own: its kind is unreadable while they are down.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KubeClient } from 'kindsmith';
import { CustomResourceDefinition, Deployment } from 'kindsmith/kinds';
import { defineKind } from '../../../lib/api/kind.js';
import { startControlPlane } from '../../../src/testing/control-plane/control-plane.js';
import { freePort } from '../../../src/testing/control-plane/free-port.js';
import { eventually } from '../../support/eventually.js';
import { outputOf, ROOT, runCli, startCli } from '../../support/run.js';
import { scratchProject } from '../../support/scratch.js';

const COUNT = 1000;
const CRD = 'memcacheds.cache.example.com';
const [Old, New] = ['v1alpha1', 'v1'].map((version) =>
  defineKind(`cache.example.com/${version}`, 'Memcached', 'memcacheds'),
);

const SAMPLE = join(ROOT, 'samples/memcached');
const cwd = scratchProject({
  'before.ts': `import { Operator } from 'kindsmith';
    import { MemcachedV1alpha1 } from './memcached.v1alpha1.js';
    export default new Operator({ name: 'memcached', resources: [MemcachedV1alpha1] });`,
  'after.ts': readFileSync(join(SAMPLE, 'operator.ts'), 'utf8').replace(
    /import { MemcachedConversion.*|, MemcachedConversion/g,
    '',
  ),
});
cpSync(SAMPLE, cwd, { recursive: true });

const plane = await startControlPlane({ controllers: false });
const client = await KubeClient.connect({ kubeconfig: plane.kubeconfig });
const webhookUrl = `https://127.0.0.1:${await freePort()}`;
const started = [];
afterAll(async () => {
  await Promise.all(started.map(kill));
  client.close();
  await plane.stop();
});

const cli = (...args) => [[...args, '--kubeconfig', plane.kubeconfig], { cwd }];
const kill = ({ child, ended }) => (child.kill('SIGKILL'), ended);
// The controller would rewrite every object by itself, and leave the migration nothing to prove.
const run = (entry) => cli('run', entry, '--webhook-url', webhookUrl, '--selector=served', '--no-leader-elect');
const storedVersions = async () => (await client.get(CustomResourceDefinition, CRD)).status.storedVersions;

async function startUntil(command, text) {
  const running = startCli(...command);
  started.push(running);
  await eventually(() => expect(running.stdout + running.stderr).toContain(text), 120_000);
  return running;
}

it('upgrades, migrates with a kill in the middle, and removes the old version, losing nothing', async () => {
  const first = await startUntil(run('before.ts'), 'Reconciling');
  const expected = new Map();
  const indexes = Array.from({ length: COUNT }).keys();
  const seed = async () => {
    for (const i of indexes) {
      const metadata = { name: `c${i}`, labels: i < 5 ? { served: 'yes' } : {}, annotations: { note: `${i}` } };
      const { uid } = (await client.apply(Old, { metadata, spec: { replicas: i } }, { fieldManager: 'gitops' }))
        .metadata;
      const pods = i % 10 === 9 ? [`pod-${i}`] : undefined;
      if (pods) await client.patchStatus(Old, metadata.name, { status: { nodes: pods } });
      const spec = { size: i, image: 'memcached:1.6-alpine', cacheMiB: 64 };
      expected.set(metadata.name, { uid, annotations: metadata.annotations, spec, pods: pods ?? [] });
    }
  };
  await Promise.all(Array.from({ length: 16 }, seed));
  await kill(first);

  let operator = await startUntil(run('operator.ts'), 'Reconciling');
  await eventually(async () => expect(await client.list(Deployment)).toHaveLength(5));

  // A rollback stops, and leaves the CRD and the webhooks as they are.
  const crd = await client.get(CustomResourceDefinition, CRD);
  expect(await runCli(...run('before.ts'))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('stores objects as v1, which this build does not know'),
  });
  expect(await client.get(CustomResourceDefinition, CRD)).toEqual(crd);
  await expect(client.patch(New, 'c0', { spec: { limitMiB: 1 } })).rejects.toThrow('must be above cacheMiB');

  // Two writers, one for each version, go on throughout. A write that the kill refuses is not counted.
  let writing = true;
  const writers = (async () => {
    for (let turn = 0; writing; turn++) {
      const name = `c${(turn * 37) % COUNT}`;
      const { spec } = expected.get(name);
      const write = (kind, patch, change) =>
        eventually(() => client.patch(kind, name, { spec: patch })).then(() =>
          Object.assign(spec, change, { limitMiB: 80 }),
        );
      await write(New, { image: `image-${turn}` }, { image: `image-${turn}` });
      await write(Old, { replicas: COUNT + turn }, { size: COUNT + turn });
    }
  })();
  try {
    await kill(await startUntil(cli('migrate', 'operator.ts'), `${CRD}: 100 of ${COUNT}`));
    await kill(operator);
    expect(await storedVersions()).toEqual(['v1alpha1', 'v1']);
    operator = await startUntil(run('operator.ts'), 'Reconciling');
    expect(await outputOf(runCli(...cli('migrate', 'operator.ts')))).toContain('v1alpha1 can now be removed');
  } finally {
    writing = false;
    await writers;
  }
  expect(await storedVersions()).toEqual(['v1']);

  await kill(operator);
  await startUntil(run('after.ts'), 'Reconciling');
  await outputOf(runCli(...cli('replace-crds', 'after.ts')));
  const { spec } = await client.get(CustomResourceDefinition, CRD);
  expect([spec.versions.map(({ name }) => name), spec.conversion]).toEqual([['v1'], { strategy: 'None' }]);
  await eventually(() => expect(client.get(Old, 'c0')).rejects.toMatchObject({ code: 404 }));

  const found = (await client.list(New)).map(({ metadata: { name, uid, annotations }, spec, status }) => [
    name,
    { uid, annotations, spec, pods: status?.pods ?? [] },
  ]);
  expect(Object.fromEntries(found)).toEqual(Object.fromEntries(expected));
  // The server refuses an apply to an object whose managedFields name a version that is gone.
  for (const name of ['c0', 'c37', 'c998']) {
    const applied = await client.apply(New, { metadata: { name }, spec: { size: 7 } }, { fieldManager: 'gitops' });
    expect(applied.spec.size).toBe(7);
  }
}, 240_000);
