import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../../lib/input-error.js';
import { ownFolder } from './own-package.js';

/** The real path of an entry, and the tsconfig.json by which it and all that it imports are compiled. */
export function entryFiles(path: string): { entry: string; tsconfig: string } {
  if (!existsSync(path) || !statSync(path).isFile()) {
    const problem = existsSync(path) ? 'this is a folder' : 'there is no such file';
    throw new InputError(`${path}: ${problem}. Name the file that has "export default new Operator({ ... })".`);
  }
  const entry = realpathSync(path);
  return { entry, tsconfig: nearestTsconfig(dirname(entry)) };
}

function nearestTsconfig(folder: string): string {
  const candidate = join(folder, 'tsconfig.json');
  if (existsSync(candidate)) return candidate;
  return dirname(folder) === folder ? join(ownFolder, 'tsconfig.default.json') : nearestTsconfig(dirname(folder));
}
