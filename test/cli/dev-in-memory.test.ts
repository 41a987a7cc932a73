import { loadAll } from 'js-yaml';
import { eventually } from '../support/eventually.js';
import { fakeServer } from '../support/fake-server.js';
import { runCli, startCli } from '../support/run.js';
import { scratchFolder } from '../support/scratch.js';
import { edited, expectRefusal, note, noteOperator, project } from './project.js';

const GROUP = 'dev.example.com';
const NOTE = note(GROUP, 'a', { text: 'one' });

function once(input, changes = {}, ...flags) {
  const { cwd } = project({ 'operator.ts': edited(noteOperator(GROUP), changes) });
  return runCli(['dev', 'operator.ts', '-f', '-', '--once', '--in-memory', ...flags], { cwd, input });
}

describe('kindsmith dev --once', () => {
  it('says so and runs in memory where no control plane can be had', async () => {
    const { url } = await fakeServer((_request, response) => response.writeHead(404).end());
    const env = { KUBEBUILDER_ASSETS: '', PATH: '', XDG_CACHE_HOME: scratchFolder(), KINDSMITH_ENVTEST_INDEX: url };
    const args = ['dev', 'samples/hello-app/operator.ts', '-f', 'samples/hello-app/sample.yaml', '--once'];
    const { code, stdout, stderr } = await runCli(args, { env });
    expect(stderr).toMatch(/Cannot get etcd and kube-apiserver .*404.*\nRunning on the in-memory API/);
    expect(stdout).toBe('HelloApp default/web       Ready\n└─ Deployment default/web  Ready  3/3  nginx:1.29\n');
    expect(code).toBe(0);
  });

  it.concurrent('prints whole objects as YAML, without the values of Secrets', async () => {
    const members = { '// MEMBERS': "@Owns(Secret) key() { return { stringData: { password: 'hunter2' } }; }" };
    const objects = loadAll((await once(NOTE, members, '-o', 'yaml')).stdout);
    expect(objects.map(({ kind }) => kind)).toEqual(['Note', 'ConfigMap', 'Deployment', 'Secret']);
    expect([objects[1].data, objects[3].data]).toEqual([{ text: 'one' }, { password: '***' }]);
  });

  it.concurrent('shows why an object waits, as plain text, and exits 0', async () => {
    const { code, stdout } = await once(note(GROUP, 'a', { text: 'wait\u001b[2J\nmore' }));
    expect(stdout).toMatch(/^Note default\/a {2}Not ready {2}Patience: .*wait \[2J more\n$/);
    expect(code).toBe(0);
  });

  it.concurrent('exits 1 for refused objects and failed passes, and handles the rest', async () => {
    const unknown = '{"apiVersion":"v1","kind":"Nonsense","metadata":{"name":"x"}}\n';
    const input = [note(GROUP, 'bad', { text: 7 }), unknown, note(GROUP, 'fails', { text: 'throw' }), NOTE];
    const { code, stdout, stderr } = await once(input.join('---\n'));
    expect(stderr.match(/^error: .*/gm)).toEqual([
      expect.stringMatching(/standard input: Note bad: .*spec\.text/),
      expect.stringMatching(/standard input: Nonsense x: v1 has no such kind/),
      'error: The last pass of Note default/fails failed.',
    ]);
    expect(stdout).toMatch(/^Note default\/a +Ready$/m);
    expect(code).toBe(1);
  });

  it.concurrent("stands in for the CRD of someone else's kind", async () => {
    const { stdout } = await once(NOTE, {
      'class NoteSpec': `import { defineKind } from 'kindsmith';
        const Route = defineKind('net.example.org/v1', 'Route', 'routes');
        class NoteSpec`,
      '// MEMBERS': "@Owns(Route) route() { return { spec: { host: 'a' } }; }",
    });
    expect(stdout).toMatch(/^└─ Route default\/a +Ready$/m);
  });

  it.concurrent('refuses broken YAML before it starts a cluster', async () => {
    expectRefusal(await once('a: [\n'), /standard input:\d+:\d+: .*Mend the YAML/);
  });
});

describe('kindsmith dev', () => {
  it.concurrent('finds an import that is written later, and outlives a stuck pass and a stray error', async () => {
    const stuck = `@OnReconcile() hang() {
      Promise.reject(new Error('stray'));
      return new Promise(() => {});
    }`;
    const files = project({ 'operator.ts': edited(noteOperator(GROUP), { '// MEMBERS': stuck }), 'a.json': NOTE });
    const dev = startCli(['dev', 'operator.ts', '-f', 'a.json', '--in-memory'], { cwd: files.cwd });
    try {
      await eventually(() => expect(dev.stderr).toContain('stray'));
      files.edit('operator.ts', {
        [stuck]: '',
        "'reader:1'": 'image',
        '// CLASSES': "import { image } from './i.js';",
      });
      await eventually(() => expect(dev.stderr).toContain("cannot find './i.js'"));
      files.save('i.ts', "export const image = 'reader:2';");
      // Sooner than the 20 seconds that a pass gets when an operator stops.
      await eventually(() => expect(dev.stdout).toContain('Ready  1/1  reader:2'), 15_000);
      files.save('i.ts', "export const image = 'reader:3';");
      await eventually(() => expect(dev.stdout).toContain('Ready  1/1  reader:3'));
    } finally {
      dev.child.kill('SIGTERM');
    }
    expect((await dev.ended).code).toBe(0);
  });
});
