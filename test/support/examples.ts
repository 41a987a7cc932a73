import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './run.js';

/** The `ts` blocks of a page, as file names and code. One whose first line is `// name.ts` has that name. */
export function examplesOf(page: string): [string, string][] {
  const text = readFileSync(join(ROOT, page), 'utf8');
  return [...text.matchAll(/^ *```ts\n(.*?)^ *```/gms)].map(({ 1: code, index }) => {
    const suffix = /^it\(/m.test(code) ? 'test.ts' : 'ts';
    const unnamed = `line-${text.slice(0, index).split('\n').length}.${suffix}`;
    return [/^\s*\/\/ ([\w./-]+\.ts)\b/.exec(code)?.[1] ?? unnamed, `${code}\nexport {};\n`];
  });
}
