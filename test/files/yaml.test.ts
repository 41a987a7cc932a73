import { join } from 'node:path';
import * as fc from 'fast-check';
import { parseJson } from '../../lib/api/json.js';
import { readObjects } from '../../src/files/read-objects.js';
import { toYaml } from '../../src/files/yaml.js';
import { kubectl } from '../support/programs.js';
import { scratchFolder } from '../support/scratch.js';

const HEAD = { apiVersion: 'example.com/v1', kind: 'Sample', metadata: { name: 'a' } };

const SCALARS =
  `y N on Off YES yEs ~ null Null true 010 08 0o7 0O7 0x1F 0X1f -0x1 0b1 0B1 1_0 1__0 _1 -_1 0_x1 +1 1. +.5 1e3 1E+3
  1_e3 1e999 1:30 1:30.5 2020-01-01 2001-1-1 2001-12-14t21:59:43Z = 9007199254740993 1.2.3`.split(/\s+/);

/** The `data` of a file, as kubectl reads it and as we do. */
async function readBoth(text) {
  const folder = scratchFolder({ 'in.yaml': text, kubeconfig: '' });
  const path = join(folder, 'in.yaml');
  const json = await kubectl(join(folder, 'kubeconfig'), ['label', '--local', '-f', path, 'a=b', '-o', 'json']);
  return [parseJson(json).data, (await readObjects(path))[0].data];
}

it('reads plain scalars as kubectl does', async () => {
  const [theirs, ours] = await readBoth(`${toYaml(HEAD)}data:\n${SCALARS.map((text) => `  - ${text}\n`).join('')}`);
  expect(ours).toEqual(theirs);
});

it('writes YAML that kubectl and we read back the same', async () => {
  const unit = fc.constantFrom(
    ...Array.from('0189_.:+-exoT #\'"\\|>&*!%@`{}[],?<=~\t\n\r\u0085\u00a0\u2028\ufeff\u0000\u007f😀'),
    '---',
    '...',
  );
  const texts = [
    ...SCALARS,
    '<<',
    '.inf',
    '.NaN',
    ...(await fc.sample(fc.string({ unit, maxLength: 6 }), { seed: 1, numRuns: 5000 })),
  ];
  const shared = { at: 'two places' };
  const data = {
    texts,
    keys: Object.fromEntries(texts.map((text) => [text, text])),
    others: [9007199254740993n, 1e21, 1e-7, -0.5, null, true, [], {}, shared, shared],
  };
  const [theirs, ours] = await readBoth(toYaml({ ...HEAD, data }));
  expect(theirs).toEqual(data);
  expect(ours).toEqual(data);
});
