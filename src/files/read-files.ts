import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { AnyObject } from '../../lib/api/kind.js';
import { readObjects, sourceName } from './read-objects.js';

export interface FileObject {
  readonly file: string;
  readonly object: AnyObject;
}

/** The objects of a file, or of the YAML and JSON files directly in a folder. `onPath` hears of each before it is read. */
export async function readFiles(path: string, onPath: (path: string) => void = () => {}): Promise<FileObject[]> {
  onPath(path);
  const names = await readdir(path).catch(() => undefined);
  const files = names?.filter((name) => /^[^.].*\.(ya?ml|json)$/i.test(name)).map((name) => join(path, name));
  const found: FileObject[] = [];
  for (const file of files?.sort() ?? [path]) {
    onPath(file);
    for (const object of await readObjects(file)) found.push({ file: sourceName(file), object });
  }
  return found;
}
