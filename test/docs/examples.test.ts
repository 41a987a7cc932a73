import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { examplesOf } from '../support/examples.js';
import { ROOT, run, TSC } from '../support/run.js';
import { scratchProject } from '../support/scratch.js';

const pages = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith('.md'))
  .map((path) => ({ path, text: readFileSync(join(ROOT, path), 'utf8') }));

function anchorsOf(text) {
  return [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

it('has only examples that type-check', async () => {
  const examples = pages.flatMap(({ path }) => examplesOf(path).map(([name, code]) => [`${path}/${name}`, code]));
  const names = examples.map(([name]) => name);
  expect(names.filter((name, index) => names.indexOf(name) < index)).toEqual([]);
  expect(names.length).toBeGreaterThan(10);
  const paths = {
    kindsmith: [join(ROOT, 'dist/src/index.d.ts')],
    'kindsmith/kinds': [join(ROOT, 'dist/lib/api/kinds.d.ts')],
    'kindsmith/testing': [join(ROOT, 'dist/src/testing/index.d.ts')],
  };
  const compilerOptions = { paths, rootDir: '.', types: ['node', 'jest'] };
  const cwd = scratchProject({
    ...Object.fromEntries(examples),
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({
      extends: join(ROOT, 'tsconfig.json'),
      compilerOptions,
      include: ['.'],
      exclude: ['node_modules'],
    }),
  });
  const { code, stdout } = await run(process.execPath, [TSC], { cwd });
  expect(stdout).toBe('');
  expect(code).toBe(0);
}, 180_000);

it('has only links that lead somewhere', () => {
  const links = pages.flatMap(({ path, text }) =>
    [...text.replace(/```.*?```/gs, '').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(
      ([, file, anchor]) => ({
        path,
        target: file ? join(ROOT, path, '..', file) : join(ROOT, path),
        anchor,
      }),
    ),
  );
  const broken = links.filter(
    ({ target, anchor }) =>
      !existsSync(target) || (anchor && !anchorsOf(readFileSync(target, 'utf8')).includes(anchor)),
  );
  expect(links.length).toBeGreaterThan(10);
  expect(broken).toEqual([]);
});
