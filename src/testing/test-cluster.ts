import type { Duration } from '../../lib/api/duration.js';
import { kindOf, wireKind } from '../../lib/api/kind.js';
import type { AnyObject, DeepPartial, Desired, KindRef, KubeObject, ObjectKey } from '../../lib/api/kind.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { DeleteOptions, ListOptions, Patch } from '../../lib/client/options.js';
import { InputError } from '../../lib/input-error.js';
import type { Operator } from '../operator/operator.js';
import type { Token } from '../operator/provider.js';
import type { Write } from './describe.js';
import { eventsOf, type RecordedEvent } from './events.js';
import type { Failure } from './faults.js';
import { builtInKinds } from './known-kinds.js';
import { readyStatusOf } from './mark-ready.js';
import { modelOf, type SettleOptions, type TestClusterOptions } from './options.js';
import { Simulation } from './simulation.js';

type StatusOf<T> = 'status' extends keyof T ? DeepPartial<NonNullable<T['status']>> : never;

/**
 * A cluster with an operator running in it, for one test. A bare name is in the namespace `default`.
 *
 * @example
 * const cluster = await TestCluster.start(operator, { providers: [{ provide: DnsApi, useValue: fakeDns }] });
 * await cluster.apply(WebApp, { metadata: { name: 'shop' }, spec: { image: 'nginx' } });
 * await cluster.settle();
 * expect(await cluster.list(Deployment)).toHaveLength(1);
 * await cluster.stop();
 */
export class TestCluster {
  /** For whatever the methods here do not cover. It may do anything. */
  readonly client: KubeClient;

  /** Use `TestCluster.start`. */
  constructor(private readonly simulation: Simulation) {
    this.client = simulation.client;
  }

  /** Resolves once the CRDs are published and the operator is reconciling. */
  static async start(operator: Operator, options: TestClusterOptions = {}): Promise<TestCluster> {
    return new TestCluster(await Simulation.start(modelOf(operator), options));
  }

  /** The operator's write requests, oldest first, since the start or `clearWrites`. Events are among them. */
  get writes(): Write[] {
    return [...this.simulation.journal.writes];
  }

  clearWrites(): void {
    this.simulation.journal.writes.length = 0;
  }

  /** The time on the operator's `Clock`. */
  now(): Date {
    return this.simulation.clock.now();
  }

  /** The running operator's instance of a controller or a provider. */
  resolve<T>(token: Token<T>): T {
    return this.simulation.runtime.container.resolve(token as new () => T);
  }

  /** Server-side apply: what an earlier `apply` set and this one leaves out is removed. */
  apply<T extends KubeObject>(kind: KindRef<T>, object: NoInfer<Desired<T>>): Promise<T> {
    return this.client.apply(kind, object);
  }

  /** Applies the objects of a YAML or JSON file, in order. */
  async applyFile(path: string | URL): Promise<void> {
    const { readObjects } = await import('../files/read-objects.js');
    const { fileURLToPath } = await import('node:url');
    const file = typeof path === 'string' ? path : fileURLToPath(path);
    const { model, crds } = this.simulation;
    const used = model.controllers.flatMap(({ owns, watches }) => [...owns, ...watches]);
    for (const object of await readObjects(file)) {
      const known = [...builtInKinds, ...crds.given, ...[...model.resources, ...used].map(({ kind }) => kind)];
      const kind = known.find((one) => one.apiVersion === object.apiVersion && one.kind === object.kind);
      if (!kind)
        throw new InputError(`${file}: ${object.kind} of ${object.apiVersion} is unknown. Pass it in { crds }.`);
      await this.client.apply(wireKind(kind), object);
    }
  }

  /** An array is a JSON patch, and an object a merge patch. */
  patch<T extends KubeObject>(kind: KindRef<T>, key: ObjectKey, patch: NoInfer<Patch<T>>): Promise<T> {
    return this.client.patch(kind, key, patch);
  }

  /** Rejects when there is no such object. */
  get<T extends KubeObject>(kind: KindRef<T>, key: ObjectKey): Promise<T> {
    return this.client.get(kind, key);
  }

  find<T extends KubeObject>(kind: KindRef<T>, key: ObjectKey): Promise<T | undefined> {
    return this.client.find(kind, key);
  }

  /** Of all namespaces, unless one is given. */
  list<T extends KubeObject>(kind: KindRef<T>, options?: ListOptions): Promise<T[]> {
    return this.client.list(kind, options);
  }

  /** Rejects when there is no such object. Finalizers and garbage collection take until `settle`. */
  async delete(kind: KindRef, key: ObjectKey, options?: DeleteOptions): Promise<void> {
    if (!(await this.client.delete(kind, key, options))) await this.get(kind, key);
  }

  /** Merges fields into an object's status, as its own controller would. */
  setStatus<T extends KubeObject>(kind: KindRef<T>, key: ObjectKey, status: NoInfer<StatusOf<T>>): Promise<T> {
    return this.client.patchStatus(kind, key, { status } as object as Patch<T>);
  }

  /** Gives the status of a finished rollout to one workload, to those of a kind, or to all. No pod ever runs. */
  async markReady(kind?: KindRef, key?: ObjectKey): Promise<void> {
    for (const one of (kind ? [kindOf(kind)] : [...this.simulation.journal.kinds.values()]).map(wireKind)) {
      if (!kind && !builtInKinds.some(({ group }) => group === one.group)) continue;
      const objects: AnyObject[] = key ? [await this.get(one, key)] : await this.list(one);
      for (const object of objects) {
        const status = readyStatusOf(object);
        if (status) await this.client.patchStatus(one, object.metadata, { status });
        else if (kind && one.kind !== 'Service')
          throw new InputError(`markReady does not know what makes a ${one.kind} ready. Use setStatus.`);
      }
    }
  }

  /**
   * Waits until the operator has nothing left to do at this time. Rejects with the error of a handler that threw, on a
   * missing permission, and on a hot loop.
   */
  settle(options?: SettleOptions): Promise<void> {
    return this.simulation.settle(options);
  }

  /** Moves the operator's `Clock` on, settling at each timer. Rejects like `settle`, unless a retry has succeeded. */
  advance(duration: Duration, options?: SettleOptions): Promise<void> {
    return this.simulation.advance(duration, options);
  }

  /** Starts the operator afresh, or another build of it. After a `crash` no stop hook has run. */
  restart({ operator, crash }: { operator?: Operator; crash?: boolean } = {}): Promise<void> {
    return this.simulation.restart(operator ? modelOf(operator) : this.simulation.model, crash ? 'crash' : 'stop');
  }

  /** Refuses the operator's next write to this kind. `settle` does not count that as an error, and `advance` retries. */
  failNext(kind: KindRef, failure: Failure = {}): void {
    this.simulation.journal.faults.plan(kindOf(kind), failure);
  }

  /** The operator's Events, oldest first: all, those about a kind, or those about one object. */
  events(kind?: KindRef, key?: ObjectKey): Promise<RecordedEvent[]> {
    return eventsOf(this.simulation, kind && kindOf(kind), key);
  }

  /** Stops the operator and removes what the test made. Rejects on a missing permission that nothing has reported. */
  async stop(): Promise<void> {
    await this.simulation.close();
    this.simulation.journal.throwBreach();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
