import { realpathSync, existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError } from '../../lib/input-error.js';
import { bundle } from '../build/bundle.js';
import { checkDeclarations } from './check-declarations.js';
import { loadEntry } from './load-entry.js';

export default async function build(entry: string, { out }: { out: string }): Promise<void> {
  if (!/\.[cm]?js$/.test(out)) throw new InputError(`--out ${out}: name a file that ends in .js, .mjs or .cjs.`);
  const sources = new Set<string>();
  // A declaration that cannot be honoured fails the build, not the pod.
  checkDeclarations(await loadEntry(entry, (file) => sources.add(file)));
  if (existsSync(out) && sources.has(realpathSync(out))) {
    throw new InputError(`--out ${out}: this is one of the operator's sources. Name another file.`);
  }

  const code = await bundle(entry, (message) => console.error(`warning: ${message}`));
  await mkdir(dirname(out), { recursive: true });
  await writeFile(out, code, { mode: 0o755 });
  console.error(`Wrote ${out} (${(Buffer.byteLength(code) / 1e6).toFixed(1)} MB). Run it with "node ${out}".`);
}
