import { Option, type Command } from 'commander';
import type { StartOptions } from './options.js';

/** Declares the flags that choose a cluster. */
export function addClusterFlags(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'default: KUBECONFIG, ~/.kube/config, or the credentials of the pod')
    .option('--context <name>', 'a context of the kubeconfig other than the current one');
}

export function logLevelOption(): Option {
  const levels = ['debug', 'info', 'warn', 'error', 'silent'];
  return new Option('--log-level <level>', 'the least level to log').choices(levels).default('info');
}

/** Declares the flags that `kindsmith run` and a built operator share. */
export function addRunFlags(command: Command): Command {
  const more = (value: string, earlier: string[] = []): string[] => [...earlier, ...value.split(',').filter(Boolean)];
  return addClusterFlags(command)
    .option('--namespace <name>', 'handle only this namespace; repeat it, or use commas, for several', more)
    .option('--selector <labels>', 'handle only the objects with these labels')
    .option('--no-leader-elect', 'reconcile without holding a Lease')
    .option('--no-publish-crds', 'only check that the CRDs in the cluster fit')
    .option('--health-address <host:port>', 'serve /healthz and /readyz')
    .option('--metrics-address <host:port>', 'serve /metrics, over TLS and to authorised callers')
    .option('--no-metrics-secure', 'serve /metrics over plain HTTP, to anyone')
    .option('--webhook-url <url>', 'outside a cluster: where the API server reaches the webhooks')
    .option('--webhook-cert-dir <folder>', 'use the tls.crt and tls.key there, which someone else renews')
    .addOption(logLevelOption());
}

export type RunFlags = Omit<StartOptions, 'namespaces' | 'providers'> & { namespace?: string[] };

export function startOptionsOf({ namespace, ...flags }: RunFlags): StartOptions {
  return { ...flags, namespaces: namespace };
}
