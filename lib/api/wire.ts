/** client-node renames the keys that are reserved words or not identifiers. This names them back. */
type WireKey<K> = K extends `_${infer Word}`
  ? Word
  : K extends `x_kubernetes_${infer Rest}`
    ? `x-kubernetes-${Dashed<Rest>}`
    : K;

type Dashed<S extends string> = S extends `${infer Head}_${infer Tail}` ? `${Head}-${Dashed<Tail>}` : S;

/**
 * One of client-node's model types as the JSON that the API server sends and takes.
 *
 * @example
 * const container: Wire<V1Container> = { name: 'app', image: 'nginx' };
 */
export type Wire<T> = 0 extends 1 & T
  ? unknown
  : T extends Date
    ? string
    : T extends (infer Item)[]
      ? Wire<Item>[]
      : T extends object
        ? { [K in keyof T as WireKey<K>]: Wire<T[K]> }
        : T;
