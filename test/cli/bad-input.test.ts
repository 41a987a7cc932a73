import { freePort } from '../../src/testing/control-plane/free-port.js';
import { sharedControlPlane } from '../../src/testing/control-plane/shared.js';
import { kubeconfigFile } from '../support/fake-server.js';
import { runCli } from '../support/run.js';
import { edited, expectRefusal, noteOperator, project } from './project.js';

const OPERATOR = noteOperator('bad-input.example.com');
const SIZE = '@IsInt() size = 1;';
const IMPORTS = `import { Type } from 'class-transformer';
  import { IsOptional, ValidateNested } from 'class-validator';
  import { Rule } from 'kindsmith';
  import { inject } from 'tsyringe';
  class NoteSpec`;

function cli(args, changes = {}, files = {}) {
  const { cwd } = project({ 'operator.ts': edited(OPERATOR, { 'class NoteSpec': IMPORTS, ...changes }), ...files });
  return runCli(args, { cwd, env: { KUBECONFIG: undefined, HOME: cwd, USERPROFILE: cwd } });
}

const tsconfig = (compilerOptions) => ({ 'tsconfig.json': JSON.stringify({ compilerOptions }) });

describe('a mistake gives one line with its cause and its fix', () => {
  it.concurrent.each([
    ['a property with no decorator', { [SIZE]: 'size = 1;' }, /NoteSpec\.size: has no decorator.*Give it a type/],
    ['a property with no clear type', { [SIZE]: '@IsOptional() size?: number;' }, /NoteSpec\.size: .*type.*@IsInt/],
    [
      'a recursive class',
      { [SIZE]: '@IsOptional() @ValidateNested() @Type(() => NoteSpec) next?: NoteSpec;' },
      /NoteSpec\.next: NoteSpec contains itself.*Use @Field/,
    ],
    [
      'a default that is not constant',
      { [SIZE]: '@IsInt() size = Date.now();' },
      /NoteSpec\.size: .*default is a constant\. Remove it/,
    ],
    ['a bad group', { 'bad-input.example.com': 'Notes' }, /Note: .*group "Notes"\. Use a domain/],
    ['a bad plural', { "version: 'v1'": "version: 'v1', plural: 'My Notes'" }, /Note: .*plural "My Notes"\. Use up to/],
    ["a bad operator's name", { "name: 'notes'": "name: 'My Notes'" }, /"My Notes" cannot be the name.*Use up to/],
    [
      'two classes for one kind and version',
      {
        '// CLASSES': `@CustomResource({ group: 'bad-input.example.com', version: 'v1', kind: 'Note' })
          class Twin extends Resource {}`,
        'controllers:': 'resources: [Twin], controllers:',
      },
      /Note and Twin: both declare.*Change the version/,
    ],
    ['no default export', { 'export default': 'export const operator =' }, /operator\.ts: it has no default.*Write/],
    ['a default export of another sort', { 'new Operator(': '(' }, /is not an Operator\. Write/],
    ['a syntax error', { [SIZE]: '@IsInt() size = ;' }, /operator\.ts:12:\d+: Unexpected token/],
    ['a missing import', { '// CLASSES': "import './gone.js';" }, /cannot find '\.\/gone\.js'\. Correct the path/],
    ['an error while loading', { '// CLASSES': "throw new Error('no licence');" }, /operator\.ts:37: no licence/],
  ])('%s', async (_name, changes, message) => {
    expectRefusal(await cli(['crds', 'operator.ts'], changes), message);
  });

  it.concurrent('standard decorators', async () => {
    const result = await cli(['crds', 'operator.ts'], {}, tsconfig({ target: 'es2026' }));
    expectRefusal(result, /standard decorators.*Set "experimentalDecorators".* in tsconfig\.json/);
  });

  it.concurrent('missing metadata', async () => {
    const result = await cli(['crds', 'operator.ts'], {}, tsconfig({ experimentalDecorators: true }));
    expectRefusal(result, /Note\.spec: .*emitDecoratorMetadata/);
  });

  it.concurrent('a broken tsconfig.json', async () => {
    expectRefusal(
      await cli(['crds', 'operator.ts'], {}, { 'tsconfig.json': '{"a":' }),
      /: tsconfig\.json: .*line 1.*Mend/,
    );
  });

  it.concurrent.each(['run', 'dev'])('a missing entry for %s', async (command) => {
    expectRefusal(await cli([command, 'gone.ts']), /gone\.ts: there is no such file\. Name the file/);
  });

  it.concurrent.each(['run', 'build'])('an unresolvable dependency for %s', async (command) => {
    const flags = command === 'run' ? ['--kubeconfig', (await sharedControlPlane()).kubeconfig] : ['--out', 'out.js'];
    const changes = { '// MEMBERS': "constructor(@inject('mailer') mailer: unknown) {}" };
    const message = /NoteController, constructor parameter 1: nothing provides "mailer"\. Add it/;
    expectRefusal(await cli([command, 'operator.ts', ...flags], changes), message);
  });

  it.concurrent('no kubeconfig', async () => {
    expectRefusal(await cli(['run', 'operator.ts']), /no kubeconfig and no pod credentials\. Pass --kubeconfig/);
  });

  it.concurrent('a server that cannot be reached', async () => {
    const kubeconfig = kubeconfigFile({ server: `https://127.0.0.1:${await freePort()}` });
    expectRefusal(
      await cli(['run', 'operator.ts', '--kubeconfig', kubeconfig]),
      /Cannot reach the API server at .*ECONNREFUSED.*Check that/,
    );
  });

  it.concurrent('a server that refuses the CRD', async () => {
    const { kubeconfig } = await sharedControlPlane();
    const changes = { [SIZE]: `@Rule('self.nonsense > 1') ${SIZE}` };
    expectRefusal(
      await cli(['run', 'operator.ts', '--kubeconfig', kubeconfig], changes),
      /refused CRD .*NoteSpec\.size: .*compil/,
    );
  });
});
