import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sharedControlPlane } from '../../../src/testing/control-plane/shared.js';
import { eventually } from '../../support/eventually.js';
import { kubectl } from '../../support/programs.js';
import { outputOf, runCli, startCli } from '../../support/run.js';
import { scratchProject } from '../../support/scratch.js';
import { account, specOf, widgets } from './builds.js';

const OLD = '@IsInt() size = 1; @IsOptional() @IsString() legacy?: string;';
const NEW = '@IsInt() @Max(5) size = 1;';

/** An operator whose spec has these fields. It copies the size into its status. */
const source = (group, fields) => `
  import { IsInt, IsOptional, IsString, Max } from 'class-validator';
  import * as k from 'kindsmith';

  class WidgetSpec { ${fields} }
  class WidgetStatus extends k.ResourceStatus { @IsInt() size?: number; }

  @k.CustomResource({ group: '${group}', version: 'v1' })
  class Widget extends k.Resource {
    @k.Spec() spec!: WidgetSpec;
    @k.Status() status!: WidgetStatus;
  }

  @k.Controller(Widget)
  class Widgets {
    @k.OnReconcile() report(widget: Widget) { widget.status.size = widget.spec.size; }
  }

  export default new k.Operator({ name: 'widgets', controllers: [Widgets] });`;

async function project() {
  const all = await widgets();
  const { kubeconfig } = await sharedControlPlane();
  const cwd = scratchProject({ 'old.ts': source(all.group, OLD), 'new.ts': source(all.group, NEW) });
  const cli = (...args) => runCli([...args, '--kubeconfig', kubeconfig], { cwd });
  const create = (name, spec) => all.client.create(all.kind(), { metadata: { name }, spec });
  const read = (name) => all.client.get(all.kind(), name);

  /** Runs an entry until `check` passes, and gives its log. */
  async function runUntil(entry, check, flags = ['--kubeconfig', kubeconfig]) {
    const operator = startCli(['run', entry, '--no-leader-elect', ...flags], { cwd });
    try {
      await eventually(check, 60_000);
    } finally {
      operator.child.kill();
    }
    const { stdout, stderr } = await operator.ended;
    return stdout + stderr;
  }

  async function install(entry) {
    const input = await outputOf(runCli(['crds', entry], { cwd }));
    await kubectl(kubeconfig, ['apply', '--server-side', '-f', '-'], { input });
    await eventually(() => all.client.list(all.kind()));
  }
  return { ...all, cwd, cli, create, read, runUntil, install };
}

it.concurrent('a field that a release drops keeps its values until replace-crds is forced', async () => {
  const { cli, create, read, runUntil, install, live, name } = await project();
  await install('old.ts');
  await Promise.all([create('large', { size: 9 }), create('old', { legacy: 'x' }), create('fine', { size: 2 })]);

  expect(await cli('check', 'new.ts')).toEqual({
    code: 1,
    stderr: '',
    stdout: `${name}: 2 breaking changes
  v1 spec.legacy: field is removed
  v1 spec.size: new maximum 5
  Widget default/large (v1)
    spec.size: Invalid value: 9: spec.size in body should be less than or equal to 5
  Widget default/old (v1)
    spec.legacy: has a value that would be dropped
  Affects 2 stored objects.
2 breaking changes.
`,
  });

  const log = await runUntil('new.ts', async () => {
    expect(await read('old')).toMatchObject({ spec: { legacy: 'x' }, status: { size: 1 } });
    expect((await read('large')).status.conditions).toMatchObject([{ reason: 'InvalidSpec' }]);
  });
  expect(log).toContain('It keeps what this build lacks: v1 spec.legacy');

  expect(await cli('replace-crds', 'new.ts')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Nothing was replaced, since that affects 2 stored objects'),
  });
  expect(specOf(await live()).properties).toHaveProperty('legacy');

  expect(await outputOf(cli('replace-crds', 'new.ts', '--force'))).toContain(`Replaced CRD ${name}.`);
  expect(Object.keys(specOf(await live()).properties)).toEqual(['size']);
  expect(await outputOf(cli('check', 'new.ts'))).toBe(`${name}: compatible\nNo breaking changes.\n`);
});

it.concurrent('with --no-publish-crds an operator runs without the right to write its CRD, if that fits', async () => {
  const { create, read, runUntil, install, live, name, group, cwd } = await project();
  const { config, grant } = await account(name);
  await grant(['get'], { apiGroups: [group], resources: ['*'], verbs: ['*'] });
  const limited = join(cwd, 'kubeconfig');
  writeFileSync(limited, config.exportConfig());
  const flags = ['--kubeconfig', limited, '--no-publish-crds'];
  const refusal = async (entry) => {
    const { code, stdout, stderr } = await runCli(['run', entry, '--no-leader-elect', ...flags], { cwd });
    return `exit ${code}: ${stdout}${stderr}`;
  };
  await eventually(async () => expect(await refusal('new.ts')).toMatch(/^exit 1: .*is not installed, and publishing/s));

  await install('new.ts');
  const before = await live();
  await create('one', { size: 3 });
  await runUntil('new.ts', async () => expect((await read('one')).status.size).toBe(3), flags);
  expect(await refusal('old.ts')).toMatch(/^exit 1: .*lacks v1 spec\.legacy \(WidgetSpec\.legacy\)/s);
  expect((await live()).metadata.generation).toBe(before.metadata.generation);
});
