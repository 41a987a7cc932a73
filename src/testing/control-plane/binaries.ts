import { delimiter, join, resolve } from 'node:path';
import { InputError, messageOf } from '../../../lib/input-error.js';
import { cacheFolder, programIn } from './cache.js';
import { installFromConda } from './conda.js';

const KUBERNETES = '1.34';
const ENVTEST_RELEASE = 'v1.34.1';

/** Every source of etcd and kube-apiserver was tried, in vain. */
export class NoBinariesError extends InputError {}

export function programOnPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => programIn(folder, name)).find(Boolean);
}

/** The folder of etcd and kube-apiserver: `KUBEBUILDER_ASSETS`, or the cache, filled from conda-forge or envtest. */
export async function findBinaries(say: (line: string) => void = sayOnStandardError): Promise<string> {
  const assets = process.env.KUBEBUILDER_ASSETS;
  if (assets) {
    const missing = missingFrom(assets);
    if (!missing) return resolve(assets);
    throw new InputError(`KUBEBUILDER_ASSETS is ${assets}, which has no ${missing}. Correct it, or unset it.`);
  }

  const folder = cacheFolder(`kubernetes-${KUBERNETES}`);
  const bin = join(folder, 'bin');
  if (!missingFrom(bin)) return bin;

  const failures: string[] = [];
  for (const [source, install] of sources(folder, say)) {
    say(`Installing Kubernetes ${KUBERNETES} from ${source} into ${folder}, once.`);
    try {
      await install();
      if (!missingFrom(bin)) return bin;
      failures.push(`${folder} has no ${missingFrom(bin)}; delete that folder`);
      break;
    } catch (error) {
      failures.push(`${source}: ${messageOf(error).split('\n')[0]}`);
    }
  }
  throw new NoBinariesError(
    `Cannot get etcd and kube-apiserver (${failures.join('; ')}). Set KUBEBUILDER_ASSETS to a folder that has them.`,
  );
}

function* sources(folder: string, say: (line: string) => void): Generator<[string, () => Promise<void>]> {
  if (programOnPath('micromamba')) {
    const packages = [`kubernetes-server=${KUBERNETES}`, `kubernetes-client=${KUBERNETES}`, 'etcd'];
    yield ['conda-forge', () => installFromConda(folder, packages)];
  }
  yield ['envtest', async () => (await import('./envtest.js')).installFromEnvtest(folder, ENVTEST_RELEASE, say)];
}

function missingFrom(folder: string): string | undefined {
  return ['etcd', 'kube-apiserver'].find((name) => !programIn(folder, name));
}

function sayOnStandardError(line: string): void {
  process.stderr.write(`${line}\n`);
}
