import { stringifyJson } from '../../../lib/api/json.js';
import { keyOf, resourceName, type AnyObject, type Kind } from '../../../lib/api/kind.js';
import type { Served } from './catalog.js';

/** One version of an object. It never changes. */
export interface Stored {
  /** The definition under which it was written. */
  readonly served: Served;
  readonly object: AnyObject;
  readonly text: string;
}

export interface Change {
  readonly revision: number;
  readonly before: Stored | undefined;
  readonly after: Stored | undefined;
}

/** What the store has of one kind. */
interface Shelf {
  readonly objects: Map<string, Stored>;
  readonly history: Change[];
}

/** The objects of the in-memory API, and every change to them. */
export class Store {
  /** No object ever has version 1, which a create-only apply relies on. */
  revision = 1;
  private readonly shelves = new Map<string, Shelf>();

  constructor(private readonly onChange: (kind: Kind, change: Change) => void) {}

  shelf(kind: Kind): Shelf {
    const name = resourceName(kind);
    let shelf = this.shelves.get(name);
    if (!shelf) this.shelves.set(name, (shelf = { objects: new Map(), history: [] }));
    return shelf;
  }

  get(kind: Kind, { namespace, name = '' }: { namespace?: string | undefined; name?: string }): Stored | undefined {
    return this.shelf(kind).objects.get(keyOf({ namespace, name }));
  }

  /** Takes `object` over and gives it the next version. */
  put(served: Served, object: AnyObject): Stored {
    object.metadata.resourceVersion = String(this.revision + 1);
    const after = { served, object, text: stringifyJson(object) };
    const before = this.get(served.kind, object.metadata);
    this.shelf(served.kind).objects.set(keyOf(object.metadata), after);
    this.record(served.kind, before, after);
    return after;
  }

  remove(before: Stored): void {
    this.shelf(before.served.kind).objects.delete(keyOf(before.object.metadata));
    this.record(before.served.kind, before, undefined);
  }

  private record(kind: Kind, before: Stored | undefined, after: Stored | undefined): void {
    const change = { revision: ++this.revision, before, after };
    this.shelf(kind).history.push(change);
    this.onChange(kind, change);
  }
}
