import { keyOf, kindOf, wireKind } from '../../lib/api/kind.js';
import type { AnyObject, Desired, Kind, KindRef, KubeObject, ObjectKey } from '../../lib/api/kind.js';
import { requirementsOf } from '../../lib/api/selector.js';
import type { Patch, PatchOptions } from '../../lib/client/options.js';
import type { Logger } from '../../lib/logger.js';
import { ownsModel } from '../model/owns.js';
import { Context, type ConditionInput, type ContextListOptions } from './context.js';
import { desiredChild } from './desired.js';
import { isReason } from './outcomes.js';
import type { Pass } from './pass.js';
import { kindId } from './sources.js';
import type { Verdict } from './status.js';
import type { Watched } from './watched.js';

/** The `Context` that handlers get. */
export class PassContext extends Context {
  readonly #pass: Pass;

  constructor(pass: Pass) {
    super();
    this.#pass = pass;
  }

  get log(): Logger {
    return this.#pass.log;
  }

  get signal(): AbortSignal {
    return this.#pass.signal;
  }

  get orphaning(): boolean {
    return this.#pass.memory.orphaning;
  }

  child<T extends KubeObject>(ref: KindRef<T>, name?: ObjectKey): T | undefined {
    const { family, model, owner } = this.#pass;
    const kind = this.#owned(ref);
    const wanted = typeof name === 'object' ? name.name : (name ?? owner.metadata.name);
    let found = family.get(kind, keyOf(this.#locate(kind, name ?? wanted)));
    if (!found && typeof name !== 'object') {
      // It may be in another namespace or, where one method makes the only child of this kind, have another name.
      const anyName =
        name === undefined && model.owns.filter((owns) => kindId(owns.kind) === kindId(kind)).length === 1;
      const keys = family.keys(kind).filter((key) => anyName || key.endsWith(`/${wanted}`));
      if (keys.length === 1) found = family.get(kind, keys[0]!);
    }
    return found && this.#handOver(kind, found);
  }

  children<T extends KubeObject>(ref: KindRef<T>): T[] {
    const { family } = this.#pass;
    const kind = this.#owned(ref);
    const live = family
      .keys(kind)
      .sort()
      .flatMap((key) => family.get(kind, key) ?? []);
    return live.map((object) => this.#handOver(kind, object));
  }

  async get<T extends KubeObject>(ref: KindRef<T>, key: ObjectKey): Promise<T | undefined> {
    const kind = kindOf(ref);
    const where = this.#locate(kind, key);
    if (kind.namespaced && !where.namespace)
      throw new Error(`Give the namespace of ${kind.kind} ${where.name}, since the parent has none.`);
    const watches = this.#watches(kind, where.namespace);
    for (const watched of watches) this.#follow(watched, keyOf(where));
    const cached = watches.map(({ informer }) => informer.store.get(keyOf(where))).find(Boolean);
    const needsServer = watches.length === 0 || (cached && watches.some(({ model }) => model.metadataOnly));
    const found = needsServer ? await this.#pass.client.find(wireKind(kind), where, { signal: this.signal }) : cached;
    return found && this.#handOver(kind, found);
  }

  async list<T extends KubeObject>(ref: KindRef<T>, options: ContextListOptions = {}): Promise<T[]> {
    const kind = kindOf(ref);
    const { client, owner } = this.#pass;
    const namespace =
      !kind.namespaced || options.allNamespaces ? undefined : (options.namespace ?? owner.metadata.namespace);
    const selector = requirementsOf(options.selector);
    const fetch = (matchExpressions = selector, where = namespace): Promise<AnyObject[]> =>
      client.list(wireKind(kind), { namespace: where, selector: { matchExpressions }, signal: this.signal });
    const parts = this.#watches(kind, namespace).flatMap((watched): Promise<AnyObject[]>[] => {
      const { topic, read } = watched.query(namespace, selector);
      const { model, informer } = watched;
      this.#follow(watched, topic);
      if (!model.metadataOnly || !informer.served) return [Promise.resolve(read())];
      return (namespace ? [namespace] : informer.namespaces).map((where) =>
        fetch([...selector, ...model.selector], where),
      );
    });
    const found = (parts.length > 0 ? await Promise.all(parts) : [await fetch()]).flat();
    const byKey = new Map(found.map((object) => [keyOf(object.metadata), object]));
    return [...byKey.keys()].sort().map((key) => this.#handOver(kind, byKey.get(key)!));
  }

  async apply<T extends KubeObject>(ref: KindRef<T>, child: Desired<T>, { owner = true } = {}): Promise<T> {
    const pass = this.#pass;
    const kind = kindOf(ref);
    const declared = pass.model.owns.filter((owns) => kindId(owns.kind) === kindId(kind));
    if (owner && declared.length === 0) throw notOwned(pass, kind);
    const owns = declared.find(({ method }) => method === undefined) ?? ownsModel(kind, undefined, {});
    pass.secrets.track(kind, child);
    return this.#handOver(
      kind,
      await pass.writer.ensure(pass, desiredChild(child, owns, pass.owner, owns.retained || !owner)),
    );
  }

  patch<T extends KubeObject>(ref: KindRef<T>, key: ObjectKey, patch: Patch<T>, options?: PatchOptions): Promise<T> {
    const { client, model } = this.#pass;
    // Under the controller's own manager, the next apply to a child would take these fields away again.
    const fieldManager = `${model.fieldManager}/patch`;
    return client.patch(ref, this.#locate(kindOf(ref), key), patch, { fieldManager, signal: this.signal, ...options });
  }

  async saveStatus(): Promise<void> {
    if (this.#pass.aborted) throw this.#pass.aborted;
    await this.#pass.parent.saveStatus();
  }

  setCondition(input: ConditionInput): void {
    const condition = conditionFrom(input);
    const { parent, secrets } = this.#pass;
    parent.setCondition({ ...condition, message: secrets.scrub(condition.message) });
  }

  checksum(...values: unknown[]): string {
    return this.#pass.secrets.checksum(values);
  }

  event(type: 'Normal' | 'Warning', reason: string, message: string): void {
    if (!this.#pass.aborted) this.#pass.event(type, reason, message);
  }

  #owned<T extends KubeObject>(ref: KindRef<T>): Kind<T> {
    const kind = kindOf(ref);
    if (!this.#pass.family.informerOf(kind)) throw notOwned(this.#pass, kind);
    this.#pass.family.consult(kind);
    return kind;
  }

  #locate(kind: Kind, key: ObjectKey): { name: string; namespace: string | undefined } {
    const { name, namespace } = typeof key === 'object' ? key : { name: key, namespace: undefined };
    return { name, namespace: kind.namespaced ? namespace || this.#pass.owner.metadata.namespace : undefined };
  }

  /** The watches of this kind that reach the namespace, or all of them for a read of every namespace. */
  #watches(kind: Kind, namespace: string | undefined): Watched[] {
    return this.#pass.surroundings.sources.watched.filter(({ model, informer }) => {
      const sameKind = kindId(model.kind) === kindId(kind);
      return sameKind && (namespace === undefined || informer.covers(namespace));
    });
  }

  #follow(watched: Watched, topic: string): void {
    // A pass that has timed out is already accounted for.
    if (this.#pass.aborted) return;
    watched.follow(topic, this.#pass.key);
    this.#pass.interests.push({ watched, topic });
  }

  #handOver<T extends KubeObject>(kind: Kind<T>, wire: AnyObject): T {
    this.#pass.secrets.track(kind, wire);
    return kind.decode?.(wire) ?? (wire as KubeObject as T);
  }
}

export function conditionFrom({ type, status, reason, message = '' }: ConditionInput): Verdict & { type: string } {
  if (!isReason(reason)) throw new Error(`The reason of condition ${type} must be one word in UpperCamelCase.`);
  return { type, status: status === true ? 'True' : status === false ? 'False' : status, reason, message };
}

function notOwned({ model }: Pass, kind: Kind): Error {
  return new Error(`${model.type.name} does not own any ${kind.kind}. Add @Owns(${kind.kind}) to it.`);
}
