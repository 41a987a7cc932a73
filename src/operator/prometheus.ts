import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';
import type { CounterConfiguration, GaugeConfiguration, HistogramConfiguration } from 'prom-client';
import { Metrics, type ControllerMeter, type PassResult, type RuntimeMetrics } from './metrics.js';

const PASS_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];
const QUEUE_BUCKETS = exponentialBuckets(1e-5, 10, 9).map((bound) => Number(bound.toPrecision(1)));

/** What a controller counts as it works. The registry reads it only when it is scraped. */
interface Tally extends Record<PassResult, number> {
  name: string;
  queue: { depth(): number; workers: number };
  active: number;
  adds: number;
  retries: number;
}

/** Metrics under controller-runtime's names and labels, so that its dashboards and alerts work unchanged. */
export function createMetrics(): RuntimeMetrics {
  return new Prometheus();
}

class Prometheus extends Metrics implements RuntimeMetrics {
  readonly registry = new Registry();
  private readonly tallies: Tally[] = [];
  private readonly responses = this.counter({
    name: 'rest_client_requests_total',
    help: 'Requests to the API server.',
    labelNames: ['code', 'method'],
  });

  constructor() {
    super();
    const tallies = this.tallies;
    const report = (type: 'counter' | 'gauge', name: string, help: string, read: (tally: Tally) => number): void => {
      const ofQueue = name.startsWith('workqueue');
      const collect = function (this: Counter | Gauge): void {
        this.reset();
        for (const tally of tallies)
          this.inc(ofQueue ? queueLabels(tally.name) : { controller: tally.name }, read(tally));
      };
      this[type]({ name, help, labelNames: ofQueue ? ['controller', 'name'] : ['controller'], collect });
    };
    report('counter', 'controller_runtime_reconcile_errors_total', 'Passes that failed.', (tally) => tally.error);
    report('gauge', 'controller_runtime_active_workers', 'Passes running.', (tally) => tally.active);
    report('gauge', 'controller_runtime_max_concurrent_reconciles', 'Workers.', (tally) => tally.queue.workers);
    report('gauge', 'workqueue_depth', 'Objects that wait for a worker.', (tally) => tally.queue.depth());
    report('counter', 'workqueue_adds_total', 'Objects put in the queue.', (tally) => tally.adds);
    report('counter', 'workqueue_retries_total', 'Passes to be tried again.', (tally) => tally.retries);
    this.counter({
      name: 'controller_runtime_reconcile_total',
      help: 'Passes, by result.',
      labelNames: ['controller', 'result'],
      collect() {
        this.reset();
        for (const tally of tallies) {
          for (const result of ['success', 'error', 'requeue', 'requeue_after'] as const)
            this.inc({ controller: tally.name, result }, tally[result]);
        }
      },
    });
  }

  counter<Label extends string>(configuration: CounterConfiguration<Label>): Counter<Label> {
    return this.register(Counter<Label>, configuration);
  }

  gauge<Label extends string>(configuration: GaugeConfiguration<Label>): Gauge<Label> {
    return this.register(Gauge<Label>, configuration);
  }

  histogram<Label extends string>(configuration: HistogramConfiguration<Label>): Histogram<Label> {
    return this.register(Histogram<Label>, configuration);
  }

  controller(name: string, queue: Tally['queue']): ControllerMeter {
    const results = { success: 0, error: 0, requeue: 0, requeue_after: 0 };
    const tally: Tally = { name, queue, active: 0, adds: 0, retries: 0, ...results };
    this.tallies.push(tally);
    const timer = (metric: string, help: string, buckets: number[], labels: Record<string, string>) =>
      this.histogram({ name: metric, help, buckets, labelNames: Object.keys(labels) }).labels(labels);
    const labels = queueLabels(name);
    const pass = timer('controller_runtime_reconcile_time_seconds', 'Time a pass.', PASS_BUCKETS, { controller: name });
    const waited = timer('workqueue_queue_duration_seconds', 'Time in the queue.', QUEUE_BUCKETS, labels);
    const worked = timer('workqueue_work_duration_seconds', 'Time with a worker.', QUEUE_BUCKETS, labels);
    return {
      added: () => tally.adds++,
      retried: () => tally.retries++,
      started(waitedSeconds) {
        tally.active++;
        waited.observe(waitedSeconds);
      },
      finished(result, seconds) {
        tally.active--;
        tally[result]++;
        pass.observe(seconds);
        worked.observe(seconds);
      },
    };
  }

  response(method: string, code: number | undefined): void {
    this.responses.inc({ code: code ?? '<error>', method });
  }

  leader(name: string, leading: boolean): void {
    const help = '1 on the leader, 0 on a standby.';
    this.gauge({ name: 'leader_election_master_status', help, labelNames: ['name'] }).set({ name }, Number(leading));
  }

  webhook(webhook: string, code: number, seconds: number): void {
    this.counter({
      name: 'controller_runtime_webhook_requests_total',
      help: 'Webhook requests, by HTTP status.',
      labelNames: ['webhook', 'code'],
    }).inc({ webhook, code });
    this.histogram({
      name: 'controller_runtime_webhook_latency_seconds',
      help: 'Time a webhook request.',
      labelNames: ['webhook'],
    }).observe({ webhook }, seconds);
  }

  private register<Metric extends object, Configuration extends { name: string }>(
    type: new (configuration: Configuration) => Metric,
    configuration: Configuration,
  ): Metric {
    const known = this.registry.getSingleMetric(configuration.name);
    // prom-client refuses a name that a metric of another type has.
    return known instanceof type ? known : new type({ ...configuration, registers: [this.registry] });
  }
}

function queueLabels(name: string): Record<string, string> {
  return { controller: name, name };
}
