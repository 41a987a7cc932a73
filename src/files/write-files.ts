import { mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { InputError, messageOf } from '../../lib/input-error.js';

/**
 * Writes files, given by their paths within `dir`, and makes the folders that they need. All are checked before any is
 * written, so a refusal leaves `dir` as it was.
 */
export async function writeFiles(
  dir: string,
  files: Record<string, string>,
  { overwrite = false }: { overwrite?: boolean | undefined } = {},
): Promise<void> {
  const targets = Object.entries(files).map(([name, text]) => ({ name, text, path: join(dir, name) }));
  const existing: string[] = [];
  for (const { name, path } of targets) {
    if (isAbsolute(name) || relative(dir, path).split(sep)[0] === '..') {
      throw new InputError(`${JSON.stringify(name)} would be written outside ${dir}. Choose another name.`);
    }
    if (await exists(path)) existing.push(path);
  }
  if (existing.length > 0 && !overwrite) {
    const subject =
      existing.length > 1 ? `${existing[0]} and ${existing.length - 1} more exist` : `${existing[0]} exists`;
    throw new InputError(`${subject} already, so nothing was written. Choose another folder, or pass --force.`);
  }
  for (const { path, text } of targets) {
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text, { flag: overwrite ? 'w' : 'wx' });
    } catch (error) {
      throw unwritable(path, messageOf(error));
    }
  }
}

async function exists(path: string): Promise<boolean> {
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return undefined;
    throw unwritable(path, error.code === 'ENOTDIR' ? 'a part of that path is a file' : error.message);
  });
  if (found?.isDirectory()) throw unwritable(path, 'it is a folder');
  return found !== undefined;
}

function unwritable(path: string, reason: string): InputError {
  return new InputError(`Cannot write ${path}: ${reason}. Choose another folder.`);
}
