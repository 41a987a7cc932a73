import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { importCrds } from '../../src/crd/import/import-crds.js';
import { readCrds } from '../../src/files/read-crds.js';
import { runCli } from '../support/run.js';
import { scratchFolder } from '../support/scratch.js';

const WIDGETS = fileURLToPath(new URL('fixtures/widgets.yaml', import.meta.url));
const ODDITIES = fileURLToPath(new URL('fixtures/oddities.yaml', import.meta.url));

describe('imported classes', () => {
  it('are one for each shape, across fields and versions', async () => {
    const { files } = importCrds(await readCrds(WIDGETS));
    expect(Object.keys(files)).toEqual(['widget.ts', 'index.ts']);
    expect(files['widget.ts'].match(/(?<=^export class )\w+/gm)).toEqual([
      'Mirror',
      'WidgetSpec',
      'WidgetStatus',
      'Widget',
      'WidgetV1alpha1Spec',
      'WidgetV1alpha1',
    ]);
  });

  it('use class-validator and initializers wherever those can say it', async () => {
    const source = importCrds(await readCrds(WIDGETS)).files['widget.ts'];
    expect(source).toContain('  @IsString()\n  @MinLength(1)\n  @Matches(/^[a-z./]+$/)\n  host!: string;');
    expect(source).toContain("  @Field({ format: 'int32' })\n  @IsInt()\n  @Min(1)\n  @Max(65535)\n  port = 80;");
    expect(source).toContain("  @IsIn(['fast', 'safe'])\n  mode!: 'fast' | 'safe';");
    expect(source).toContain("labels: { team: 'shop' },");
  });

  it('give odd keys a plain property, and kinds of one name a file each', async () => {
    const { files, dropped } = importCrds(await readCrds(ODDITIES));
    expect(Object.keys(files)).toEqual(['object.ts', 'object-other-example-com.ts', 'index.ts']);
    expect(files['object.ts']).toContain(
      "@Expose({ name: 'constructor' })\n  @IsString()\n  constructorField = 'made';",
    );
    expect(dropped).toEqual(['x-descriptors']);
  });

  it("are marked as someone else's in every version", async () => {
    const source = importCrds(await readCrds(WIDGETS), { external: true }).files['widget.ts'];
    expect(source.match(/external: true/g)).toHaveLength(2);
  });

  it.each([
    ['mode: { type: string,', 'mode: {', 'version v1: openAPIV3Schema.spec.mode has no type'],
    ['mode: { type: string,', 'mode: { $ref: other,', 'openAPIV3Schema.spec.mode has $ref'],
    ['storage: true', 'storage: false', 'storage: true on exactly one'],
    ['kind: Widget,', 'kind: ../Widget,', 'the kind "../Widget"'],
  ])('are refused when "%s" becomes "%s"', async (from, to, message) => {
    const folder = scratchFolder({ 'crd.yaml': readFileSync(WIDGETS, 'utf8').replace(from, to) });
    const crds = await readCrds(join(folder, 'crd.yaml'));
    expect(() => importCrds(crds)).toThrow(message);
  });
});

it('kindsmith import overwrites no file without --force', async () => {
  const out = scratchFolder({ 'index.ts': 'mine' });
  const index = () => readFileSync(join(out, 'index.ts'), 'utf8');
  expect(await runCli(['import', WIDGETS, '--out', out])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--force'),
  });
  expect(index()).toBe('mine');
  expect(await runCli(['import', WIDGETS, '--out', out, '--force'])).toMatchObject({ code: 0 });
  expect(index()).toContain('export default new Operator(');
});
