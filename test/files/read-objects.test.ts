import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readCrds } from '../../src/files/read-crds.js';
import { readObjects } from '../../src/files/read-objects.js';
import { scratchFolder } from '../support/scratch.js';

const path = join(scratchFolder(), 'in.yaml');
const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';
const OBJECT = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } };

function read(content, reader = readObjects) {
  writeFileSync(path, content);
  return reader(path);
}

describe('readObjects', () => {
  it.each([
    ['a BOM and CRLF', `\uFEFF${HEAD.replaceAll('\n', '\r\n')}`],
    ['comments and empty documents', `# one\n---\n---\n${HEAD}...\n---\n# two\n`],
    ['JSON with tabs', JSON.stringify(OBJECT, null, '\t')],
    ['a List', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [OBJECT] })],
    ['a typed list', JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMapList', items: [{ metadata: { name: 'a' } }] })],
  ])('reads %s as it reads a clean file', async (_, content) => {
    expect(await read(content)).toEqual([OBJECT]);
  });

  it('keeps wide integers exact and times as text', async () => {
    const [{ data }] = await read(`${HEAD}data: [9007199254740993, 2024-01-01T00:00:00.123456Z, 0644, off]`);
    expect(data).toEqual([9007199254740993n, '2024-01-01T00:00:00.123456Z', 420, false]);
  });

  it('gives each alias its own copy', async () => {
    const [{ a, b, c }] = await read(`${HEAD}a: &a {k: 1}\nb: *a\nc: {<<: *a, m: 2}`);
    expect([a, b, c]).toEqual([{ k: 1 }, { k: 1 }, { k: 1, m: 2 }]);
    expect(b).not.toBe(a);
  });

  const bomb = Array.from({ length: 40 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`).join('\n');

  it.each([
    ['bad YAML', `${HEAD}data:\n  a: 1\n b: 2`, /in\.yaml:6:2: bad indentation/],
    ['a key given twice', `${HEAD}kind: Pod`, /in\.yaml:4:1: duplicated mapping key/],
    ['an object without a kind', `${HEAD}---\n\napiVersion: v1`, /in\.yaml:6:1: .* has no kind/],
    ['plain text', 'hello', /in\.yaml:1:1: this is not a Kubernetes object/],
    ['UTF-16', Buffer.from(`\uFEFF${HEAD}`, 'utf16le'), /not UTF-8 text/],
    ['infinity', `${HEAD}a: .inf`, /\.inf and \.nan cannot be sent/],
    ['deep nesting', `${HEAD}a: ${'['.repeat(100_000)}`, /nested more than 200 levels/],
    ['an alias bomb', `${HEAD}a0: &a0 x\n${bomb}`, /aliases expand past the limit of 16 MiB/],
    ['an alias within itself', `${HEAD}a: &a [*a]`, /in a loop/],
    ['a file past the limit', Buffer.alloc(17 * 2 ** 20, '#'), /larger than the limit of 16 MiB/],
  ])('refuses %s', async (_, content, message) => {
    await expect(read(content)).rejects.toMatchObject({ name: 'InputError', message: expect.stringMatching(message) });
  });

  it('says when the path is no file', async () => {
    await expect(readObjects(`${path}.missing`)).rejects.toThrow('there is no such file');
    await expect(readObjects(scratchFolder())).rejects.toThrow('this is a folder');
  });
});

describe('readCrds', () => {
  const crd = (node, apiVersion = 'v1') => `apiVersion: apiextensions.k8s.io/${apiVersion}
kind: CustomResourceDefinition
metadata: {name: as.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: A, plural: as}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {properties: {spec: ${node}}}}}]
`;

  it('picks out each CRD once, without the keys that have no value', async () => {
    const found = await read([HEAD, crd('{required: , type: object}'), crd('{type: object}')].join('---\n'), readCrds);
    expect(found.map(({ spec }) => spec.versions[0].schema.openAPIV3Schema.properties.spec)).toEqual([
      { type: 'object' },
    ]);
  });

  it.each([
    [HEAD, /has no CustomResourceDefinition/],
    [crd('{}', 'v1beta1'), /is apiextensions\.k8s\.io\/v1beta1\. Export it as/],
    [crd('{required: a}'), /malformed at spec\.versions\[0\].*spec\.required: .*must be of type array/],
    [crd('{}').replace('served:', 'deprecated: "no", served:'), /deprecated: .*must be of type boolean/],
    [
      crd('{}').replace(
        'served:',
        'additionalPrinterColumns: [{name: A, type: date, jsonPath: .a, priority: "0"}], served:',
      ),
      /priority: .*must be of type integer/,
    ],
    [`${crd('{}')}---\n${crd('{type: string}')}`, /is there twice, and differs/],
  ])('refuses a file that has no usable CRD (%#)', async (content, message) => {
    await expect(read(content, readCrds)).rejects.toThrow(message);
  });
});
