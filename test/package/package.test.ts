// The package as a user gets it: packed, and installed in an empty folder.
import { readFileSync, writeFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { extract } from 'tar';
import { ownPackage } from '../../src/cli/own-package.js';
import { writeFiles } from '../../src/files/write-files.js';
import { examplesOf } from '../support/examples.js';
import { outputOf, ROOT, run } from '../support/run.js';
import { scratchFolder, scratchProject } from '../support/scratch.js';

const cwd = join(scratchFolder(), 'shop');
const npm = (args, options = {}) => outputOf(run('npm', args.split(' '), { cwd, ...options }));
const kindsmith = (args) => npm(`exec --offline -- kindsmith ${args}`);

beforeAll(async () => {
  const unpacked = scratchProject({});
  // Without scripts, or it would build again under the feet of the other tests.
  const tarball = await npm(`pack --silent --ignore-scripts --pack-destination ${unpacked}`, { cwd: ROOT });
  await extract({ file: join(unpacked, tarball.trim()), cwd: unpacked });
  const packed = (args, folder) =>
    outputOf(
      run(process.execPath, [join(unpacked, 'package/dist/src/cli/main.js'), ...args.split(' ')], { cwd: folder }),
    );
  await packed(`init ${cwd} --domain example.com`, unpacked);
  await packed('create api --group apps --version v1 --kind WebApp', cwd);
  await npm(`install --prefer-offline --no-audit --no-fund --save-dev vitest@${ownPackage.devDependencies.vitest}`);

  // The tutorial goes on in this project, and the other pages' tests run beside it.
  const folders = {
    'docs/tutorial.md': '',
    'README.md': 'src/readme',
    'docs/testing.md': 'src/testing',
    'docs/versions.md': 'src/versions',
  };
  for (const [page, folder] of Object.entries(folders)) {
    await writeFiles(join(cwd, folder), Object.fromEntries(examplesOf(page)), { overwrite: true });
  }
  await kindsmith('create api --group apps --version v1 --kind Tenant --cluster-scoped');
  await kindsmith('create webhook --kind WebApp');
  await kindsmith('create webhook --kind WebApp --spoke v1alpha1');
  writeFileSync(
    join(cwd, 'src/injection.test.ts'),
    `import { Operator } from 'kindsmith';
import { resolve } from 'kindsmith/testing';
import { inject, injectable } from 'tsyringe';

@injectable()
class Greeter {
  constructor(@inject('name') readonly name: string) {}
}

it('injects', () => {
  const operator = new Operator({ name: 'a', controllers: [], providers: [Greeter, { provide: 'name', useValue: 'b' }] });
  expect(resolve(operator, Greeter).name).toBe('b');
});
`,
  );
}, 400_000);

it('type-checks', async () => {
  expect(await npm('run --silent typecheck')).toBe('');
});

it('passes its tests under jest', async () => {
  const { numPassedTests, success } = JSON.parse(await npm('test --silent -- --json'));
  expect(success).toBe(true);
  expect(numPassedTests).toBeGreaterThan(10);
}, 120_000);

it('passes them under vitest', async () => {
  await npm('exec --offline -- vitest run --globals --reporter=json --outputFile=vitest.json');
  const { numPassedTests, success } = JSON.parse(readFileSync(join(cwd, 'vitest.json'), 'utf8'));
  expect(success).toBe(true);
  expect(numPassedTests).toBeGreaterThan(10);
}, 120_000);

it('runs the operator, and gives its manifests', async () => {
  expect(await kindsmith('dev src/operator.ts -f samples --once --in-memory')).toMatch(/Deployment default\/web-app/);
  expect(await kindsmith('manifests src/operator.ts --image shop:1')).toContain('name: webapps.apps.example.com');
});

it('builds one file, without the commands or the test kit, that runs with no node_modules', async () => {
  await npm('run build');
  const alone = join(scratchFolder(), 'operator.js');
  await cp(join(cwd, 'dist/operator.js'), alone);
  expect(readFileSync(alone, 'utf8')).not.toMatch(/class TestCluster|TestCluster = class|rolldown\(/);
  const { code, stderr } = await run(process.execPath, [alone], { cwd: '/' });
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/^error: .*kubeconfig.*\n$/) });
});

it('never overwrites', async () => {
  await expect(kindsmith('create api --group apps --version v1 --kind WebApp')).rejects.toThrow('already');
});
