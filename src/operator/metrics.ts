import type { Counter, CounterConfiguration, Gauge, GaugeConfiguration } from 'prom-client';
import type { Histogram, HistogramConfiguration, Registry } from 'prom-client';

/**
 * Your own Prometheus metrics, served beside the operator's. Asking for a name again gives the same metric.
 *
 * @example
 * metrics.counter({ name: 'failovers_total', help: 'Replicas promoted.' }).inc();
 */
export abstract class Metrics {
  /** This operator's prom-client registry. */
  abstract readonly registry: Registry;
  abstract counter<Label extends string>(configuration: CounterConfiguration<Label>): Counter<Label>;
  abstract gauge<Label extends string>(configuration: GaugeConfiguration<Label>): Gauge<Label>;
  abstract histogram<Label extends string>(configuration: HistogramConfiguration<Label>): Histogram<Label>;
}

export type PassResult = 'success' | 'error' | 'requeue' | 'requeue_after';

export interface ControllerMeter {
  added(): void;
  retried(): void;
  started(waitedSeconds: number): void;
  finished(result: PassResult, seconds: number): void;
}

/** What the runtime itself reports. */
export interface RuntimeMetrics extends Metrics {
  controller(name: string, queue: { depth(): number; workers: number }): ControllerMeter;
  /** `code` is undefined for a request that got no answer. */
  response(method: string, code: number | undefined): void;
  leader(name: string, leading: boolean): void;
  webhook(path: string, code: number, seconds: number): void;
}
