import { Namespace } from '../../lib/api/kinds.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import type { Transport } from '../../lib/client/transport.js';
import { Clock } from '../../lib/clock.js';
import type { Logger } from '../../lib/logger.js';
import type { OperatorModel } from '../model/types.js';
import type { BootOptions } from '../operator/options.js';
import { OPERATOR_NAMESPACE, type Backend, type Launch } from '../testing/backend.js';
import { NoBinariesError, programOnPath } from '../testing/control-plane/binaries.js';
import { programIn } from '../testing/control-plane/cache.js';
import { startControlPlane } from '../testing/control-plane/control-plane.js';
import { freePort } from '../testing/control-plane/free-port.js';

/** The API server under `kindsmith dev`, which outlives each reload. */
export interface DevCluster {
  readonly transport: Transport;
  /** The start of a kubectl command that reaches it. Absent in memory. */
  readonly kubectl?: string;
  /** Whether the children of a deleted object go at once, with no help from us. */
  readonly collectsGarbage: boolean;
  /** What client-node's `KubeConfig` is injected from. */
  readonly kubeConfig?: object;
  prepare(model: OperatorModel): Promise<Pick<Launch, 'model'> & { options?: BootOptions | undefined }>;
  close(): Promise<void>;
}

/** A local control plane or, on request and where its programs cannot be had, the in-memory API. */
export async function openCluster(inMemory: boolean, log: Logger, say: (line: string) => void): Promise<DevCluster> {
  const cluster = inMemory ? await inThisProcess(log, say) : await localOrElse(log, say);
  await new KubeClient(cluster.transport).apply(Namespace, { metadata: { name: OPERATOR_NAMESPACE } });
  return cluster;
}

async function localOrElse(log: Logger, say: (line: string) => void): Promise<DevCluster> {
  say('Starting a local control plane.');
  try {
    return await local(log);
  } catch (error) {
    if (!(error instanceof NoBinariesError)) throw error;
    say(error.message);
    return inThisProcess(log, say);
  }
}

async function local(log: Logger): Promise<DevCluster> {
  const [plane, { connect }] = await Promise.all([startControlPlane(), import('../../lib/client/connect.js')]);
  const { transport, kubeConfig } = await connect({ kubeconfig: plane.kubeconfig });
  log.info('Using the API server', { server: plane.server });
  const kubectl = (!programOnPath('kubectl') && programIn(plane.binaries, 'kubectl')) || 'kubectl';
  // One port for every reload, so that the CRDs and the webhook configurations need not change.
  const webhookUrl = `https://127.0.0.1:${await freePort()}`;
  let served = false;
  return {
    transport,
    kubeConfig,
    kubectl: `${quoted(kubectl)} --kubeconfig ${quoted(plane.kubeconfig)}`,
    // kube-controller-manager takes up to half a minute to notice a new CRD, and the envtest archive has none.
    collectsGarbage: false,
    async prepare(model) {
      if (served && !model.webhooks.served) {
        const { Publisher } = await import('../webhooks/publish.js');
        await new Publisher(model.name, new KubeClient(transport), log).publish([]);
      }
      served = model.webhooks.served;
      return { model, options: { webhookUrl: served ? webhookUrl : undefined } };
    },
    async close() {
      transport.close();
      await plane.stop();
    },
  };
}

async function inThisProcess(log: Logger, say: (line: string) => void): Promise<DevCluster> {
  say('Running on the in-memory API, which kubectl cannot reach.');
  const { MemoryBackend } = await import('../testing/memory-backend.js');
  const backend: Backend = new MemoryBackend(new Clock());
  return {
    transport: backend.admin,
    collectsGarbage: true,
    prepare: (model) => backend.prepare(model, [], log),
    close: () => backend.close(),
  };
}

function quoted(path: string): string {
  return /^[\w/.:-]+$/.test(path) ? path : `"${path}"`;
}
