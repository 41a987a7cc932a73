import type { DependencyContainer } from 'tsyringe';
import type { Kind } from '../../lib/api/kind.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { ConnectOptions } from '../../lib/client/options.js';
import type { Transport } from '../../lib/client/transport.js';
import type { Clock } from '../../lib/clock.js';
import type { Logger } from '../../lib/logger.js';
import type { Provider } from './provider.js';

export type LogLevel = 'debug' | 'info' | 'warn' | 'error' | 'silent';

/** How to run an operator. Each option but `providers` is also a flag of `kindsmith run`. */
export interface StartOptions extends ConnectOptions {
  /** Handles only the objects of these namespaces. Default: all. */
  namespaces?: readonly string[] | undefined;
  /** Handles only the parents that match this label selector. Default: all. */
  selector?: string | undefined;
  /** Default: true. */
  leaderElect?: boolean | undefined;
  /** False only checks that the live CRDs fit. Default: true. */
  publishCrds?: boolean | undefined;
  /** `host:port` or `:port` for `/healthz` and `/readyz`. Default: none. */
  healthAddress?: string | undefined;
  /** `host:port` or `:port` for `/metrics`. Default: none. */
  metricsAddress?: string | undefined;
  /** False serves metrics over plain HTTP to anyone. Default: true. */
  metricsSecure?: boolean | undefined;
  /** Outside a cluster: the `https://host:port` at which the API server reaches the webhooks. */
  webhookUrl?: string | undefined;
  /** A folder with `tls.crt` and `tls.key` that someone else renews. Default: the operator makes its own. */
  webhookCertDir?: string | undefined;
  /** Default: `info`. */
  logLevel?: LogLevel | undefined;
  /** Added to the operator's own, which they replace where the token is the same. */
  providers?: readonly Provider[] | undefined;
}

/** What the test kit and `kindsmith dev` can replace as well. */
export interface BootOptions extends StartOptions {
  /** Used instead of a kubeconfig, and left open at the end. `namespace` is the operator's own. */
  connection?: { transport: Transport; namespace: string } | undefined;
  clock?: Clock | undefined;
  /** For watches, publishing and webhooks, which virtual time must not disturb. Default: `clock`. */
  watchClock?: Clock | undefined;
  logger?: Logger | undefined;
  /** Gives up a boot that is still under way. */
  signal?: AbortSignal | undefined;
  /** Hears the end of each pass. */
  onPass?: ((report: PassReport) => void) | undefined;
}

export interface PassReport {
  controller: string;
  kind: Kind;
  namespace: string | undefined;
  name: string;
  /**
   * `waiting` covers `Waiting` and an invalid spec. `conflict` is a lost race, retried without being counted as an
   * error. `permanent` is a `PermanentError`. `gone` is an object that no longer exists or is no longer handled.
   */
  outcome: 'done' | 'waiting' | 'conflict' | 'failed' | 'permanent' | 'gone';
  /** What was thrown, untouched, when the outcome is `failed` or `permanent`. */
  error?: unknown;
}

/** A running operator. */
export interface Runtime {
  readonly container: DependencyContainer;
  readonly client: KubeClient;
  /** Whether a pass is due or running, or an Event is being sent. Timers that lie ahead do not count. */
  readonly busy: boolean;
  /** The passes that are running, plus one for each that is about to start and for Events being sent. */
  readonly active: number;
  /** Resolves once `busy` is false. */
  idle(): Promise<void>;
  /** Lists what each cache holds through `client`, and tells whether every cache already shows exactly that. */
  caughtUp(client: KubeClient): Promise<boolean>;
  /** Resolves after `stop`. Rejects if the operator had to stop by itself, as when it loses its Lease. */
  readonly stopped: Promise<void>;
  /** Finishes the passes in flight, runs the stop hooks and releases the Lease. */
  stop(): Promise<void>;
  /** Stops as a killed process would: no further request, no hook, and passes in flight are abandoned. */
  kill(): void;
}
