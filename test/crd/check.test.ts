import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { outputOf, runCli } from '../support/run.js';
import { scratchProject } from '../support/scratch.js';

const widgets = readFileSync(fileURLToPath(new URL('fixtures/widgets.yaml', import.meta.url)), 'utf8');
const cwd = scratchProject({ 'widgets.yaml': widgets });
const checkAgainst = (input) => runCli(['check', 'api/index.ts', '--against', '-'], { cwd, input });

beforeAll(() => outputOf(runCli(['import', '-', '--out', 'api'], { cwd, input: widgets })));

describe('kindsmith check --against', () => {
  it.concurrent('passes imported classes against the file that they came from', async () => {
    const output = await outputOf(runCli(['check', 'api/index.ts', '--against', 'widgets.yaml'], { cwd }));
    expect(output).toMatch(/^widgets\.[\w.]+: compatible\nNo breaking changes\.\n$/);
  });

  it.concurrent('lists each breaking change with its path, and exits 1', async () => {
    const former = widgets.replace('[fast, safe]', '[fast, safe, slow]').replace('Namespaced', 'Cluster');
    const { code, stdout } = await checkAgainst(`\uFEFF${former.replaceAll('\n', '\r\n')}`);
    expect(stdout).toContain('  scope changes from "Cluster" to "Namespaced"\n  v1 spec.mode: enum loses "slow"\n');
    expect([code, stdout.split('\n').at(-2)]).toEqual([1, '2 breaking changes.']);
  });

  it.concurrent('counts a kind that only the file has', async () => {
    const { code, stdout } = await checkAgainst(widgets.replaceAll('widgets', 'gadgets'));
    expect(stdout).toMatch(/^widgets\.[\w.]+: new\ngadgets\.[\w.]+: kind is removed\n1 breaking change\.\n$/);
    expect(code).toBe(1);
  });

  it.concurrent.each([
    ['bad YAML', 'a: [', /^error: standard input:\d+:\d+: .*\n$/],
    [
      'a file with no CRD',
      '{ apiVersion: v1, kind: Secret }',
      /^error: standard input has no CustomResourceDefinition.*\n$/,
    ],
  ])('refuses %s in one line', async (_name, input, message) => {
    expect(await checkAgainst(input)).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(message) });
  });
});
