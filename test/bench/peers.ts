import { cpSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { BENCH, execute } from './project.js';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'kindsmith-bench');
const CONTROLLER_TOOLS = 'v0.23.0';
const PYTHON_PACKAGES = ['kopf==1.45.2', 'kubernetes_asyncio==37.3.0'];

/** Where the Go module is completed and built. */
export const GO_MODULE = join(CACHE, 'go');

interface Peer {
  title: string;
  /** Builds or installs what is missing, and gives the command. Rejects with ENOENT when its toolchain is absent. */
  prepare(): Promise<string[]>;
  /** Runs once unless --runs is given. */
  slow?: boolean;
}

function memoised<T>(work: () => T): () => T {
  let result: T | undefined;
  return () => (result ??= work());
}

const controllerGen = memoised(async () => {
  cpSync(join(BENCH, 'peers/go'), GO_MODULE, { recursive: true });
  await execute(['go', 'mod', 'tidy'], {}, GO_MODULE);
  await execute(['go', 'install', `sigs.k8s.io/controller-tools/cmd/controller-gen@${CONTROLLER_TOOLS}`], {
    GOBIN: CACHE,
  });
  return [join(CACHE, 'controller-gen'), 'paths=./api'];
});

const goOperator = memoised(async () => {
  await execute([...(await controllerGen()), 'object'], {}, GO_MODULE);
  await execute(['go', 'build', '-o', join(CACHE, 'webapp'), '.'], {}, GO_MODULE);
  return join(CACHE, 'webapp');
});

const kopf = memoised(async () => {
  const venv = join(CACHE, 'venv');
  await execute(['python3', '-m', 'venv', venv]);
  await execute([join(venv, 'bin/pip'), 'install', '--quiet', ...PYTHON_PACKAGES]);
  const flags = ['--standalone', '--all-namespaces', '--quiet'];
  return [join(venv, 'bin/python'), '-B', '-m', 'kopf', 'run', ...flags, join(BENCH, 'peers/webapp.py')];
});

const go = (mode: string) => async () => [await goOperator(), `--mode=${mode}`];
const script = (file: string) => async () => [process.execPath, join(BENCH, 'peers', file)];

export const PEERS: Record<string, Peer> = {
  'go-tuned': { title: 'Go, tuned', prepare: go('tuned') },
  'go-book': { title: 'Go, by the book', prepare: go('book'), slow: true },
  'go-apply': { title: 'Go, apply each pass', prepare: go('apply'), slow: true },
  'client-node': { title: 'client-node', prepare: script('client-node.js'), slow: true },
  kopf: { title: 'Kopf', prepare: kopf, slow: true },
  floor: { title: 'Only the writes', prepare: script('floor.js') },
  'controller-gen': { title: 'controller-gen', prepare: controllerGen },
};

export const titleOf = (contender: string) => PEERS[contender]?.title ?? 'Kindsmith';
