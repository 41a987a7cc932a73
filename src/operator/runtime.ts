import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { DependencyContainer } from 'tsyringe';
import { kindOf, resourceName, type KindRef, type ObjectKey } from '../../lib/api/kind.js';
import { formatSelector } from '../../lib/api/selector.js';
import type { Connection } from '../../lib/client/connect.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import type { Clock } from '../../lib/clock.js';
import { LeaderElection } from '../../lib/election/leader-election.js';
import { InputError } from '../../lib/input-error.js';
import type { Logger } from '../../lib/logger.js';
import { generateCrd } from '../crd/generate.js';
import { publishCrds } from '../crd/publish.js';
import type { OperatorModel } from '../model/types.js';
import { Caches } from '../reconcile/caches.js';
import { clusterWriter } from '../reconcile/child-writer.js';
import { RunningController } from '../reconcile/controller.js';
import { EventRecorder } from '../reconcile/events.js';
import { digest, openSources, shardOf, type Shard } from '../reconcile/sources.js';
import type { Trigger } from '../reconcile/trigger.js';
import { Publisher } from '../webhooks/publish.js';
import { OperatorContainer } from './container.js';
import { frameworkProviders } from './framework-providers.js';
import { guarded } from './guards.js';
import { Lifecycles } from './lifecycles.js';
import type { RuntimeMetrics } from './metrics.js';
import type { BootOptions, Runtime } from './options.js';
import type { Token } from './provider.js';

/** What passes in flight get at shutdown, and then the stop hooks. Kubernetes allows a pod 30 seconds in all. */
const PASS_GRACE = 20_000;
const HOOK_GRACE = 5_000;

export interface Setting {
  model: OperatorModel;
  options: BootOptions;
  connection: Pick<Connection, 'transport' | 'namespace'> & Partial<Connection>;
  log: Logger;
  metrics: RuntimeMetrics;
  clock: Clock;
}

/** The parts of a running operator, brought up and taken down in order. */
export class OperatorRuntime implements Runtime {
  readonly client: KubeClient;
  readonly stopped: Promise<void>;
  private readonly injector: OperatorContainer;
  private readonly caches: Caches;
  private readonly events: EventRecorder;
  private readonly controllers: RunningController[];
  private readonly lifecycles: Lifecycles;
  private readonly election: LeaderElection | undefined;
  private readonly lease: string;
  private readonly watchClock: Clock;
  /** For what every replica does, leader or not: publishing, certificates and the Lease itself. */
  private readonly plainClient: KubeClient;
  private readonly servers: (() => Promise<void>)[] = [];
  /** Aborts when a shutdown begins. */
  private readonly leaving = new AbortController();
  /** Aborts when no write may start any more. */
  private readonly halted = new AbortController();
  private end!: (error?: unknown) => void;
  private stopping: Promise<void> | undefined;
  private leadership: Promise<void> | undefined;
  private hasLed = false;
  private ready = false;

