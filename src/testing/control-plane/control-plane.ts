import { randomBytes } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { get } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '../../../lib/input-error.js';
import { findBinaries } from './binaries.js';
import { programIn } from './cache.js';
import { apiServerFlags, AUDIT_LOG, configurationFiles, controllerManagerFlags } from './configuration.js';
import { etcdFlags, kubeconfigText, SERVER_CERTIFICATE } from './configuration.js';
import { freePort } from './free-port.js';
import { ProcessGroup } from './process-group.js';

const START_TIMEOUT = 120_000;
const ATTEMPTS = 3;

export interface ControlPlaneOptions {
  /**
   * The controllers of kube-controller-manager to run, where that program is present. Default, and `true`: the garbage
   * collector and the namespace controller.
   */
  controllers?: boolean | readonly string[];
  /** Records every request in `auditLog`. Default: false. */
  audit?: boolean;
}

export interface ControlPlane {
  /** The path of an administrator's kubeconfig. */
  readonly kubeconfig: string;
  /** `https://127.0.0.1:PORT` */
  readonly server: string;
  /** The folder of the programs, which usually has kubectl too. */
  readonly binaries: string;
  /** The path of the audit log, one JSON event a line, which exists if it was asked for. */
  readonly auditLog: string;
  /** `controllerManager` is undefined when none runs, and then nothing collects garbage. */
  readonly pids: { etcd: number; apiServer: number; controllerManager: number | undefined };
  /** Kills kube-apiserver, awaits `whileDown`, and starts it again at the same address with the same data. */
  restartApiServer(whileDown?: () => unknown): Promise<void>;
  stop(): Promise<void>;
}

/**
 * Starts a real etcd and kube-apiserver on loopback. No pod runs on them. They end with this process at the latest.
 *
 * @example
 * const plane = await startControlPlane();
 * const client = await KubeClient.connect({ kubeconfig: plane.kubeconfig });
 * await plane.stop();
 */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const binaries = await findBinaries();
  const group = new ProcessGroup(await mkdtemp(join(tmpdir(), 'kindsmith-')));
  try {
    return await launch(group, binaries, options);
  } catch (error) {
    await group.dispose();
    throw error;
  }
}

/** Starts the programs in the group's folder. */
export async function launch(group: ProcessGroup, bin: string, options: ControlPlaneOptions): Promise<ControlPlane> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await launchOnce(group, bin, options);
    } catch (error) {
      await group.killAll();
      // Someone else can take a port between our finding it free and the program's binding it.
      if (attempt === ATTEMPTS || !/bind:/.test(messageOf(error))) throw error;
      await rm(join(group.folder, 'etcd'), { recursive: true, force: true });
    }
  }
}

async function launchOnce(group: ProcessGroup, binaries: string, options: ControlPlaneOptions): Promise<ControlPlane> {
  const { controllers = true, audit = false } = options;
  const path = (name: string): string => join(group.folder, name);
  const start = (name: string, flags: string[]): void => group.start(name, programIn(binaries, name)!, flags);
  const token = randomBytes(24).toString('hex');
  const [etcdPort, peerPort, port] = await Promise.all([freePort(), freePort(), freePort()]);
  const [etcd, server] = [`http://127.0.0.1:${etcdPort}`, `https://127.0.0.1:${port}`];
  const startApiServer = (): Promise<Buffer> => {
    start('kube-apiserver', apiServerFlags(etcd, port, audit));
    return untilServing(group, server, token);
  };

  for (const [name, text] of Object.entries(configurationFiles(token))) await writeFile(path(name), text);
  start('etcd', etcdFlags(etcd, `http://127.0.0.1:${peerPort}`));
  const kubeconfig = path('kubeconfig');
  await writeFile(kubeconfig, kubeconfigText(server, await startApiServer(), token), { mode: 0o600 });
  if (controllers && programIn(binaries, 'kube-controller-manager')) {
    const names = controllers === true ? ['garbagecollector', 'namespace'] : controllers;
    start('kube-controller-manager', controllerManagerFlags(kubeconfig, names));
  }

  return {
    kubeconfig,
    server,
    binaries,
    auditLog: path(AUDIT_LOG),
    get pids() {
      const controllerManager = group.pidOf('kube-controller-manager');
      return { etcd: group.pidOf('etcd')!, apiServer: group.pidOf('kube-apiserver')!, controllerManager };
    },
    async restartApiServer(whileDown) {
      await group.kill('kube-apiserver');
      await whileDown?.();
      await startApiServer();
    },
    stop: () => group.dispose(),
  };
}

/** Gives the certificate that the server made for itself. */
async function untilServing(group: ProcessGroup, server: string, token: string): Promise<Buffer> {
  for (const deadline = Date.now() + START_TIMEOUT; Date.now() < deadline; await sleep(50)) {
    const casualty = group.casualty();
    if (casualty) throw new InputError(`The local control plane did not start. ${casualty}`);
    const ca = await readFile(join(group.folder, SERVER_CERTIFICATE)).catch(() => undefined);
    // The server calls itself ready a moment before it has made the default namespace.
    const serves = (path: string): Promise<boolean> => answers(server + path, ca, token);
    if (ca && (await serves('/readyz')) && (await serves('/api/v1/namespaces/default'))) return ca;
  }
  throw new InputError(`The local control plane did not become ready: ${group.lastWords('kube-apiserver')}`);
}

function answers(url: string, ca: Buffer | undefined, token: string): Promise<boolean> {
  return new Promise((resolve) => {
    const options = { ca, agent: false, timeout: 5000, headers: { authorization: `Bearer ${token}` } };
    const request = get(url, options, (response) => resolve(response.resume().statusCode === 200));
    request.on('timeout', () => request.destroy()).on('error', () => resolve(false));
  });
}
