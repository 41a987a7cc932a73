import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { IsInt, IsString, Min } from 'class-validator';
import { CustomResource, Field, PrinterColumn, Resource, ResourceStatus, Spec, Status } from 'kindsmith';
import { generateCrd } from '../../src/crd/generate.js';
import { toYaml } from '../../src/files/yaml.js';
import { groupCrds } from '../../src/model/crds.js';
import { resourceModel } from '../../src/model/resource.js';
import { outputOf, run, runCli, TSC } from '../support/run.js';
import { scratchProject } from '../support/scratch.js';
import { OldSite, Policy, Site } from './fixtures/showcase.js';

const crdsOf = (...types) => groupCrds(types.map(resourceModel)).map(generateCrd);

it('makes a CRD of a class, with nothing else said', () => {
  class HelloAppSpec {
    @Field({ description: 'Container image to run.' }) @IsString() image!: string;
    @IsInt() @Min(0) size = 1;
  }
  class HelloAppStatus extends ResourceStatus {
    @PrinterColumn('Available') @IsInt() readyReplicas?: number;
  }
  @CustomResource({ group: 'apps.example.com', version: 'v1' })
  class HelloApp extends Resource {
    @Spec() spec!: HelloAppSpec;
    @Status() status!: HelloAppStatus;
  }

  const [{ metadata, spec }] = crdsOf(HelloApp);
  const [{ schema, additionalPrinterColumns, ...version }] = spec.versions;
  expect(metadata).toEqual({ name: 'helloapps.apps.example.com' });
  expect(spec.names).toEqual({ kind: 'HelloApp', listKind: 'HelloAppList', plural: 'helloapps', singular: 'helloapp' });
  expect(version).toEqual({ name: 'v1', served: true, storage: true, subresources: { status: {} } });
  expect(additionalPrinterColumns.map(({ name, type }) => `${name} ${type}`)).toEqual([
    'Available integer',
    'Ready string',
    'Age date',
  ]);
  expect(schema.openAPIV3Schema.properties.spec).toEqual({
    type: 'object',
    required: ['image'],
    properties: {
      image: { type: 'string', description: 'Container image to run.' },
      size: { type: 'integer', minimum: 0, default: 1 },
    },
  });
});

it('puts the versions of a kind into one CRD, and leaves out the kinds of others', () => {
  @CustomResource({ group: 'cert-manager.io', version: 'v1', external: true })
  class Issuer extends Resource {}

  const [site, policy, ...rest] = crdsOf(OldSite, Issuer, Policy, Site, Site);
  expect(site.metadata.labels).toEqual({ team: 'web' });
  expect(site.spec.versions).toMatchObject([
    { name: 'v1beta1', served: false, storage: false, deprecated: true, deprecationWarning: 'Use v1.' },
    { name: 'v1', served: true, storage: true },
  ]);
  expect([policy.metadata.name, policy.spec.scope, rest]).toEqual(['policies.showcase.example.com', 'Cluster', []]);
});

describe('the same classes give the same CRD', () => {
  const source = `${readFileSync(new URL('fixtures/showcase.ts', import.meta.url), 'utf8')}
    import { Operator } from 'kindsmith';
    export default new Operator({ name: 'showcase', controllers: [], resources: [Site, OldSite, Policy] });`;
  const expectSame = async (entry) =>
    expect(await outputOf(runCli(['crds', entry]))).toBe(toYaml(...crdsOf(Site, OldSite, Policy)));

  it('from oxc as from swc', () => expectSame(join(scratchProject({ 'operator.ts': source }), 'operator.ts')));

  it.each([
    ['with metadata', '--emitDecoratorMetadata --target es2026'],
    ['without metadata or declared fields', '--target es2020'],
  ])('from tsc %s', async (_name, flags) => {
    const cwd = scratchProject({ 'operator.mts': source });
    const args = `operator.mts --noCheck --module nodenext --experimentalDecorators ${flags}`.split(' ');
    await outputOf(run(process.execPath, [TSC, ...args], { cwd }));
    await expectSame(join(cwd, 'operator.mjs'));
  });
});
