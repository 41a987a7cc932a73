import { Clock } from '../../lib/clock.js';
import type { Connection } from '../../lib/client/connect.js';
import type { Logger } from '../../lib/logger.js';
import { Recent } from '../../lib/recent.js';
import type { OperatorModel } from '../model/types.js';
import { checkConversions } from '../model/webhooks.js';
import type { RuntimeMetrics } from './metrics.js';
import type { BootOptions, Runtime } from './options.js';
import { createMetrics } from './prometheus.js';
import { OperatorRuntime } from './runtime.js';

/** Starts an operator. Resolves once it is reconciling, or standing by with full caches while another replica leads. */
export async function boot(model: OperatorModel, options: BootOptions = {}): Promise<Runtime> {
  checkConversions(model.crds, model.webhooks);
  const log = options.logger ?? (await import('./logger.js')).createLogger(options.logLevel ?? 'info');
  const metrics = createMetrics();
  const connection = options.connection ?? (await connectTo(options, metrics, log));
  const runtime = new OperatorRuntime({
    model,
    options,
    connection,
    log,
    metrics,
    clock: options.clock ?? new Clock(),
  });
  await runtime.start();
  return runtime;
}

async function connectTo(
  { kubeconfig, context }: BootOptions,
  metrics: RuntimeMetrics,
  log: Logger,
): Promise<Connection> {
  const { connect } = await import('../../lib/client/connect.js');
  const warned = new Recent<string, true>(100);
  const onWarning = (warning: string): void => {
    if (!warned.get(warning)) log.warn('The API server warns', { warning });
    warned.set(warning, true);
  };
  const connection = await connect({
    kubeconfig,
    context,
    onWarning,
    onResponse: (method, code) => metrics.response(method, code),
  });
  log.info('Using the API server', { server: connection.server });
  return connection;
}
