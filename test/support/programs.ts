import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findBinaries, programOnPath } from '../../src/testing/control-plane/binaries.js';
import { cacheFolder, programIn } from '../../src/testing/control-plane/cache.js';
import { installFromConda } from '../../src/testing/control-plane/conda.js';
import { outputOf, run, type RunOptions } from './run.js';

/** The programs that tests run beside the control plane, with their packages in conda-forge. */
export const PROGRAMS = {
  kubectl: 'kubernetes-client',
  helm: 'kubernetes-helm',
  kustomize: 'kustomize',
  'redis-server': 'redis-server',
};

/** The path of a program: beside the control plane's, on the PATH, or else installed once from conda-forge. */
export async function findProgram(name: string): Promise<string> {
  const folder = cacheFolder(PROGRAMS[name]);
  const installed = () => programIn(join(folder, 'bin'), name);
  const found = programIn(await findBinaries(), name) ?? programOnPath(name) ?? installed();
  if (found) return found;
  if (!programOnPath('micromamba')) throw new Error(`The tests need ${name}. Put it, or micromamba, on the PATH.`);
  await installFromConda(folder, [PROGRAMS[name]]);
  return installed()!;
}

/** Runs the real kubectl and gives its standard output. A failure rejects with its standard error. */
export async function kubectl(kubeconfig: string, args: string[], options?: RunOptions): Promise<string> {
  const flags = ['--kubeconfig', kubeconfig, '--cache-dir', join(dirname(kubeconfig), 'kubectl-cache')];
  return outputOf(run(await findProgram('kubectl'), [...flags, ...args], options));
}

/** Writes a kubeconfig for a ServiceAccount to `path`, and gives that path. */
export async function signedInAs(admin: string, namespace: string, account: string, path: string): Promise<string> {
  const config = JSON.parse(readFileSync(admin, 'utf8'));
  config.users[0].user = { token: (await kubectl(admin, ['create', 'token', account, '-n', namespace])).trim() };
  config.contexts[0].context.namespace = namespace;
  writeFileSync(path, JSON.stringify(config));
  return path;
}
