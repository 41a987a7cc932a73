import assert from 'node:assert/strict';
import { Clock, findCondition, KubeClient } from 'kindsmith';
import { ConfigMap, Namespace, Secret } from 'kindsmith/kinds';
import { milliseconds } from '../../../lib/api/duration.js';
import { boot } from '../../../src/operator/boot.js';
import { eventually } from '../../support/eventually.js';
import { startCli } from '../../support/run.js';
import operator, { Widget } from './operator.js';
import { startProxy } from './proxy.js';

/** Runs this many times as fast, so that a minute of silence takes seconds. */
export class FastClock extends Clock {
  constructor(private readonly factor: number) {
    super();
  }
  monotonic = () => performance.now() * this.factor;
  after = (delay, action) => super.after(milliseconds(delay) / this.factor, action);
}

let scenes = 0;

/** A namespace of its own, with a proxy for an operator to reach it through. The test's own requests go directly. */
export async function inScene(kubeconfig: string, test: (scene) => Promise<void>): Promise<void> {
  const namespace = `scene-${++scenes}`;
  const admin = await KubeClient.connect({ kubeconfig });
  const client = new KubeClient(admin.transport, { namespace });
  await client.create(Namespace, { metadata: { name: namespace } });
  const cleanUps: (() => unknown)[] = [() => client.close()];
  async function newProxy() {
    const proxy = await startProxy(kubeconfig, namespace);
    cleanUps.unshift(() => proxy.stop());
    return proxy;
  }
  const proxy = await newProxy();
  const list = (kind) => client.list(kind, { namespace });

  /** Each Widget has just the children that it asks for, and a status that says so. */
  async function check(): Promise<void> {
    const [widgets, maps, secrets] = await Promise.all([Widget, ConfigMap, Secret].map(list));
    const expected = widgets.flatMap(({ metadata: { name, uid }, spec: { parts, text } }) => [
      `${name} of ${uid}`,
      ...Array.from({ length: parts }, (_, i) => `${name}-${i} of ${uid}: ${text}`),
    ]);
    const found = [...secrets, ...maps].map(
      ({ metadata, data }) =>
        `${metadata.name} of ${metadata.ownerReferences?.[0].uid}${data.text ? `: ${data.text}` : ''}`,
    );
    assert.deepEqual(found.sort(), expected.sort());
    for (const widget of widgets) {
      const { metadata, spec, status } = widget;
      assert.deepEqual(
        [metadata.deletionTimestamp, status.observedGeneration, status.text, findCondition(widget, 'Ready')?.status],
        [undefined, metadata.generation, spec.text, 'True'],
      );
    }
  }

  const scene = {
    namespace,
    client,
    proxy,
    newProxy,
    list,
    put: (name, spec = {}, metadata = {}) => client.apply(Widget, { metadata: { name, ...metadata }, spec }),
    ready: async (name) => findCondition(await client.get(Widget, name), 'Ready'),
    converged: (timeout = 90_000) => eventually(check, timeout),
    /** Runs the operator in this process. */
    async boot(options = {}) {
      const base = { kubeconfig: proxy.kubeconfig, namespaces: [namespace], leaderElect: false, logLevel: 'silent' };
      const runtime = await boot(operator.model, { ...base, ...options });
      cleanUps.unshift(() => runtime.kill());
      return runtime;
    },
    /** Runs the operator as a process. */
    spawn(through, ...flags) {
      const where = [`--kubeconfig=${through.kubeconfig}`, `--namespace=${namespace}`];
      const running = startCli(['run', 'test/cluster/faults/operator.ts', ...where, ...flags]);
      cleanUps.unshift(() => running.child.kill('SIGKILL'));
      return running;
    },
  };
  try {
    await test(scene);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
