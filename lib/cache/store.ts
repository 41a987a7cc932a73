import { parseJson, stringifyJson } from '../api/json.js';
import { keyOf, type AnyObject } from '../api/kind.js';
import { MultiMap } from '../multi-map.js';

/** One object's change. Its objects are shared between listeners, who neither change nor keep them. */
export interface Change {
  /** `namespace/name`, or the name alone. */
  readonly key: string;
  readonly before: AnyObject | undefined;
  readonly after: AnyObject | undefined;
  /** Whether it comes from the first list, and so is no news. */
  readonly initial: boolean;
}

/** Files an object under a value, or under none. */
export type Indexer = (object: AnyObject) => string | undefined;

type ManagedFields = NonNullable<AnyObject['metadata']['managedFields']>;

/** Objects by key, kept as JSON text: a fraction of the memory, and each read gets a copy of its own. */
export class Store {
  /** Which entries of `managedFields` are worth their memory. */
  keepsManager: (entry: ManagedFields[number]) => boolean = () => false;
  private readonly texts = new Map<string, string>();
  private readonly indexes = new Map<string, { indexer: Indexer; keys: MultiMap }>();
  private readonly listeners: ((change: Change) => void)[] = [];

  get size(): number {
    return this.texts.size;
  }

  keys(): Iterable<string> {
    return this.texts.keys();
  }

  has(key: string): boolean {
    return this.texts.has(key);
  }

  get(key: string): AnyObject | undefined {
    return this.snapshot(key)?.();
  }

  /** Gives a new copy on each call of the object as it is now, whatever happens to it later. */
  snapshot(key: string): (() => AnyObject) | undefined {
    const text = this.texts.get(key);
    return text === undefined ? undefined : () => parseJson<AnyObject>(text);
  }

  /** Adds an index, unless there is one of that name. */
  addIndex(name: string, indexer: Indexer): void {
    if (this.indexes.has(name)) return;
    const keys = new MultiMap();
    for (const [key, text] of this.texts) {
      const value = indexer(parseJson<AnyObject>(text));
      if (value !== undefined) keys.add(value, key);
    }
    this.indexes.set(name, { indexer, keys });
  }

  keysByIndex(name: string, value: string): string[] {
    return this.indexes.get(name)?.keys.get(value) ?? [];
  }

  onChange(listener: (change: Change) => void): void {
    this.listeners.push(listener);
  }

  /** The object as it would be kept. */
  trim(object: AnyObject): AnyObject {
    const kept = object.metadata.managedFields?.filter(this.keepsManager);
    return { ...object, metadata: { ...object.metadata, managedFields: kept?.length ? kept : undefined } };
  }

  /** Whoever has just read what is held can pass it as `before`. */
  set(object: AnyObject, initial = false, before = this.get(keyOf(object.metadata))): void {
    const key = keyOf(object.metadata);
    const after = this.trim(object);
    if (before && before.metadata.resourceVersion === after.metadata.resourceVersion) return;
    this.texts.set(key, stringifyJson(after));
    this.announce({ key, before, after, initial });
  }

  delete(key: string): void {
    const before = this.get(key);
    if (this.texts.delete(key)) this.announce({ key, before, after: undefined, initial: false });
  }

  private announce(change: Change): void {
    for (const { indexer, keys } of this.indexes.values()) {
      const from = change.before && indexer(change.before);
      const to = change.after && indexer(change.after);
      if (from === to) continue;
      if (from !== undefined) keys.delete(from, change.key);
      if (to !== undefined) keys.add(to, change.key);
    }
    for (const listener of this.listeners) listener(change);
  }
}
