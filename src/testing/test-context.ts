import { withCondition, type Condition } from '../../lib/api/conditions.js';
import { cloneJson } from '../../lib/api/json.js';
import { keyOf, kindOf, resourceName } from '../../lib/api/kind.js';
import type { AnyObject, Desired, Kind, KindRef, KubeObject, ObjectKey } from '../../lib/api/kind.js';
import { applyMergePatch } from '../../lib/api/merge-patch.js';
import { matchesSelector, requirementsOf } from '../../lib/api/selector.js';
import type { Patch } from '../../lib/client/options.js';
import { InputError } from '../../lib/input-error.js';
import { silentLogger, type Logger } from '../../lib/logger.js';
import { Context, type ConditionInput, type ContextListOptions } from '../reconcile/context.js';
import type { Occurrence } from '../reconcile/events.js';
import { conditionFrom } from '../reconcile/pass-context.js';
import { Secrets } from '../reconcile/secrets.js';
import { copyOf, wireOf } from './alone.js';
import { notFound } from './memory/refusals.js';

interface Known {
  resource: string;
  wire: AnyObject;
  isChild: boolean;
}

/**
 * A `Context` for calling one method alone. It knows only the objects that it is given, and notes what is done to it.
 *
 * @example
 * const ctx = new TestContext(app).withChild(Deployment, { status: { readyReplicas: 2 } });
 * controller.report(app, ctx);
 */
export class TestContext extends Context {
  log: Logger = silentLogger;
  signal: AbortSignal = new AbortController().signal;
  orphaning = false;
  readonly events: Occurrence[] = [];
  readonly applied: AnyObject[] = [];
  readonly patches: { kind: string; name: string; patch: unknown }[] = [];
  /** The parent's status at each `saveStatus`. */
  readonly savedStatuses: unknown[] = [];
  readonly #known = new Map<string, Known>();
  readonly #parent: KubeObject & { status?: { conditions?: Condition[] } };

  constructor(parent: KubeObject) {
    super();
    this.#parent = parent;
  }

  /** Adds a live child. Its name and namespace default to the parent's. */
  withChild<T extends KubeObject>(kind: KindRef<T>, child: NoInfer<Desired<T>> = {} as Desired<T>): this {
    this.#keep(kindOf(kind), child, true);
    return this;
  }

  /** Adds an object that `get` and `list` can find. */
  withObject<T extends KubeObject>(kind: KindRef<T>, object: NoInfer<Desired<T>>): this {
    this.#keep(kindOf(kind), object, false);
    return this;
  }

  child<T extends KubeObject>(kind: KindRef<T>, name?: ObjectKey): T | undefined {
    const all = this.children(kind);
    if (name === undefined && all.length === 1) return all[0];
    const wanted = typeof name === 'object' ? name : { name: name ?? this.#parent.metadata.name };
    return all.find(
      ({ metadata }) =>
        metadata.name === wanted.name && (wanted.namespace ?? metadata.namespace) === metadata.namespace,
    );
  }

  children<T extends KubeObject>(kind: KindRef<T>): T[] {
    return this.#select(kindOf(kind), ({ isChild }) => isChild);
  }

  async get<T extends KubeObject>(kind: KindRef<T>, key: ObjectKey): Promise<T | undefined> {
    const found = this.#find(kindOf(kind), key);
    return found && copyOf(kind, found.wire);
  }

  async list<T extends KubeObject>(ref: KindRef<T>, options: ContextListOptions = {}): Promise<T[]> {
    const kind = kindOf(ref);
    const namespace =
      kind.namespaced && !options.allNamespaces && (options.namespace ?? this.#parent.metadata.namespace);
    const selector = requirementsOf(options.selector);
    return this.#select(
      kind,
      ({ wire: { metadata } }) =>
        (!namespace || metadata.namespace === namespace) && matchesSelector(selector, metadata.labels),
    );
  }

  async apply<T extends KubeObject>(kind: KindRef<T>, child: Desired<T>, { owner = true } = {}): Promise<T> {
    const wire = this.#keep(kindOf(kind), child, owner);
    this.applied.push(cloneJson(wire));
    return copyOf(kind, wire);
  }

  async patch<T extends KubeObject>(ref: KindRef<T>, key: ObjectKey, patch: Patch<T>): Promise<T> {
    const kind = kindOf(ref);
    const name = typeof key === 'string' ? key : key.name;
    const found = this.#find(kind, key);
    if (!found) throw notFound(kind, name);
    if (Array.isArray(patch)) {
      const { default: jsonPatch } = await import('fast-json-patch');
      found.wire = jsonPatch.applyPatch(cloneJson(found.wire), cloneJson(patch) as never[], true).newDocument;
    } else found.wire = applyMergePatch(found.wire, cloneJson(patch)) as AnyObject;
    this.patches.push({ kind: kind.kind, name, patch });
    return copyOf(ref, found.wire);
  }

  async saveStatus(): Promise<void> {
    this.savedStatuses.push(cloneJson(this.#parent.status));
  }

  setCondition(condition: ConditionInput): void {
    const status = (this.#parent.status ??= {});
    const next = { ...conditionFrom(condition), observedGeneration: this.#parent.metadata.generation };
    status.conditions = withCondition(status.conditions, next, new Date());
  }

  checksum(...values: unknown[]): string {
    return new Secrets().checksum(values);
  }

  event(type: Occurrence['type'], reason: string, message: string): void {
    this.events.push({ type, reason, message });
  }

  #keep(kind: Kind, object: { metadata?: object }, isChild: boolean): AnyObject {
    const { name, namespace } = this.#parent.metadata;
    const wire = wireOf(kind, { ...object, metadata: { name, namespace, ...object.metadata } });
    this.#known.set(`${resourceName(kind)} ${keyOf(wire.metadata)}`, { resource: resourceName(kind), wire, isChild });
    return wire;
  }

  #find(kind: Kind, key: ObjectKey): Known | undefined {
    const { name, namespace = this.#parent.metadata.namespace } = typeof key === 'object' ? key : { name: key };
    if (kind.namespaced && !namespace) throw new InputError(`Give the namespace of ${kind.kind} ${name}.`);
    return this.#known.get(`${resourceName(kind)} ${keyOf({ name, namespace: kind.namespaced ? namespace : '' })}`);
  }

  #select<T extends KubeObject>(kind: Kind<T>, matches: (known: Known) => boolean): T[] {
    return [...this.#known]
      .filter(([, known]) => known.resource === resourceName(kind) && matches(known))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, { wire }]) => copyOf(kind, wire));
  }
}
