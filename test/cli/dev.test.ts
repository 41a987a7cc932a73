import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { eventually } from '../support/eventually.js';
import { kubectl } from '../support/programs.js';
import { startCli } from '../support/run.js';
import { scratchFolder } from '../support/scratch.js';
import { note, noteOperator, project } from './project.js';

const GROUP = 'dev.example.com';
const VALIDATOR = `class Censor {
  @OnValidate(Note)
  check(note: Note) {
    if (note.spec.text === 'rude') throw new Error('mind your language');
  }
}`;

// One session, since each has a control plane of its own. The tests are its steps, in order.
describe('kindsmith dev on the local control plane', () => {
  const files = project({ 'operator.ts': noteOperator(GROUP), 'notes/a.json': note(GROUP, 'a', { text: 'one' }) });
  const temporary = scratchFolder();
  let dev, kubeconfig;
  const k = (line, input?) => kubectl(kubeconfig, line.split(' '), { input });
  const shows = (line, text) => eventually(async () => expect(await k(line)).toBe(text));
  const image = 'get deployment a -o jsonpath={.spec.template.spec.containers[0].image}';

  /** Does something, and waits until that makes dev say this. */
  async function says(pattern, action) {
    const from = dev.stderr.length;
    action();
    await eventually(() => expect(dev.stderr.slice(from)).toMatch(pattern));
  }
  const reload = (changes) => says(/^Reloaded in \d+ ms/m, () => files.edit('operator.ts', changes));

  beforeAll(async () => {
    dev = startCli(['dev', 'operator.ts', '-f', 'notes'], { cwd: files.cwd, env: { TMPDIR: temporary } });
    await eventually(() => expect(dev.stderr).toContain('Watching for saves'), 110_000);
    kubeconfig = /--kubeconfig "?(.*?)"? get notes/.exec(dev.stderr)[1];
  }, 120_000);
  afterAll(() => dev.child.kill('SIGKILL'));

  it('marks workloads ready, says so, and shows each object with its children', async () => {
    const tree = `Note default/a           Ready
├─ ConfigMap default/a   Ready
└─ Deployment default/a  Ready  1/1  reader:1
`;
    await eventually(() => expect(dev.stdout).toContain(tree));
    expect(dev.stderr).toContain('workloads are marked ready');
  });

  it('runs saved code on the same cluster, and keeps what kubectl changed', async () => {
    await k('patch note a --type merge -p {"spec":{"text":"edited"}}');
    await reload({ 'reader:1': 'reader:2' });
    await shows(image, 'reader:2');
    await shows('get configmap a -o jsonpath={.data.text}', 'edited');
  });

  it('keeps the former code running through a compile error', async () => {
    await says(/^error: operator\.ts:\d+:\d+: .*\nThe former code goes on running/m, () =>
      files.edit('operator.ts', { '// MEMBERS': 'oops(' }),
    );
    await k('delete configmap a');
    await shows('get configmap a -o name', 'configmap/a\n');
    await reload({ 'oops(': '// MEMBERS' });
  });

  it('applies a new file of the folder, in a namespace that it makes', async () => {
    files.save('notes/b.yaml', note(GROUP, 'b', { text: 'two' }, 'elsewhere'));
    await eventually(() => expect(dev.stdout).toContain('Deployment elsewhere/b  Ready'));
  });

  it('removes the children of a deleted object', async () => {
    await k('delete note b -n elsewhere');
    await shows('get configmap,deployment -n elsewhere -o name', '');
    await eventually(() => expect(dev.stdout).toContain('Note elsewhere/b  Gone'));
  });

  it('serves a new webhook on loopback, and withdraws it with its code', async () => {
    await reload({ '// CLASSES': VALIDATOR, 'controllers:': 'webhooks: [Censor], controllers:' });
    const url = await k('get validatingwebhookconfigurations -o jsonpath={..url}');
    expect(url).toMatch(/^https:\/\/127\.0\.0\.1:\d+\//);
    const tryRude = () => k('create --dry-run=server -f -', note(GROUP, 'c', { text: 'rude' }));
    await eventually(() => expect(tryRude()).rejects.toThrow('mind your language'));
    await reload({ 'webhooks: [Censor], ': '' });
    await eventually(tryRude);
  });

  it('makes the CRD follow a change of type, and applies the mended object', async () => {
    await reload({ '@IsInt() size = 1': "@IsString() size = '1'" });
    await shows(`get crd notes.${GROUP} -o jsonpath={..size.type}`, 'string');
    files.save('notes/a.json', note(GROUP, 'a', { text: 'one', size: '4' }));
    await shows('get deployment a -o jsonpath={.status.readyReplicas}', '4');
  });

  it('leaves no server and no folder after Ctrl-C', async () => {
    const { port } = new URL(await k('config view -o jsonpath={..server}'));
    dev.child.kill('SIGINT');
    expect((await dev.ended).code).toBe(0);
    expect(readdirSync(temporary)).toEqual([]);
    await expect(once(connect(Number(port), '127.0.0.1'), 'connect')).rejects.toThrow('ECONNREFUSED');
  });
});
