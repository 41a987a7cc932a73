import pMap from 'p-map';
import { keyOf, wireKind, type AnyObject } from '../../lib/api/kind.js';
import type { Connection } from '../../lib/client/connect.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import { Clock } from '../../lib/clock.js';
import { InputError, messageOf } from '../../lib/input-error.js';
import { silentLogger } from '../../lib/logger.js';
import type { OperatorModel } from '../model/types.js';
import { OperatorContainer } from '../operator/container.js';
import { frameworkProviders } from '../operator/framework-providers.js';
import { guarded } from '../operator/guards.js';
import type { Token } from '../operator/provider.js';
import { Caches } from '../reconcile/caches.js';
import { passStorage } from '../reconcile/current-pass.js';
import { Memory } from '../reconcile/memory.js';
import { Waiting } from '../reconcile/outcomes.js';
import { reconcileChildren } from '../reconcile/owned.js';
import { Pass, type Surroundings } from '../reconcile/pass.js';
import { validate } from '../reconcile/reconcile.js';
import { kindId, openSources, type Shard } from '../reconcile/sources.js';
import { handles } from '../reconcile/waking.js';
import { Conversion } from '../webhooks/conversion.js';
import { admitGiven } from './admit.js';
import { changeOf, type Change } from './change.js';
import { Recorder } from './recorder.js';
import { View } from './view.js';

const CONCURRENCY = 32;

export interface ParentPlan {
  controller: string;
  kind: string;
  namespace: string | undefined;
  name: string;
  changes: Change[];
  /** Why a method would leave its children as they are for now. */
  waits: string[];
  errors: string[];
}

export interface PlanOptions {
  /** Absent where only files are read. */
  connection: Connection | undefined;
  /** Where given, only the parents among these are planned. */
  objects: readonly AnyObject[] | undefined;
  shard: Shard;
}

/** What the `@Owns` methods would do, for each parent. No other method of a controller runs, and no hook. */
export async function plan(model: OperatorModel, { connection, objects, shard }: PlanOptions): Promise<ParentPlan[]> {
  const [clock, log, namespace] = [new Clock(), silentLogger, connection?.namespace ?? 'default'];
  const cluster = connection && new KubeClient(connection.transport, { namespace });
  const resolve = (type: Token): object => container.resolve(type) as object;
  const conversion = new Conversion(model, resolve);
  const view = new View({ model, cluster, given: objects ?? [], convert: conversion.convert.bind(conversion) });
  const client = new KubeClient(
    guarded(view, () => {}, new AbortController().signal),
    { namespace },
  );
  // Not client-node's KubeConfig, with which a method could write.
  const container: OperatorContainer = new OperatorContainer(
    model,
    frameworkProviders({ client, trigger: { wake() {} } }),
  );
  const caches = new Caches({ client, clock, log });
  const shared = { operator: model.name, container, client, clock, log, events: { record() {} } };
  const controllers = [...openSources(model, caches, shard)].map(([controller, sources]) => {
    // No pod runs in a plan, so each method goes on as it would once those before it were ready.
    const owns = controller.owns.map((one) => ({ ...one, ready: () => true }));
    return { ...shared, model: { ...controller, owns }, sources };
  });
  try {
    const webhooks = { model, resolve, log, namespace: `${model.name}-system`, watchNamespaces: shard.namespaces };
    const given = new Map<string, Map<string, AnyObject>>();
    for (const { kind } of model.controllers) {
      if (!given.has(kindId(kind))) given.set(kindId(kind), await admitGiven(view, wireKind(kind), webhooks));
    }
    if (objects && [...given.values()].every(({ size }) => size === 0)) throw nothingGiven(model);
    await caches.start();
    // Taken first, since a planned child enters the caches and may be of a kind that has a controller.
    const jobs = controllers.flatMap((surroundings) => {
      const { store } = surroundings.sources.parents;
      const keys = [...store.keys()]
        .filter((key) => !objects || given.get(kindId(surroundings.model.kind))?.has(key))
        .sort();
      return keys.map((key) => ({ surroundings, key, read: store.snapshot(key)! }));
    });
    return (await pMap(jobs, (job) => planParent(job, cluster), { concurrency: CONCURRENCY })).flat();
  } finally {
    caches.stop();
  }
}

interface Job {
  surroundings: Omit<Surroundings, 'writer'>;
  key: string;
  read: () => AnyObject;
}

async function planParent({ surroundings, key, read }: Job, cluster: KubeClient | undefined): Promise<ParentPlan[]> {
  const writer = new Recorder(cluster);
  const pass = new Pass({ ...surroundings, writer }, key, read(), (uid) => new Memory(uid));
  const { model, parent, secrets } = pass;
  const { name, namespace, deletionTimestamp } = parent.wire.metadata;
  if (deletionTimestamp || !handles(model, parent.instance)) return [];
  const problems = await new Promise<unknown[]>((resolve) => {
    const cancel = surroundings.clock.after(model.timeout, () => resolve([new Error('The pass timed out.')]));
    const work = passStorage.run(pass, () => problemsOf(pass).finally(() => pass.dispose()));
    void work.then(resolve, (error: unknown) => resolve([error])).finally(cancel);
  });
  const messages = (waiting: boolean): string[] =>
    problems
      .flatMap((problem) => (problem instanceof Waiting === waiting ? secrets.scrub(messageOf(problem)) : []))
      .sort();
  const changes = writer.steps.flatMap((step) => changeOf(step, secrets) ?? []);
  changes.sort((a, b) => (`${a.kind} ${keyOf(a)}` < `${b.kind} ${keyOf(b)}` ? -1 : 1));
  const about = { controller: model.name, kind: model.kind.kind, namespace, name };
  return [{ ...about, changes, waits: messages(true), errors: messages(false) }];
}

async function problemsOf(pass: Pass): Promise<unknown[]> {
  const violations = await validate(pass);
  if (violations.length === 0) return (await reconcileChildren(pass)).problems;
  return violations.map(({ field, message }) => new Error(`The spec is invalid: ${field}: ${message}`));
}

function nothingGiven({ controllers }: OperatorModel): InputError {
  const kinds = new Set(controllers.map(({ kind }) => `${kind.kind} (${kind.apiVersion})`));
  return new InputError(`No object in the files is of a kind that this operator reconciles: ${[...kinds].join(', ')}.`);
}
