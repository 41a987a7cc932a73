import { unless } from '../api/api-error.js';
import { keyOf, kindOf, wireKind } from '../api/kind.js';
import type { AnyObject, Kind, KindRef, KubeObject } from '../api/kind.js';
import { matchesSelector, requirementsOf, type Requirement, type Selector } from '../api/selector.js';
import type { KubeClient } from '../client/kube-client.js';
import type { ListOptions } from '../client/options.js';
import type { ApiRequest } from '../client/transport.js';
import { Clock } from '../clock.js';
import { silentLogger, type Logger } from '../logger.js';
import { Follower } from './follower.js';
import { Replica } from './replica.js';
import { Store } from './store.js';

export interface InformerOptions {
  /** Default: all. */
  namespaces?: readonly string[] | undefined;
  selector?: Selector | undefined;
  /** Holds nothing but `metadata`. */
  metadataOnly?: boolean | undefined;
  /** The kind's CRD may come and go. While it is away the cache is empty. */
  optional?: boolean | undefined;
  clock?: Clock | undefined;
  log?: Logger | undefined;
}

/**
 * A cache of one kind that a watch keeps current, through lost connections and restarts of the API server.
 *
 * @example
 * const pods = new Informer(client, Pod, { selector: { app: 'shop' } });
 * pods.onChange((key) => console.log(key, pods.get(key)?.status?.phase ?? 'gone'));
 * await pods.start();
 */
export class Informer<T extends KubeObject = AnyObject> {
  readonly kind: Kind<T>;
  /** The objects as wire JSON, with their indexes. */
  readonly store = new Store();
  /** False while the CRD of an optional kind is away. */
  served = true;
  private readonly requirements: Requirement[];
  private readonly query: ListOptions;
  /** By namespace, or under `undefined` for all of them. */
  private readonly followers = new Map<string | undefined, Follower>();
  private readonly servedListeners: (() => void)[] = [];
  private stopped = false;

  constructor(
    private readonly client: KubeClient,
    kind: KindRef<T>,
    private readonly options: InformerOptions = {},
  ) {
    this.kind = kindOf(kind);
    this.requirements = requirementsOf(options.selector);
    this.query = { selector: options.selector, metadataOnly: options.metadataOnly };
  }

  /** Resolves once the cache is full. */
  async start(): Promise<void> {
    const { namespaces = [] } = this.options;
    const parts = this.kind.namespaced && namespaces.length > 0 ? namespaces : [undefined];
    await Promise.all(parts.map((namespace) => this.cover(namespace)));
  }

  stop(): void {
    this.stopped = true;
    for (const follower of this.followers.values()) follower.stop();
  }

  /** The caller's own copy. The key is `namespace/name`, or the name of a cluster-scoped object. */
  get(key: string): T | undefined {
    const wire = this.store.get(key);
    return wire && (this.kind.decode?.(wire) ?? (wire as KubeObject as T));
  }

  list(): T[] {
    return [...this.store.keys()].map((key) => this.get(key) as T);
  }

  /** Hears the key of each object that was added, changed or removed. */
  onChange(listener: (key: string) => void): void {
    this.store.onChange(({ key }) => listener(key));
  }

  /** Hears when the CRD of an optional kind comes or goes. */
  onServed(listener: () => void): void {
    this.servedListeners.push(listener);
  }

  /** The namespaces that are followed, where `undefined` stands for all. */
  get namespaces(): (string | undefined)[] {
    return [...this.followers.keys()];
  }

  covers(namespace: string | undefined): boolean {
    return this.followerOf(namespace) !== undefined;
  }

  /** Follows one more namespace, unless it already does, and resolves once the cache holds it. */
  async cover(namespace: string | undefined): Promise<void> {
    if (this.stopped) return;
    const follower = this.followerOf(namespace) ?? this.follow(namespace);
    try {
      await follower.synced;
    } catch (error) {
      if (this.followers.get(namespace) === follower) this.followers.delete(namespace);
      throw error;
    }
  }

  /** Shows a write to this kind before the watch does. Pass it a client's `onWrite`. */
  noteWrite({ verb, namespace, name = '', subresource }: ApiRequest, answer: AnyObject): void {
    const replica = this.followerOf(namespace)?.replica;
    if (!replica || (subresource !== undefined && subresource !== 'status')) return;
    const { apiVersion, kind, metadata } = answer;
    if (isGone(verb, answer)) {
      replica.deleted(
        keyOf({ namespace, name }),
        metadata.uid ?? (answer.details as { uid?: string } | undefined)?.uid,
      );
    } else if (apiVersion === this.kind.apiVersion) {
      const object = this.options.metadataOnly ? { apiVersion, kind, metadata } : answer;
      replica.wrote(object, matchesSelector(this.requirements, metadata.labels));
    }
  }

  /** Reads one object from the server, and shows it before the watch does. */
  async refresh(key: string): Promise<void> {
    const [name = '', namespace] = key.split('/').reverse();
    const live = await this.client.find(wireKind(this.kind), { name, namespace });
    if (live) this.noteWrite({ verb: 'get', kind: this.kind, namespace, name }, live);
  }

  /** Whether the cache shows exactly what `client` lists now. For tests, which must know when nothing is on its way. */
  async isCurrent(client: KubeClient): Promise<boolean> {
    let count = 0;
    for (const [namespace, follower] of this.followers) {
      const live = await unless(
        [404],
        client.list(wireKind(this.kind), { ...this.query, namespace, metadataOnly: true }),
      );
      if (live && !this.served) follower.retry();
      if (this.options.optional && (live !== undefined) !== this.served) return false;
      for (const { metadata } of live ?? []) {
        if (this.store.get(keyOf(metadata))?.metadata.resourceVersion !== metadata.resourceVersion) return false;
        count++;
      }
    }
    return count === this.store.size;
  }

  private followerOf(namespace: string | undefined): Follower | undefined {
    return this.followers.get(undefined) ?? this.followers.get(namespace);
  }

  private follow(namespace: string | undefined): Follower {
    const { optional = false, clock = new Clock(), log = silentLogger } = this.options;
    const onServed = (served: boolean): void => {
      if (served === this.served) return;
      this.served = served;
      for (const listener of this.servedListeners) listener();
    };
    const options = {
      client: this.client,
      kind: wireKind(this.kind),
      query: this.query,
      optional,
      clock,
      log,
      onServed,
    };
    const follower = new Follower(new Replica(this.store, namespace), options);
    this.followers.set(namespace, follower);
    return follower;
  }
}

/** A delete can leave an object waiting for its finalizers, and the update that drops the last one removes it. */
function isGone(verb: ApiRequest['verb'], { metadata, spec }: AnyObject): boolean {
  if (metadata.deletionTimestamp === undefined) return verb === 'delete';
  const namespaceFinalizers = (spec as { finalizers?: string[] } | undefined)?.finalizers;
  return !metadata.finalizers?.length && !metadata.deletionGracePeriodSeconds && !namespaceFinalizers?.length;
}
