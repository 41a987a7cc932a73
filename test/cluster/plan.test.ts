import { KubeClient } from 'kindsmith';
import { ConfigMap, Deployment, Namespace, Secret } from 'kindsmith/kinds';
import { join } from 'node:path';
import { sharedControlPlane } from '../../src/testing/control-plane/shared.js';
import { edited, note, noteOperator, project } from '../cli/project.js';
import { eventually } from '../support/eventually.js';
import { kubectl, signedInAs } from '../support/programs.js';
import { runCli, startCli } from '../support/run.js';

const [GROUP, NAMESPACE] = ['plan.example.com', 'plan'];
const PASSWORD = 'correct horse';

const FIRST = edited(noteOperator(GROUP), {
  'reader({ metadata: { name }, spec }: Note) {': 'reader({ metadata: { name }, spec }: Note, ctx) {',
  "{ metadata: { labels: { name } }, spec: { containers: [{ name: 'app', image: 'reader:1' }] } };": `{
      metadata: { labels: { name }, annotations: { sum: ctx.checksum(ctx.child(ConfigMap)) } },
      spec: { containers: [{ name: 'app', image: 'reader:1', env: [{ name: 'A', value: 'a' }, { name: 'B', value: 'b' }] }] },
    };`,
  '// MEMBERS': `@Owns(Secret) login() { return { stringData: { password: '${PASSWORD}', user: 'alice' } }; }
  @Owns(ConfigMap) extra(note: Note) { return { metadata: { name: note.metadata.name + '-extra' }, immutable: true, data: { v: '1' } }; }
  @OnReconcile() report() { console.error('OnReconcile ran'); }
  // MORE`,
});

let kubeconfig, client;
const { cwd, save } = project({ 'first.ts': FIRST, 'note.json': note(GROUP, 'memo', { text: 'hello' }, NAMESPACE) });
const k = (...args) => kubectl(kubeconfig, [`--namespace=${NAMESPACE}`, ...args], { cwd });

let builds = 0;
function plan(changes, ...flags) {
  const entry = `build-${++builds}.ts`;
  save(entry, edited(FIRST, changes));
  return runCli(['plan', entry, ...flags], { cwd });
}
const live = (changes, ...flags) => plan(changes, '--kubeconfig', kubeconfig, '--namespace', NAMESPACE, ...flags);
const changedLines = ({ stdout }) => stdout.match(/^ {4}[-+].*/gm).map((line) => line.trim().replace(/^(.) */, '$1'));
const headings = ({ stdout }) => stdout.match(/^ {2}\w.*/gm).map((line) => line.trim());
const versions = async () =>
  (await Promise.all([ConfigMap, Deployment, Secret].map((kind) => client.list(kind, { namespace: NAMESPACE }))))
    .flat()
    .map(({ metadata }) => metadata.resourceVersion);

