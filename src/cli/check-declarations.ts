import 'reflect-metadata';
import { KubeClient } from '../../lib/client/kube-client.js';
import { Clock } from '../../lib/clock.js';
import { Logger } from '../../lib/logger.js';
import { OperatorContainer } from '../operator/container.js';
import { Metrics } from '../operator/metrics.js';
import type { Operator } from '../operator/operator.js';
import { Trigger } from '../reconcile/trigger.js';

/** Throws what a boot would throw before its first request. It makes no instance of a user's class. */
export function checkDeclarations(operator: Operator): void {
  operator.crds();
  const standIns = [KubeClient, Logger, Clock, Metrics, Trigger].map((provide) => ({ provide, useValue: {} }));
  // Its constructor is the check.
  new OperatorContainer(operator.model, standIns);
}
