import { createMetrics } from '../../src/operator/prometheus.js';

describe('metrics', () => {
  it("have controller-runtime's names and labels, and the same values on every scrape", async () => {
    const metrics = createMetrics();
    const meter = metrics.controller('app', { depth: () => 7, workers: 16 });
    metrics.controller('idle', { depth: () => 0, workers: 1 });
    for (let i = 0; i < 3; i++) {
      meter.added();
      meter.started(0.5);
    }
    meter.finished('success', 0.25);
    meter.finished('error', 2);
    meter.retried();
    metrics.response('GET', 200);
    metrics.response('PUT', undefined);
    metrics.leader('lease', true);
    metrics.webhook('/convert', 200, 0.5);
    await metrics.registry.metrics();
    expect((await metrics.registry.metrics()).split('\n')).toEqual(
      expect.arrayContaining([
        'controller_runtime_reconcile_total{controller="app",result="success"} 1',
        'controller_runtime_reconcile_total{controller="idle",result="error"} 0',
        'controller_runtime_reconcile_errors_total{controller="app"} 1',
        'controller_runtime_reconcile_time_seconds_sum{controller="app"} 2.25',
        'controller_runtime_active_workers{controller="app"} 1',
        'controller_runtime_max_concurrent_reconciles{controller="app"} 16',
        'controller_runtime_webhook_requests_total{webhook="/convert",code="200"} 1',
        'controller_runtime_webhook_latency_seconds_sum{webhook="/convert"} 0.5',
        'workqueue_depth{controller="app",name="app"} 7',
        'workqueue_adds_total{controller="app",name="app"} 3',
        'workqueue_retries_total{controller="app",name="app"} 1',
        'workqueue_queue_duration_seconds_sum{controller="app",name="app"} 1.5',
        'workqueue_work_duration_seconds_count{controller="app",name="app"} 2',
        'rest_client_requests_total{code="200",method="GET"} 1',
        'rest_client_requests_total{code="<error>",method="PUT"} 1',
        'leader_election_master_status{name="lease"} 1',
      ]),
    );
  });

  it("give a user's name the same metric each time, and each operator its own", async () => {
    const [one, other] = [createMetrics(), createMetrics()];
    for (const metrics of [one, one, other]) metrics.counter({ name: 'failovers_total', help: 'Failovers.' }).inc();
    expect(await one.registry.metrics()).toContain('failovers_total 2');
    expect(await other.registry.metrics()).toContain('failovers_total 1');
    expect(() => one.gauge({ name: 'failovers_total', help: 'Failovers.' })).toThrow('already been registered');
  });
});
