import { setTimeout as sleep } from 'node:timers/promises';
import { keyOf, type Kind } from '../../lib/api/kind.js';
import { CustomResourceDefinition, DaemonSet, Deployment, Job, StatefulSet } from '../../lib/api/kinds.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import { InputError } from '../../lib/input-error.js';
import type { Logger } from '../../lib/logger.js';
import { planReplacement } from '../crd/publish-replace.js';
import type { OperatorModel } from '../model/types.js';
import { boot } from '../operator/boot.js';
import type { Operator } from '../operator/operator.js';
import type { PassReport, Runtime } from '../operator/options.js';
import { OPERATOR_NAMESPACE } from '../testing/backend.js';
import { ForeignCrds } from '../testing/foreign-crds.js';
import type { DevCluster } from './cluster.js';
import type { FileObject } from '../files/read-files.js';
import { ObjectApplier } from './object-applier.js';
import { Observer } from './observer.js';
import { treesOf, type Branch } from './tree.js';

/** What the passes of the former code get before they are abandoned. */
const STOP_GRACE = 300;
/** Longer than the first retries of a pass that lost a race or failed once. */
const QUIET = 200;
const SETTLE_SECONDS = 60;

/** One cluster, and the successive builds of an operator that run on it. */
export class Session {
  /** The objects whose latest pass failed, by controller and key. */
  readonly failures = new Map<string, string>();
  private readonly client: KubeClient;
  private readonly foreign: ForeignCrds;
  private readonly applier: ObjectApplier;
  private readonly observer: Observer;
  private operator: Operator | undefined;
  private runtime: Runtime | undefined;
  private lastActivity = 0;

  constructor(
    private readonly cluster: DevCluster,
    private readonly log: Logger,
    onChange: () => void,
  ) {
    this.client = new KubeClient(cluster.transport, { fieldManager: 'kindsmith-dev' });
    this.foreign = new ForeignCrds(this.client);
    const asUser = this.foreign.onFirstUse(cluster.transport, 'test');
    this.applier = new ObjectApplier(new KubeClient(asUser, { fieldManager: 'kindsmith-dev' }), this.foreign);
    this.observer = new Observer(this.client, {
      collect: !cluster.collectsGarbage,
      log,
      onChange: () => {
        this.lastActivity = performance.now();
        onChange();
      },
    });
  }

  get running(): boolean {
    return this.runtime !== undefined;
  }

  /** Runs this operator, unless it runs already, and applies the objects. Gives a line for each that was refused. */
  async update(operator: Operator, objects: readonly FileObject[]): Promise<string[]> {
    const { model } = operator;
    const refusals = await this.applier.applyCrds(objects);
    if (operator !== this.operator || !this.runtime) await this.replace(operator);
    const kinds = [...model.resources.map(({ kind }) => kind), ...kindsOf(model), ...watchedBy(model)];
    return [...refusals, ...(await this.applier.applyOthers(objects, kinds))];
  }

  trees(): Branch[] {
    return this.operator ? treesOf(this.observer.objects(), this.operator.model) : [];
  }

  /** Resolves once nothing has happened for a moment, and nothing is on its way. */
  async settle(): Promise<void> {
    for (const deadline = performance.now() + SETTLE_SECONDS * 1000; performance.now() < deadline; await sleep(20)) {
      const { runtime, lastActivity } = this;
      if (!runtime || runtime.busy || performance.now() - lastActivity < QUIET) continue;
      const seen = (await runtime.caughtUp(this.client)) && (await this.observer.caughtUp());
      if (seen && !runtime.busy && lastActivity === this.lastActivity) return;
    }
    throw new InputError(
      `The objects did not settle in ${SETTLE_SECONDS} s. Look for a handler that hangs, or that writes something new on each pass.`,
    );
  }

  async close(): Promise<void> {
    this.observer.stop();
    await this.stopOperator();
    await this.cluster.close();
  }

  private async replace(operator: Operator): Promise<void> {
    await this.replaceCrds(operator);
    await this.stopOperator();
    const { cluster, log } = this;
    const { model, options } = await cluster.prepare(operator.model);
    this.foreign.expect(model);
    this.failures.clear();
    const transport = this.foreign.onFirstUse(cluster.transport, 'operator');
    const connection = { transport, namespace: OPERATOR_NAMESPACE, kubeConfig: cluster.kubeConfig };
    const onPass = (report: PassReport): void => this.notePass(report);
    this.runtime = await boot(model, { ...options, connection, logger: log, leaderElect: false, onPass });
    this.operator = operator;
    await this.observer.follow([...kindsOf(model), Deployment, StatefulSet, DaemonSet, Job]);
  }

  /** A boot keeps the fields that a build no longer has, and refuses a new type. Here the code alone decides. */
  private async replaceCrds(operator: Operator): Promise<void> {
    if (!this.operator) return;
    for (const desired of operator.crds()) {
      const { name } = desired.metadata;
      const live = await this.client.find(CustomResourceDefinition, name);
      try {
        const patch = live && planReplacement(live, desired);
        if (patch) await this.client.patch(CustomResourceDefinition, name, patch, { fieldManager: operator.name });
      } catch {
        // The boot either manages it in its own careful way, or names the class and the field that are to blame.
      }
    }
  }

  private async stopOperator(): Promise<void> {
    const { runtime } = this;
    this.runtime = undefined;
    const impatience = setTimeout(() => runtime?.busy && runtime.kill(), STOP_GRACE);
    await runtime?.stop();
    clearTimeout(impatience);
  }

  private notePass({ controller, kind, outcome, ...key }: PassReport): void {
    const [id, failed] = [`${controller} ${keyOf(key)}`, outcome === 'failed' || outcome === 'permanent'];
    if (failed) this.failures.set(id, `${kind.kind} ${keyOf(key)}`);
    else this.failures.delete(id);
    if (failed || outcome === 'conflict') this.lastActivity = performance.now();
  }
}

/** The kinds that can stand in a tree. */
function kindsOf({ crds, controllers }: OperatorModel): Kind[] {
  const owned = controllers.flatMap(({ owns }) => owns);
  return [...controllers, ...crds.map(({ storage }) => storage), ...owned].map(({ kind }) => kind);
}

function watchedBy({ controllers }: OperatorModel): Kind[] {
  return controllers.flatMap(({ watches }) => watches.map(({ kind }) => kind));
}
