import { execFile } from 'node:child_process';
import { installWhole } from './cache.js';

/** Installs packages of conda-forge into a new folder, with the micromamba on the PATH. */
export function installFromConda(folder: string, packages: string[]): Promise<void> {
  return installWhole(folder, (prefix) => {
    const args = ['create', '--quiet', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
    return new Promise((resolve, reject) => {
      execFile('micromamba', [...args, ...packages], { env: process.env }, (error, _stdout, stderr) => {
        if (error) reject(new Error(stderr.trim().split('\n').at(-1)?.trim() || error.message));
        else resolve();
      });
    });
  });
}
