import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { InputError } from '../../lib/input-error.js';
import { writeFiles } from '../files/write-files.js';
import { register, type Registration } from './register.js';

/** Adds files to the project in the working folder, and a class to its entry: all of it or, on a refusal, nothing. */
export async function addFiles(
  entry: string,
  files: Record<string, string>,
  registration: Registration,
): Promise<void> {
  const source = await readFile(entry, 'utf8').catch(() => {
    throw new InputError(`${entry}: cannot read it. Run this in a project made by "kindsmith init", or pass --entry.`);
  });
  refuseToOverwrite(Object.keys(files), 'Edit that file, or remove it first.');
  const registered = register(entry, source, registration);
  await writeFiles('.', files);
  await writeFile(entry, registered);
  for (const path of Object.keys(files)) console.error(`created ${path}`);
  console.error(`updated ${entry}`);
}

export function refuseToOverwrite(paths: string[], fix: string): void {
  const existing = paths.find((path) => existsSync(path));
  if (existing) throw new InputError(`${existing} exists already, so nothing was written. ${fix}`);
}
