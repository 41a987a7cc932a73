import type { Transport } from '../../lib/client/transport.js';
import type { Logger } from '../../lib/logger.js';
import type { OperatorModel } from '../model/types.js';
import type { BootOptions, Runtime } from '../operator/options.js';

/** The operator's own namespace. It is apart from the test's objects, as in production. */
export const OPERATOR_NAMESPACE = 'kindsmith-system';

/** How to boot an operator on a backend. */
export interface Launch {
  model: OperatorModel;
  transport: Transport;
  options?: BootOptions;
}

/** The API server behind a `TestCluster`. */
export interface Backend {
  /** Allowed everything. */
  readonly admin: Transport;
  /** Whether the server is known to have work left. */
  readonly busy: boolean;
  prepare(model: OperatorModel, watchNamespaces: readonly string[], log: Logger): Promise<Launch>;
  /** Does the control plane's pending work. Tells whether there was none, and the operator has seen everything. */
  converge(runtime: Runtime): Promise<boolean>;
  close(): Promise<void>;
}
