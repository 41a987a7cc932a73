import { statSync } from 'node:fs';

const INTERVAL = 50;

/**
 * Tells when a file or a folder's listing changes. It polls: the system's own notices are lost when an editor or git
 * replaces a file or its folder, and never come on the mounts of containers and WSL.
 */
export class FileWatcher {
  private readonly stamps = new Map<string, string>();

  constructor(private readonly onChange: () => void) {
    setInterval(() => this.poll(), INTERVAL);
  }

  /** Any change from this moment on counts, so call it before reading. */
  add(path: string): void {
    if (!this.stamps.has(path)) this.stamps.set(path, stampOf(path));
  }

  keepOnly(paths: ReadonlySet<string>): void {
    for (const path of this.stamps.keys()) if (!paths.has(path)) this.stamps.delete(path);
  }

  private poll(): void {
    let changed = false;
    for (const [path, before] of this.stamps) {
      const now = stampOf(path);
      changed ||= now !== before;
      this.stamps.set(path, now);
    }
    if (changed) this.onChange();
  }
}

function stampOf(path: string): string {
  try {
    const { ino, ctimeMs, size } = statSync(path);
    return `${ino} ${ctimeMs} ${size}`;
  } catch {
    return 'missing';
  }
}
