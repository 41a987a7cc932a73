import type { V1ObjectMeta } from '@kubernetes/client-node';
import { InputError } from '../input-error.js';
import type { Wire } from './wire.js';

/** The metadata of a stored object, which always has a name. */
export interface ObjectMeta extends Wire<V1ObjectMeta> {
  name: string;
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
}

/** An object of any kind, as plain JSON. */
export interface AnyObject extends KubeObject {
  [field: string]: unknown;
}

declare const objectType: unique symbol;
declare const builtIn: unique symbol;

/** Where a kind lives in the API. `T` is what reading one of its objects gives. */
export interface Kind<T extends KubeObject = KubeObject> {
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  /** Turns wire JSON, which it may take apart, into a `T`. Absent where `T` is the wire JSON. */
  decode?(wire: AnyObject): T;
  /** Turns a whole or partial `T`, instance or plain, into wire JSON. Absent where `T` is the wire JSON. */
  encode?(value: object): AnyObject;
  readonly [objectType]?: T;
}

/** The static property through which a resource class gives its {@link Kind}. */
export const KIND = Symbol.for('kindsmith.kind');

/** A kind from `kindsmith/kinds` or `defineKind`, or a `@CustomResource` class. */
export type KindRef<T extends KubeObject = KubeObject> = Kind<T> | (abstract new () => T);

/** A built-in object: client-node's model as wire JSON. */
export type BuiltIn<Model> = KubeObject & Omit<Wire<Model>, keyof KubeObject> & { readonly [builtIn]?: never };

export type DeepPartial<T> = T extends Date
  ? T | string
  : T extends (infer Item)[]
    ? DeepPartial<Item>[]
    : T extends object
      ? { [K in keyof T]?: DeepPartial<T[K]> }
      : T;

/** An object to be written. Its kind is known, and whatever has a default may be left out. */
export type Desired<T extends KubeObject> = {
  apiVersion?: string;
  kind?: string;
  metadata?: Partial<ObjectMeta>;
} & (typeof builtIn extends keyof T ? Omit<T, keyof KubeObject> : DeepPartial<Fields<T>>);

type Fields<T> = { [K in keyof T as Exclude<K, keyof KubeObject>]: T[K] };

/** A name, in the namespace that the caller implies, or a name with its namespace. */
export type ObjectKey = string | { name: string; namespace?: string | undefined };

/**
 * Describes a kind that has no class.
 *
 * @example
 * const Route = defineKind('route.openshift.io/v1', 'Route', 'routes');
 */
export function defineKind<T extends KubeObject = AnyObject>(
  apiVersion: string,
  kind: string,
  plural: string,
  scope: 'Namespaced' | 'Cluster' = 'Namespaced',
): Kind<T> {
  const slash = apiVersion.indexOf('/');
  const group = apiVersion.slice(0, Math.max(slash, 0));
  return { group, version: apiVersion.slice(slash + 1), apiVersion, kind, plural, namespaced: scope === 'Namespaced' };
}

export function kindOf<T extends KubeObject>(ref: KindRef<T>): Kind<T> {
  const kind = typeof ref === 'function' ? (ref as { [KIND]?: Kind<T> })[KIND] : ref;
  if (typeof kind?.plural === 'string') return kind;
  const name = typeof ref === 'function' ? ref.name : JSON.stringify(ref);
  throw new InputError(
    `${name} is not a kind. Pass a @CustomResource class that extends Resource, or a kind from 'kindsmith/kinds'.`,
  );
}

/** The same kind, read and written as plain JSON. */
export function wireKind(ref: KindRef): Kind<AnyObject> {
  const { group, version, apiVersion, kind, plural, namespaced } = kindOf(ref);
  return { group, version, apiVersion, kind, plural, namespaced };
}

/** `deployments.apps`, or `pods` in the core group: the same for every version of a kind, and the name of its CRD. */
export function resourceName(kind: Pick<Kind, 'group' | 'plural'>): string {
  return kind.group ? `${kind.plural}.${kind.group}` : kind.plural;
}

/** `namespace/name`, or the name alone for a cluster-scoped object. */
export function keyOf({ namespace, name }: Exclude<ObjectKey, string>): string {
  return namespace ? `${namespace}/${name}` : name;
}
