import 'reflect-metadata';
import { Type } from 'class-transformer';
import { ArrayMaxSize, IsArray, IsInt, IsString, MaxLength, ValidateNested } from 'class-validator';
import { KubeClient } from '../../../lib/client/kube-client.js';
import { InputError } from '../../../lib/input-error.js';
import { Rule } from '../../../src/decorators/rules.js';
import { eventually } from '../../support/eventually.js';
import { account, boot, specOf, widgets } from './builds.js';

class Small {
  @IsInt() size = 1;
}

async function refusalOf(spec, options?) {
  const error = await boot((await widgets()).build(spec, options)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).not.toContain('\n');
  return error.message.replace(/^The API server refused CRD \S+ /, '');
}

const UNIQUE = 'self.all(a, self.exists_one(b, a == b))';

it('names the class, the property and the missing bounds of a rule that costs too much', async () => {
  class Unbounded {
    @Rule(UNIQUE) @IsArray() @IsString({ each: true }) hosts!: string[];
  }
  class Bounded {
    @Rule(UNIQUE) @ArrayMaxSize(50) @MaxLength(253, { each: true }) @IsString({ each: true }) hosts!: string[];
  }
  expect(await refusalOf(Unbounded)).toBe(
    `Unbounded.hosts: the rule "${UNIQUE}" may cost more than the server allows. ` +
      'Add @ArrayMaxSize(n) to Unbounded.hosts, @MaxLength(n, { each: true }) to Unbounded.hosts.',
  );
  expect((await boot((await widgets()).build(Bounded))).writes).toBe(1);
});

it('names the unbounded list around a rule that costs too much', async () => {
  @Rule("self.host.matches('^[a-z]+$')")
  class Route {
    @IsString() host!: string;
    @IsString() note!: string;
  }
  class Routes {
    @IsArray() @ValidateNested({ each: true }) @Type(() => Route) routes!: Route[];
  }
  expect(await refusalOf({ v1: Small, v2: Routes })).toMatch(
    /Add @ArrayMaxSize\(n\) to Routes\.routes, @MaxLength\(n\) to Route\.host\.$/,
  );
});

it('names the property of a rule that does not compile', async () => {
  class Mistyped {
    @Rule("self.startsWith('a')") @IsInt() size!: number;
  }
  expect(await refusalOf(Mistyped)).toMatch(
    /^Mistyped\.size: the rule "self\.startsWith\('a'\)": compilation failed: .*no matching overload/,
  );
});

it.each([2, 4])('names the largest properties of a CRD of %d MiB', async (mib) => {
  const adjust = (crd) => (specOf(crd).properties.size.description = 'x'.repeat(mib * 2 ** 20));
  expect(await refusalOf(Small, { adjust })).toMatch(
    /^it is \d+ KiB, and etcd stores 1536 KiB.* Small\.size \(\d+ KiB\)/,
  );
});

it('says which name is taken by another CRD', async () => {
  const { build } = await widgets();
  await boot(build(Small));
  await expect(boot(build(Small, { plural: 'others', singular: 'other' }))).rejects.toThrow(
    /cannot be served: "Widget.*" is already in use/,
  );
});

it('needs only get, create and patch on its own CRD, and only get when publishing is turned off', async () => {
  const { build, name } = await widgets();
  const { config, grant } = await account(name);
  const client = await KubeClient.connect({ kubeconfig: config });

  await grant(['get']);
  await eventually(() =>
    expect(boot(build(Small), { client })).rejects.toThrow(/cannot patch resource.*--no-publish-crds/),
  );
  await grant(['get', 'create', 'patch']);
  await eventually(() => boot(build(Small), { client }));
  expect((await boot(build(Small, { shortNames: ['sml'] }), { client })).warning).toBe('');
  await grant(['get']);
  expect((await boot(build(Small), { client, write: false })).requests).toEqual(['get']);
  client.close();
});
