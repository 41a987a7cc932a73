import { setImmediate as nextTurn } from 'node:timers/promises';
import { resourceName, type AnyObject, type Kind } from '../../../lib/api/kind.js';
import { CustomResourceDefinition, Namespace } from '../../../lib/api/kinds.js';
import { KubeClient } from '../../../lib/client/kube-client.js';
import type { ApiRequest, Transport } from '../../../lib/client/transport.js';
import { Clock } from '../../../lib/clock.js';
import { Collector } from '../collector.js';
import { Catalog, type Served } from './catalog.js';
import type { WriteHooks } from './hooks.js';
import { notFound, refusal, Unsupported } from './refusals.js';
import { render, selectionOf } from './selection.js';
import { Store, type Change, type Stored } from './store.js';
import { viewAs } from './versions.js';
import { Watcher } from './watcher.js';
import { Writes } from './writes.js';

/**
 * A Kubernetes API server, with its garbage collector, that lives in this process. It starts with the namespace
 * `default`, lets anyone do anything, and refuses what it cannot do faithfully.
 *
 * @example
 * const client = new KubeClient(new MemoryApi());
 */
export class MemoryApi implements Transport {
  /** Assign its members to take part in writes. */
  readonly hooks: WriteHooks = {};
  private readonly catalog = new Catalog();
  private readonly store = new Store((kind, change) => this.changed(kind, change));
  private readonly collector = new Collector(new KubeClient(this, { fieldManager: 'kube-controller-manager' }));
  private readonly writes: Writes;
  private readonly watchers = new Map<string, Set<Watcher>>();
  private readonly behind = new Set<Watcher>();
  /** The lists that are being paged through, by token. */
  private readonly listings = new Map<string, { items: string[]; revision: number }>();
  private tokens = 0;
  private working: Promise<void> | undefined;
  private readonly ready: Promise<unknown>;

  constructor(clock = new Clock()) {
    this.writes = new Writes(this.store, clock, this.hooks);
    const body = '{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"default"}}';
    this.ready = this.writes.send(this.catalog.find(Namespace), { verb: 'create', kind: Namespace, body });
  }

  /** Whether some change has yet to reach a watch or the garbage collector. */
  get busy(): boolean {
    return this.working !== undefined;
  }

  async send(request: ApiRequest): Promise<string> {
    await this.ready;
    request.signal?.throwIfAborted();
    const served = this.route(request);
    if (request.verb === 'list') return this.list(served, request);
    if (request.verb !== 'get') return this.writes.send(served, request);
    const stored = this.store.get(served.kind, request);
    if (!stored) throw notFound(served.kind, request.name);
    return render(await viewAs(served, stored, this.hooks), request);
  }

  watch(request: ApiRequest, onLine: (line: string) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const { signal, kind, query } = request;
      signal?.throwIfAborted();
      const selects = selectionOf(this.route(request), request);
      const peers = this.watchers.get(resourceName(kind)) ?? new Set();
      const abort = (): void => watcher.end(signal?.reason);
      const end = (error?: unknown): void => {
        peers.delete(watcher);
        signal?.removeEventListener('abort', abort);
        if (error === undefined) resolve();
        else reject(error);
      };
      let served = this.catalog.find(kind);
      const view = (stored: Stored): Promise<Stored> =>
        viewAs((served = this.catalog.lookUp(kind) ?? served), stored, this.hooks);
      const watcher = new Watcher({ request, selects, view, onLine, end }, this.since(kind, query?.resourceVersion));
      signal?.addEventListener('abort', abort);
      this.watchers.set(resourceName(kind), peers.add(watcher));
      this.behind.add(watcher);
      this.working ??= this.work();
    });
  }

  /** A cluster-scoped object as it is stored. It must not be changed. */
  peek(kind: Kind, name: string): AnyObject | undefined {
    return this.store.get(kind, { name })?.object;
  }

  /** Ends the open watches. */
  close(): void {
    for (const peers of this.watchers.values()) for (const watcher of peers) watcher.end();
  }

  private route({ kind, subresource }: ApiRequest): Served {
    const served = this.catalog.find(kind);
    if (subresource === 'status' && !served.hasStatus) {
      throw refusal(404, 'NotFound', 'the server could not find the requested resource');
    }
    if (!subresource || subresource === 'status' || (subresource === 'finalize' && served.kind === Namespace)) {
      return served;
    }
    throw new Unsupported(`the ${subresource} subresource`);
  }

  private async list(served: Served, request: ApiRequest): Promise<string> {
    const { limit, continue: token = '' } = request.query ?? {};
    const listing = token ? this.listings.get(token) : await this.snapshot(served, request);
    if (!listing) throw refusal(410, 'Expired', 'The provided continue parameter is too old.');
    this.listings.delete(token);
    const page = listing.items.splice(0, Number(limit) || Infinity);
    const next = listing.items.length > 0 ? String(++this.tokens) : undefined;
    if (next) this.listings.set(next, listing);
    const { apiVersion, kind } = served.kind;
    const metadata = JSON.stringify({ resourceVersion: String(listing.revision), continue: next });
    return `{"apiVersion":"${apiVersion}","kind":"${kind}List","metadata":${metadata},"items":[${page.join()}]}`;
  }

  private async snapshot(served: Served, request: ApiRequest): Promise<{ items: string[]; revision: number }> {
    const selects = selectionOf(served, request);
    const { revision } = this.store;
    const selected: [string, Stored][] = [];
    for (const [key, stored] of Array.from(this.store.shelf(served.kind).objects)) {
      const shown = stored.served === served ? stored : await viewAs(served, stored, this.hooks);
      if (selects(shown.object)) selected.push([key, shown]);
    }
    const items = selected.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, shown]) => render(shown, request));
    return { items, revision };
  }

  /** What a watch from `version` has missed. Without one, that is every object there is. */
  private since(kind: Kind, version: string | undefined): Change[] {
    const { objects, history } = this.store.shelf(kind);
    if (Number(version)) return history.slice(history.findLastIndex(({ revision }) => revision <= Number(version)) + 1);
    return Array.from(objects.values(), (after) => ({ revision: 0, before: undefined, after }));
  }

  private changed(kind: Kind, change: Change): void {
    const { before, after } = change;
    for (const watcher of this.watchers.get(resourceName(kind)) ?? []) {
      watcher.pending.push(change);
      this.behind.add(watcher);
    }
    if (kind === CustomResourceDefinition && after) this.catalog.define(after.object);
    else if (kind === CustomResourceDefinition && before) this.catalog.remove(before.object.metadata.name);
    if (after) this.collector.saw(after.served.kind, after.object);
    else if (before) this.collector.lost(before.object);
    this.working ??= this.work();
  }

  private async work(): Promise<void> {
    do {
      await nextTurn();
      for (const watcher of Array.from(this.behind)) {
        this.behind.delete(watcher);
        await watcher.deliver();
      }
      await this.collector.run();
    } while (this.behind.size > 0 || this.collector.busy);
    // The watches of a kind end with its CRD, once they have told of the last deletions.
    for (const [name, peers] of this.watchers) if (!this.catalog.has(name)) for (const watcher of peers) watcher.end();
    this.working = undefined;
  }
}
