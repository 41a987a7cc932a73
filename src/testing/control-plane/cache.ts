import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { ProcessGroup } from './process-group.js';

/** Where an installation is kept, for all of a user's projects. Its programs are in `bin` below it. */
export function cacheFolder(name: string): string {
  return join(process.env.XDG_CACHE_HOME || process.env.LOCALAPPDATA || join(homedir(), '.cache'), 'kindsmith', name);
}

/** The path of a program in a folder, if it is there. */
export function programIn(folder: string, name: string): string | undefined {
  const path = join(folder, process.platform === 'win32' ? `${name}.exe` : name);
  return existsSync(path) ? path : undefined;
}

/** Lets `fill` make a folder elsewhere and then moves it into place, so that nobody ever sees half of it. */
export async function installWhole(folder: string, fill: (draft: string) => Promise<void>): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  // Which goes away also when a long download is interrupted.
  const scratch = new ProcessGroup(await mkdtemp(`${folder}.partial-`));
  try {
    const draft = join(scratch.folder, 'draft');
    await fill(draft);
    await rename(draft, folder).catch((error: unknown) => {
      // Another process may have installed the same thing meanwhile.
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await scratch.dispose();
  }
}