  constructor(private readonly setting: Setting) {
    const { model, options, connection, log, metrics, clock } = setting;
    const { transport, namespace } = connection;
    const shard = shardOf(options);
    this.stopped = new Promise((resolve, reject) => (this.end = (error) => (error ? reject(error) : resolve())));
    // Whoever embeds an operator need not listen. The cause is also logged.
    this.stopped.catch(() => {});
    this.watchClock = options.watchClock ?? clock;
    this.plainClient = new KubeClient(transport, { namespace, fieldManager: model.name });
    this.client = new KubeClient(
      guarded(transport, () => this.checkLease(), this.halted.signal),
      {
        namespace,
        fieldManager: model.name,
        onWrite: (request, answer) => this.caches.noteWrite(request, answer),
      },
    );
    const { client } = this;
    this.caches = new Caches({ client, clock: this.watchClock, log });
    this.events = new EventRecorder({ client, clock, log, component: model.name });
    this.lifecycles = new Lifecycles(log);
    const trigger: Trigger = { wake: (ref, key) => this.wake(ref, key) };
    const services = { client, log, clock, metrics, trigger, kubeConfig: connection.kubeConfig };
    this.injector = new OperatorContainer(model, frameworkProviders(services), options.providers);
    const shared = {
      operator: model.name,
      container: this.injector,
      client,
      clock,
      log,
      events: this.events,
      writer: clusterWriter,
    };
    this.controllers = [...openSources(model, this.caches, shard)].map(
      ([controller, sources]) =>
        new RunningController({ ...shared, model: controller, sources }, metrics, options.onPass),
    );
    this.lease = leaseName(model.name, shard);
    const identity = `${hostname()}_${randomUUID()}`;
    const elects = options.leaderElect !== false && model.controllers.length > 0;
    if (elects)
      this.election = new LeaderElection({
        client: this.plainClient,
        clock,
        log,
        name: this.lease,
        namespace,
        identity,
      });
  }

  get container(): DependencyContainer {
    return this.injector.container;
  }

  get active(): number {
    return this.controllers.reduce((sum, { queue }) => sum + queue.active, Number(this.events.busy));
  }

  get busy(): boolean {
    return this.active > 0;
  }

  async idle(): Promise<void> {
    while (this.busy) await Promise.all([this.events.flush(), ...this.controllers.map(({ queue }) => queue.idle())]);
  }

  async caughtUp(client: KubeClient): Promise<boolean> {
    return !(await Promise.all(this.caches.all.map((informer) => informer.isCurrent(client)))).includes(false);
  }

  /** Probes, webhooks, CRDs, caches, election, controllers. Where a step fails, the earlier ones are undone. */
  async start(): Promise<void> {
    const { signal } = this.setting.options;
    const interrupt = (): void => void this.stop();
    signal?.addEventListener('abort', interrupt, { once: true });
    try {
      signal?.throwIfAborted();
      this.injector.instances();
      await this.serveProbesAndMetrics();
      await this.publish();
      this.leaving.signal.throwIfAborted();
      await this.caches.start();
      this.leaving.signal.throwIfAborted();
      this.ready = true;
      await new Promise<void>((resolve, reject) => {
        this.leadership = this.lead(resolve).then(resolve, (error: unknown) => {
          reject(error);
          if (!this.leaving.signal.aborted) this.fail(error);
        });
      });
    } catch (error) {
      await this.stop();
      await this.closeServers();
      throw error;
    } finally {
      signal?.removeEventListener('abort', interrupt);
    }
  }

  stop(): Promise<void> {
    return (this.stopping ??= this.shutDown().then(() => this.end()));
  }

  kill(): void {
    this.leaving.abort();
    this.halt(new Error('The operator was killed.'));
    this.election?.abandon();
    this.stopping ??= this.closeServers().then(() => this.end());
  }

  private wake(ref: KindRef, key: ObjectKey | undefined): void {
    const kind = kindOf(ref);
    const concerned = this.controllers.filter((controller) => resourceName(controller.kind) === resourceName(kind));
    if (concerned.length === 0) throw new Error(`No controller of this operator handles ${kind.kind}.`);
    for (const controller of concerned) controller.wake(key);
  }

  private async serveProbesAndMetrics(): Promise<void> {
    const { options, log, metrics } = this.setting;
    if (options.healthAddress) {
      const probes = await (await import('./probes.js')).serveProbes(options.healthAddress, () => this.ready, log);
      this.servers.push(() => probes.close());
    }
    if (options.metricsAddress) {
      const { serveMetrics } = await import('./metrics-server.js');
      const secure = options.metricsSecure ?? true;
      const server = await serveMetrics({
        address: options.metricsAddress,
        secure,
        metrics,
        client: this.plainClient,
        log,
      });
      this.servers.push(() => server.close());
    }
  }

