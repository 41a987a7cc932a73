import type { KubeConfig } from '@kubernetes/client-node';
import { Credentials } from './credentials.js';
import { HttpTransport, type HttpOptions } from './http-transport.js';
import { loadKubeConfig } from './kubeconfig.js';
import type { ConnectOptions } from './options.js';
import type { Transport } from './transport.js';

export interface Connection {
  transport: Transport;
  /** The context's or the pod's, else `default`. */
  namespace: string;
  server: string;
  /** Whether the credentials are the pod's. */
  inCluster: boolean;
  kubeConfig: KubeConfig;
}

/** Finds the cluster and its credentials. Sends no request. This module loads client-node, so import it on first use. */
export async function connect(options: ConnectOptions & HttpOptions = {}): Promise<Connection> {
  const { kubeConfig, inCluster } = await loadKubeConfig(options);
  const { server } = kubeConfig.getCurrentCluster()!;
  const namespace = kubeConfig.getContextObject(kubeConfig.currentContext)?.namespace?.trim() || 'default';
  const transport = new HttpTransport(server, new Credentials(kubeConfig), options);
  return { transport, namespace, server, inCluster, kubeConfig };
}
