interface Watch {
  status: unknown;
  read: boolean;
}

const watches = new WeakMap<object, Watch>();

/** One for all objects. V8 keeps accessors in its old generation, where a closure would hold on to a whole pass. */
const WATCHED = {
  get(this: object): unknown {
    const watch = watches.get(this)!;
    watch.read = true;
    return watch.status;
  },
  set(this: object, status: unknown): void {
    watches.get(this)!.status = status;
  },
  enumerable: true,
  configurable: true,
};

/** Tells whether `status` has been looked at since. */
export function watchStatusReads(instance: { status?: unknown }): { readonly read: boolean } {
  const watch = { status: instance.status, read: false };
  watches.set(instance, watch);
  Object.defineProperty(instance, 'status', WATCHED);
  return watch;
}
