import type { KubeConfig } from '@kubernetes/client-node';
import { KubeClient } from '../../lib/client/kube-client.js';
import { Clock } from '../../lib/clock.js';
import { Logger, silentLogger } from '../../lib/logger.js';
import { PassLogger } from '../reconcile/pass-logger.js';
import { Trigger } from '../reconcile/trigger.js';
import { Metrics } from './metrics.js';
import { createMetrics } from './prometheus.js';
import type { Provider, Token } from './provider.js';

interface Services {
  client: KubeClient;
  trigger: Trigger;
  log?: Logger;
  clock?: Clock;
  metrics?: Metrics;
  kubeConfig?: KubeConfig | undefined;
}

/** What any class of an operator can inject. */
export function frameworkProviders(services: Services): Provider[] {
  const { client, trigger, log = silentLogger, clock = new Clock(), metrics = createMetrics(), kubeConfig } = services;
  return [
    { provide: KubeClient, useValue: client },
    { provide: Logger, useValue: new PassLogger(log) },
    { provide: Clock, useValue: clock },
    { provide: Metrics, useValue: metrics },
    { provide: Trigger, useValue: trigger },
    ...(kubeConfig ? [{ provide: kubeConfig.constructor as Token, useValue: kubeConfig }] : []),
  ];
}
