import { dirname } from 'node:path';
import { checkDeclarations } from '../cli/check-declarations.js';
import { loadEntry } from '../cli/load-entry.js';
import { readFiles, type FileObject } from '../files/read-files.js';
import type { Operator } from '../operator/operator.js';
import { FileWatcher } from './file-watcher.js';

/** Something that is read from files, and read again once one of them has changed. */
class Source<T> {
  private value: Promise<T> | undefined;
  private readonly watcher: FileWatcher;

  constructor(
    private readonly read: (onPath: (path: string) => void) => Promise<T>,
    onChange: () => void,
  ) {
    this.watcher = new FileWatcher(() => {
      this.value = undefined;
      onChange();
    });
  }

  get(): Promise<T> {
    return (this.value ??= this.readAndWatch());
  }

  private async readAndWatch(): Promise<T> {
    const paths = new Set<string>();
    try {
      const value = await this.read((path) => {
        paths.add(path);
        this.watcher.add(path);
      });
      this.watcher.keepOnly(paths);
      return value;
    } catch (error) {
      // The mend may be a file that does not exist yet.
      for (const path of paths) this.watcher.add(dirname(path));
      throw error;
    }
  }
}

/** The operator and the objects, as they are on disk. */
export class Sources {
  private readonly operator: Source<Operator>;
  private readonly objects: Source<FileObject[]>[];

  constructor(entry: string, paths: readonly string[], onChange: () => void) {
    this.operator = new Source(async (onPath) => {
      const operator = await loadEntry(entry, onPath);
      // While the former code is still running.
      checkDeclarations(operator);
      return operator;
    }, onChange);
    // Each on its own, since standard input can be read only once.
    this.objects = paths.map((path) => new Source((onPath) => readFiles(path, onPath), onChange));
  }

  async read(): Promise<[Operator, FileObject[]]> {
    const [operator, ...objects] = await Promise.all([this.operator.get(), ...this.objects.map((one) => one.get())]);
    return [operator, objects.flat()];
  }
}