  private async publish(): Promise<void> {
    const { model, options, log, metrics, connection } = this.setting;
    const shared = { client: this.plainClient, clock: this.watchClock, log };
    await this.lifecycles.start(this.injector.instances(model.webhooks.classes));
    const resolve = (type: Token): object => this.injector.resolve(type) as object;
    const setup = { ...shared, model, resolve, metrics, options, inCluster: connection.inCluster ?? false };
    const webhooks = model.webhooks.served
      ? await (await import('../webhooks/start.js')).startWebhooks(setup)
      : undefined;
    if (webhooks) this.servers.push(() => webhooks.stop());
    const crds = model.crds.map((crd) => ({
      model: crd,
      desired: webhooks?.configure(generateCrd(crd)) ?? generateCrd(crd),
    }));
    const { signal } = this.leaving;
    await publishCrds(crds, { ...shared, operator: model.name, write: options.publishCrds ?? true, signal });
    await webhooks?.publish();
    // Whoever brings the connection, as the test kit does, also clears up after an earlier build.
    if (!webhooks && !options.connection)
      await new Publisher(model.name, this.plainClient, log).retire(this.watchClock, signal);
    // Filling the caches may need our conversion webhook, which its Service reaches only in a pod that is ready.
    this.ready = webhooks !== undefined;
  }

  private async lead(onStandby: () => void): Promise<void> {
    const { log, metrics, model } = this.setting;
    const { election } = this;
    if (election) {
      metrics.leader(this.lease, false);
      await election.acquire(this.leaving.signal, onStandby);
      this.hasLed = true;
      metrics.leader(this.lease, true);
      void election.lost.then(() => this.fail(this.leaseLost()));
    }
    await this.lifecycles.start(this.injector.instances());
    for (const { queue } of this.controllers) queue.open();
    log.info('Reconciling', { controllers: model.controllers.map(({ name }) => name).join() });
  }

  private checkLease(): void {
    if (this.hasLed && !this.election?.leading) throw this.leaseLost();
  }

  private leaseLost(): Error {
    return new InputError(`Lost the Lease ${this.lease}, so this replica has stopped. Start it again to stand by.`);
  }

  private fail(error: unknown): void {
    this.setting.metrics.leader(this.lease, false);
    this.halt(error as Error);
    this.stopping ??= this.shutDown().then(() => this.end(error));
  }

  private halt(reason: Error): void {
    this.halted.abort(reason);
    for (const controller of this.controllers) controller.kill(reason);
    this.caches.stop();
  }

  private async shutDown(): Promise<void> {
    const { model, options, connection } = this.setting;
    this.leaving.abort(new Error('The operator is stopping.'));
    for (const { queue } of this.controllers) queue.close();
    await this.within(PASS_GRACE, Promise.all([this.leadership, this.idle()]));
    for (const controller of this.controllers) controller.kill(this.leaving.signal.reason as Error);
    const forWebhooks = this.ready ? this.injector.instances(model.webhooks.classes) : [];
    await this.within(HOOK_GRACE, this.lifecycles.stop(forWebhooks));
    this.halt(new Error('The operator has stopped.'));
    await this.election?.release();
    await this.closeServers();
    await this.within(HOOK_GRACE, this.lifecycles.stop());
    if (!options.connection) connection.transport.close();
  }

  private async closeServers(): Promise<void> {
    this.ready = false;
    for (const close of this.servers.splice(0).reverse()) await close();
  }

  private async within(limit: number, work: Promise<unknown>): Promise<void> {
    const done = new AbortController();
    await Promise.race([work, this.watchClock.sleep(limit, done.signal).catch(() => {})]);
    done.abort();
  }
}

function leaseName(operator: string, { namespaces, selector }: Shard): string {
  const whole = namespaces.length === 0 && selector.length === 0;
  return whole ? operator : `${operator}-${digest(`${namespaces.join()} ${formatSelector(selector)}`)}`;
}
