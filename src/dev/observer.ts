import { hasCode } from '../../lib/api/api-error.js';
import { stringifyJson } from '../../lib/api/json.js';
import { keyOf, resourceName, wireKind, type AnyObject, type Kind } from '../../lib/api/kind.js';
import { CustomResourceDefinition, Namespace } from '../../lib/api/kinds.js';
import { Informer } from '../../lib/cache/informer.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import { messageOf } from '../../lib/input-error.js';
import type { Logger } from '../../lib/logger.js';
import { Collector } from '../testing/collector.js';
import { readyStatusOf } from '../testing/mark-ready.js';

/** Whoever empties these must see every kind, and we see a few. */
const CONTAINERS = new Set([Namespace, CustomResourceDefinition].map(resourceName));

/** Follows the objects of some kinds, and does for them what a cluster's nodes and garbage collector would. */
export class Observer {
  private readonly informers = new Map<string, Informer>();
  /** By uid, the status last given. It is given once, so that one that someone sets afterwards stays. */
  private readonly marked = new Map<string | undefined, string>();
  private readonly collector: Collector | undefined;
  private collecting = false;
  private chores = 0;

  constructor(
    private readonly client: KubeClient,
    private readonly options: { collect: boolean; log: Logger; onChange: () => void },
  ) {
    this.collector = options.collect ? new Collector(client) : undefined;
  }

  /** From now on follows exactly these kinds, each in the first version that is given. */
  async follow(kinds: readonly Kind[]): Promise<void> {
    const wanted = new Map(kinds.toReversed().map((kind) => [resourceName(kind), kind]));
    for (const [name, informer] of this.informers) {
      if (wanted.get(name)?.version === informer.kind.version && informer.served) continue;
      informer.stop();
      this.informers.delete(name);
    }
    await Promise.all([...wanted].map(async ([name, kind]) => this.informers.has(name) || this.open(kind)));
  }

  objects(): AnyObject[] {
    return [...this.informers.values()].flatMap((informer) => informer.list());
  }

  /** Whether it has seen everything, and has nothing left to do about it. */
  async caughtUp(): Promise<boolean> {
    const current = await Promise.all([...this.informers.values()].map((one) => one.isCurrent(this.client)));
    return this.chores === 0 && !current.includes(false);
  }

  stop(): void {
    for (const informer of this.informers.values()) informer.stop();
    this.informers.clear();
  }

  private async open(kind: Kind): Promise<void> {
    const informer = new Informer(this.client, wireKind(kind), { optional: true });
    informer.store.onChange(({ before, after }) => {
      if (after) this.markReady(informer.kind, after);
      else this.marked.delete(before?.metadata.uid);
      if (!CONTAINERS.has(resourceName(kind))) this.collect(informer.kind, before, after);
      this.options.onChange();
    });
    await informer.start();
    this.informers.set(resourceName(kind), informer);
  }

  private markReady(kind: Kind<AnyObject>, object: AnyObject): void {
    const { metadata } = object;
    const status = readyStatusOf(object);
    if (!status || metadata.deletionTimestamp || this.marked.get(metadata.uid) === stringifyJson(status)) return;
    this.marked.set(metadata.uid, stringifyJson(status));
    this.chore(`mark ${kind.kind} ${metadata.name} ready`, async () => {
      // One after another would be too slow, so the version keeps an older status from overtaking a newer one.
      const patch = { metadata: { resourceVersion: metadata.resourceVersion }, status };
      await this.client.patchStatus(kind, metadata, patch).catch((error: unknown) => {
        if (!hasCode(error, 404, 409)) throw error;
        this.marked.delete(metadata.uid);
        const newer = this.informers.get(resourceName(kind))?.get(keyOf(metadata));
        if (newer && newer.metadata.resourceVersion !== metadata.resourceVersion) this.markReady(kind, newer);
      });
    });
  }

  private collect(kind: Kind, before: AnyObject | undefined, after: AnyObject | undefined): void {
    const { collector } = this;
    if (after) collector?.saw(kind, after);
    else if (before) collector?.lost(before);
    if (!collector?.busy || this.collecting) return;
    this.collecting = true;
    this.chore('collect garbage', async () => {
      try {
        while (collector.busy) await collector.run();
      } finally {
        this.collecting = false;
      }
    });
  }

  private chore(what: string, work: () => Promise<void>): void {
    this.chores++;
    void work()
      .catch((error: unknown) => this.informers.size && this.options.log.warn(`Cannot ${what}: ${messageOf(error)}`))
      .finally(() => this.chores--);
  }
}
