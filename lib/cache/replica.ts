import { keyOf, type AnyObject } from '../api/kind.js';
import { isNewer } from '../api/resource-version.js';
import type { WatchEvent } from '../client/options.js';
import type { Store } from './store.js';

/** A write of ours that the store shows and the watch has not reached. */
interface Lead {
  readonly version: string;
  /** Set when we deleted the object. The answer to a delete does not say at which version. */
  readonly deletedUid?: string | undefined;
}

/** Keeps one namespace of a store, or all, at the latest of what lists, a watch and our own writes have shown. */
export class Replica {
  /** The version that the watch has reached. Empty before the first list. */
  position = '';
  /** Also set by the empty list of a kind that is not served, whose first objects are therefore news. */
  private listed = false;
  private readonly leads = new Map<string, Lead>();

  constructor(
    private readonly store: Store,
    readonly namespace: string | undefined,
  ) {}

  /** Takes in a whole list. What it lacks was deleted while we were not looking. */
  async relist(pages: AsyncIterable<{ items: AnyObject[]; resourceVersion: string }> | []): Promise<void> {
    const initial = !this.listed;
    const prefix = this.namespace ? `${this.namespace}/` : '';
    const missing = new Set([...this.store.keys()].filter((key) => key.startsWith(prefix)));
    for (const key of this.leads.keys()) missing.add(key);
    let version: string | undefined;
    for await (const page of pages) {
      version = page.resourceVersion;
      for (const object of page.items) {
        const key = keyOf(object.metadata);
        missing.delete(key);
        const lead = this.leads.get(key);
        if (lead && (isNewer(lead.version, version) || lead.deletedUid === object.metadata.uid)) continue;
        this.leads.delete(key);
        this.store.set(object, initial);
      }
    }
    for (const key of missing) {
      if (version !== undefined && isNewer(this.leads.get(key)?.version ?? '', version)) continue;
      this.leads.delete(key);
      this.store.delete(key);
    }
    this.position = version ?? this.position;
    this.listed = true;
  }

  observe({ type, object }: WatchEvent<AnyObject>): void {
    const key = keyOf(object.metadata);
    const { resourceVersion: version = '', uid } = object.metadata;
    const lead = this.leads.get(key);
    this.position = version;
    if (lead) {
      if (isNewer(lead.version, version) || (lead.deletedUid === uid && type !== 'DELETED')) return;
      this.leads.delete(key);
      if (lead.version === version && type !== 'DELETED') return;
    }
    if (type === 'DELETED') this.store.delete(key);
    else this.store.set(object);
  }

  /** Shows the answer to a write at once. `selected` is false where the write took the object out of our selector. */
  wrote(object: AnyObject, selected: boolean): void {
    const version = object.metadata.resourceVersion ?? '';
    if (!isNewer(version, this.position)) return;
    const key = keyOf(object.metadata);
    const held = this.store.get(key);
    if (!isNewer(version, this.leads.get(key)?.version ?? held?.metadata.resourceVersion ?? '')) return;
    if (!selected && !held) return;
    this.leads.set(key, { version });
    if (selected) this.store.set(object, false, held);
    else this.store.delete(key);
  }

  deleted(key: string, uid: string | undefined): void {
    const held = this.store.get(key)?.metadata;
    // Another uid is a namesake, made since.
    if (!held || held.uid !== uid) return;
    this.leads.set(key, { version: held.resourceVersion ?? '', deletedUid: uid });
    this.store.delete(key);
  }
}
