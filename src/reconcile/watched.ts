import { keyOf, type AnyObject } from '../../lib/api/kind.js';
import { matchesSelector, type Requirement } from '../../lib/api/selector.js';
import type { Informer } from '../../lib/cache/informer.js';
import type { Change, Indexer } from '../../lib/cache/store.js';
import { MultiMap } from '../../lib/multi-map.js';
import type { WatchModel } from '../model/types.js';

/** One read by one parent: something that it found, or looked for and missed. */
export interface Interest {
  readonly watched: Watched;
  readonly topic: string;
}

/**
 * One `@Watches` cache, with who read what. A list is filed under its namespace and the labels that it demands, so that
 * neither reading nor waking has to scan.
 */
export class Watched {
  private readonly readers = new MultiMap();
  private readonly indexers = new Map<string, Indexer>();

  constructor(
    readonly model: WatchModel,
    readonly informer: Informer,
  ) {}

  /** The topic of a list, and a way to read it. The topic of a single object is its key. */
  query(namespace: string | undefined, selector: readonly Requirement[]): { topic: string; read: () => AnyObject[] } {
    const demands = selector.filter(({ operator, values }) => operator === 'In' && values?.length === 1);
    const labels = Object.fromEntries(demands.map(({ key, values = [] }) => [key, values[0] ?? '']));
    const keys = Object.keys(labels).sort();
    const name = JSON.stringify([namespace !== undefined, keys]);
    const indexer = this.indexers.get(name) ?? indexerOf(name, namespace !== undefined, keys);
    const { store } = this.informer;
    this.indexers.set(name, indexer);
    store.addIndex(name, indexer);
    const topic = indexer({ apiVersion: '', kind: '', metadata: { name: '', namespace, labels } })!;
    const all = (): AnyObject[] =>
      store
        .keysByIndex(name, topic)
        .sort()
        .map((key) => store.get(key)!);
    return { topic, read: () => all().filter(({ metadata }) => matchesSelector(selector, metadata.labels)) };
  }

  follow(topic: string, parent: string): void {
    this.readers.add(topic, parent);
  }

  unfollow(topic: string, parent: string): void {
    this.readers.delete(topic, parent);
  }

  /** The keys of the parents that this change may concern. */
  readersOf({ before, after }: Change): string[] {
    const objects = [before, after].filter((object) => object !== undefined);
    const topics = objects.flatMap((object) => [
      keyOf(object.metadata),
      ...[...this.indexers.values()].map((of) => of(object)),
    ]);
    return [...new Set(topics)].flatMap((topic) => (topic === undefined ? [] : this.readers.get(topic)));
  }
}

function indexerOf(name: string, byNamespace: boolean, keys: string[]): Indexer {
  return ({ metadata: { namespace, labels = {} } }) =>
    keys.every((key) => Object.hasOwn(labels, key))
      ? `${name}${byNamespace ? namespace : ''},${keys.map((key) => labels[key]).join()}`
      : undefined;
}
