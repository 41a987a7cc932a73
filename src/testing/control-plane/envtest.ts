import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { load } from 'js-yaml';
import { extract } from 'tar';
import { messageOf } from '../../../lib/input-error.js';
import { installWhole, programIn } from './cache.js';

const INDEX = 'https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml';
const PLATFORMS: Record<string, string> = { win32: 'windows', x64: 'amd64', ppc64: 'ppc64le' };
const INDEX_TIMEOUT = 15_000;

interface Index {
  releases?: Record<string, Record<string, { hash: string; selfLink: string }> | undefined>;
}

/** Installs the archive that kubebuilder's tests use, once its SHA-512 matches the one in the index of releases. */
export async function installFromEnvtest(folder: string, version: string, say: (line: string) => void): Promise<void> {
  const indexUrl = process.env.KINDSMITH_ENVTEST_INDEX || INDEX;
  const platform = [process.platform, process.arch].map((name) => PLATFORMS[name] ?? name).join('-');
  const name = `envtest-${version}-${platform}.tar.gz`;
  const index = load(await (await request(indexUrl, AbortSignal.timeout(INDEX_TIMEOUT))).text()) as Index | undefined;
  const release = index?.releases?.[version]?.[name];
  if (!release) throw new Error(`${indexUrl} does not list ${name}`);

  await installWhole(folder, async (draft) => {
    const [bin, archive] = [join(draft, 'bin'), join(draft, name)];
    await mkdir(bin, { recursive: true });
    const hash = await download(release.selfLink, archive, (percent) => say(`Downloading ${name}: ${percent}%`));
    if (hash !== release.hash) throw new Error(`the checksum of ${name} is not the published one`);
    // The programs are in controller-tools/envtest/.
    await extract({ file: archive, cwd: bin, strip: 2 });
    await rm(archive);
    if (!programIn(bin, 'kube-apiserver') || !programIn(bin, 'etcd')) throw new Error(`${name} lacks a program`);
  });
}

/** Gives the SHA-512 of what it saved. */
async function download(url: string, path: string, onProgress: (percent: number) => void): Promise<string> {
  const response = await request(url);
  const size = Number(response.headers.get('content-length') ?? Infinity);
  const hash = createHash('sha512');
  let [received, shown] = [0, -1];
  await pipeline(async function* () {
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      hash.update(chunk);
      received += chunk.length;
      const tenths = Math.floor((10 * received) / size);
      if (tenths > shown) onProgress(10 * (shown = tenths));
      yield chunk;
    }
  }, createWriteStream(path));
  return hash.digest('hex');
}

async function request(url: string, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal }).catch((error: Error) => {
    throw new Error(`cannot reach ${url}: ${messageOf(error.cause ?? error)}`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}