describe('with files alone', () => {
  it('shows every child of a new object, with defaults, and no Secret value', async () => {
    const result = await plan({}, '-f', 'note.json');
    expect(headings(result)).toEqual(
      ['ConfigMap plan/memo', 'ConfigMap plan/memo-extra', 'Deployment plan/memo', 'Secret plan/memo'].map(
        (child) => `create ${child}`,
      ),
    );
    expect(changedLines(result)).toEqual(expect.arrayContaining(['+replicas: 1', "+password: '***'"]));
    expect(result.stdout).not.toMatch(new RegExp(`${PASSWORD}|${btoa(PASSWORD)}|kindsmith.dev`));
    expect(result.stderr).toMatch(/\n1 object: 4 to create.\n$/);
    expect(result.stderr).not.toContain('OnReconcile ran');
    expect(result.code).toBe(1);
  });

  it("runs the operator's mutators and converters on them", async () => {
    const old = { apiVersion: 'cache.example.com/v1alpha1', kind: 'Memcached', metadata: { name: 'a' } };
    const input = JSON.stringify({ ...old, spec: { replicas: 4 } });
    const result = await runCli(['plan', 'samples/memcached/operator.ts', '-f', '-'], { input });
    expect(changedLines(result)).toEqual(expect.arrayContaining(['+replicas: 4', '+memory: 80Mi']));
  });

  it('tells a wait from a failure, and keeps text from the terminal', async () => {
    const input = ['wait \u001b[2J', 'throw', 7].map((text, i) => note(GROUP, `n${i}`, { text })).join('---\n');
    const result = await runCli(['plan', 'first.ts', '-f', '-'], { cwd, input });
    expect(headings(result).filter((line) => !line.startsWith('create'))).toEqual([
      'waits wait  [2J',
      'fails cannot do that',
      expect.stringMatching(/^fails The spec is invalid: spec.text/),
    ]);
    expect(result.code).toBe(2);
  });

  it.each([
    [['-f', 'absent.yaml'], /absent.yaml: there is no such file/],
    [['-f', '-'], /No object in the files .* Note \(plan.example.com\/v1\)/],
    [[], /kubeconfig/],
    [['--colour'], /unknown option/],
  ])('exits 2 on %j', async (flags, message) => {
    expect(await plan({}, ...flags)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
  });
});

describe('against a cluster', () => {
  let before;

  beforeAll(async () => {
    ({ kubeconfig } = await sharedControlPlane());
    client = await KubeClient.connect({ kubeconfig });
    await client.create(Namespace, { metadata: { name: NAMESPACE } });
    expect(await live({})).toMatchObject({ code: 0, stderr: expect.stringContaining('0 objects: no changes.') });

    const flags = ['--kubeconfig', kubeconfig, '--namespace', NAMESPACE, '--no-leader-elect'];
    const operator = startCli(['run', 'first.ts', ...flags], { cwd });
    await eventually(() => k('apply', '-f', 'note.json'));
    await eventually(async () => expect(await versions()).toHaveLength(4));
    operator.child.kill();
    await operator.ended;
    await k('set', 'env', 'deployment/memo', 'FOREIGN=theirs');
    before = await versions();
  }, 120_000);

  afterEach(async () => expect(await versions()).toEqual(before));
  afterAll(() => client.close());

  it('finds nothing to do for the running build', async () => {
    expect(await live({})).toEqual({ code: 0, stdout: '', stderr: expect.stringContaining('1 object: no changes.') });
  });

  it("shows a changed and a dropped field, and neither defaults nor someone else's fields", async () => {
    const result = await live({ 'reader:1': 'reader:2', ", { name: 'B', value: 'b' }": '' });
    expect(headings(result)).toEqual(['update Deployment plan/memo']);
    expect(changedLines(result)).toEqual(['-image: reader:1', '+image: reader:2', '-- name: B', '-value: b']);
    expect(result.code).toBe(1);
  });

  it('shows that an edited file would roll the pods', async () => {
    save('edit.json', note(GROUP, 'memo', { text: 'bye' }, NAMESPACE));
    const result = await live({}, '-f', 'edit.json');
    const sums = [expect.stringMatching(/^-sum: /), expect.stringMatching(/^\+sum: /)];
    expect(changedLines(result)).toEqual(['-text: hello', '+text: bye', ...sums]);
  });

  it('masks a Secret, also where its value is copied', async () => {
    const changes = { [PASSWORD]: 'battery staple', "value: 'a'": "value: 'x battery staple'" };
    const [text, json] = await Promise.all([live(changes), live(changes, '--json')]);
    expect(changedLines(text)).toEqual([
      "-value: '[redacted] (before)'",
      '+value: x [redacted]',
      "-password: '*** (before)'",
      "+password: '*** (after)'",
    ]);
    expect(JSON.parse(json.stdout).parents).toMatchObject([
      { kind: 'Note', name: 'memo', changes: [{ kind: 'Deployment' }, { after: { data: { user: '***' } } }] },
    ]);
    for (const value of [PASSWORD, 'battery staple', 'alice']) {
      expect(text.stdout + json.stdout).not.toMatch(new RegExp(`${value}|${btoa(value)}`));
    }
  });

  it('shows a deletion, a replacement and a refusal', async () => {
    const [renamed, replaced, refused] = await Promise.all([
      live({ '-extra': '-other' }),
      live({ "v: '1'": "v: '2'", '@Owns(ConfigMap) extra': '@Owns(ConfigMap, { recreate: true }) extra' }),
      live({ "v: '1'": "v: '2'" }),
    ]);
    expect(headings(renamed)).toEqual(['delete ConfigMap plan/memo-extra', 'create ConfigMap plan/memo-other']);
    expect(headings(replaced)).toEqual(['replace ConfigMap plan/memo-extra']);
    expect(headings(refused)).toEqual([expect.stringMatching(/^fails ConfigMap plan\/memo-extra .*immutable/)]);
    expect([renamed.code, replaced.code, refused.code]).toEqual([1, 1, 2]);
  });

  it('refuses a write by a method', async () => {
    const write = "@Owns(ConfigMap) async sly(_, ctx) { await ctx.patch(ConfigMap, 'memo', { data: { a: 'b' } }); }";
    const result = await live({ '// MORE': write });
    expect(headings(result)).toEqual(['fails A plan writes nothing, so it cannot patch ConfigMap memo.']);
  });

  it('needs no more than the right to read', async () => {
    await k('create', 'serviceaccount', 'reviewer');
    await k('create', 'role', 'reader', '--verb=get,list', `--resource=configmaps,secrets,deployments,notes.${GROUP}`);
    await k('create', 'rolebinding', 'reader', '--role=reader', `--serviceaccount=${NAMESPACE}:reviewer`);
    await signedInAs(kubeconfig, NAMESPACE, 'reviewer', join(cwd, 'reviewer'));
    const result = await plan({ 'reader:1': 'reader:2' }, '--kubeconfig=reviewer', '--namespace', NAMESPACE);
    expect(changedLines(result)).toEqual(['-image: reader:1', '+image: reader:2']);
  });

  it('plans from a saved copy of the cluster', async () => {
    save('saved.yaml', await k('get', `notes.${GROUP},cm,secret,deploy`, '-o=yaml', '--show-managed-fields'));
    expect((await plan({}, '-f', 'saved.yaml')).code).toBe(0);
    const result = await plan({ 'reader:1': 'reader:2' }, '-f', 'saved.yaml');
    expect(changedLines(result)).toEqual(['-image: reader:1', '+image: reader:2']);
  });
});
