import { unwatchFile, watchFile, type Stats } from 'node:fs';

const INTERVAL = 50;

/**
 * Tells when a file or a folder's listing changes. It polls: the system's own notices are lost when an editor or git
 * replaces a file or its folder, and never come on the mounts of containers and WSL.
 */
export class FileWatcher {
  private readonly paths = new Set<string>();

  constructor(private readonly onChange: () => void) {}

  add(path: string): void {
    if (this.paths.has(path)) return;
    this.paths.add(path);
    watchFile(path, { interval: INTERVAL }, this.listener);
  }

  keepOnly(paths: ReadonlySet<string>): void {
    for (const path of this.paths) {
      if (paths.has(path)) continue;
      this.paths.delete(path);
      unwatchFile(path, this.listener);
    }
  }

  /** A file that is missing from the start is announced too, with two empty states. */
  private readonly listener = (now: Stats, before: Stats): void => {
    if (now.ctimeMs !== before.ctimeMs || now.size !== before.size) this.onChange();
  };
}
