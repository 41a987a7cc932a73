import { dirname, join } from 'node:path';
import { findBinaries, programOnPath } from '../../src/testing/control-plane/binaries.js';
import { cacheFolder, programIn } from '../../src/testing/control-plane/cache.js';
import { installFromConda } from '../../src/testing/control-plane/conda.js';
import { outputOf, run, type RunOptions } from './run.js';

/** The path of a program: on the PATH, or else installed once from conda-forge. */
export async function findProgram(name: string, condaPackage: string): Promise<string> {
  const folder = cacheFolder(condaPackage);
  const installed = () => programIn(join(folder, 'bin'), name);
  const found = programOnPath(name) ?? installed();
  if (found) return found;
  if (!programOnPath('micromamba')) throw new Error(`This test needs ${name}. Put it, or micromamba, on the PATH.`);
  await installFromConda(folder, [condaPackage]);
  return installed()!;
}

/** Runs the real kubectl and gives its standard output. A failure rejects with its standard error. */
export async function kubectl(kubeconfig: string, args: string[], options?: RunOptions): Promise<string> {
  const program = programIn(await findBinaries(), 'kubectl') ?? (await findProgram('kubectl', 'kubernetes-client'));
  const cache = join(dirname(kubeconfig), 'kubectl-cache');
  return outputOf(run(program, ['--kubeconfig', kubeconfig, '--cache-dir', cache, ...args], options));
}
