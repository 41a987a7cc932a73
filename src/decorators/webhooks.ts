import type { Duration } from '../../lib/api/duration.js';
import type { DeepPartial, KindRef, KubeObject } from '../../lib/api/kind.js';
import type { Selector } from '../../lib/api/selector.js';
import type { ResourceClass } from '../model/resource-types.js';
import type { Operation } from '../webhooks/request.js';
import { assertLegacy } from './legacy.js';

export interface AdmissionOptions {
  /** Default: `CREATE` and `UPDATE`. Only a validator can take `DELETE`. */
  operations?: readonly Operation[];
  /** Only objects with these labels, before or after the write. Default: all. */
  selector?: Selector;
  /** Only objects in namespaces with these labels. Default: all. */
  namespaceSelector?: Selector;
  /** Also writes to these subresources, which must carry the whole object, such as `status`. Default: none. */
  subresources?: readonly string[];
  /** How long the API server waits, from 1 to 30 seconds. Default: 10 seconds. */
  timeout?: Duration;
  /** `Ignore` lets writes through while the operator cannot be reached. Default: `Fail`. */
  failurePolicy?: 'Fail' | 'Ignore';
}

/**
 * What a converter returns: all of a `T` but `apiVersion`, `kind` and `metadata`.
 *
 * @example
 * up(old: CacheV1alpha1): Converted<Cache> { return { spec: { size: old.spec.replicas }, status: old.status }; }
 */
export type Converted<T extends KubeObject> = DeepPartial<Omit<T, keyof KubeObject>>;

export type WebhookRecord = { method: string } & (
  | { decorator: 'OnValidate' | 'OnMutate'; kind: KindRef; options: AdmissionOptions }
  | { decorator: 'Converts'; from: ResourceClass; to: ResourceClass }
);

/** The reflect-metadata key of a prototype's {@link WebhookRecord} list, which includes those that it inherits. */
export const WEBHOOKS = Symbol.for('kindsmith.webhooks');

/**
 * Judges each write before it is stored. The method takes `(object, old, request)` and throws to deny.
 *
 * @example
 * @OnValidate(Cache)
 * check(cache: Cache, old?: Cache): void {
 *   if (old && cache.spec.size < old.spec.size) throw new Denied('cannot shrink', { field: 'spec.size' });
 * }
 */
export function OnValidate(kind: KindRef, options: AdmissionOptions = {}): MethodDecorator {
  return recording('OnValidate', (method) => ({ method, decorator: 'OnValidate', kind, options }));
}

/**
 * Changes each written object in place, before it is validated. The method takes `(object, old, request)`.
 *
 * @example
 * @OnMutate(Pod, { selector: { app: 'shop' } })
 * prioritize(pod: Pod): void {
 *   if (pod.spec) pod.spec.priorityClassName ??= 'shop';
 * }
 */
export function OnMutate(kind: KindRef, options: AdmissionOptions = {}): MethodDecorator {
  return recording('OnMutate', (method) => ({ method, decorator: 'OnMutate', kind, options }));
}

/**
 * Converts between two versions of a kind, one of which is the storage version. The method takes a `from` and returns
 * the `spec` and `status` of a `to`. What `to` cannot hold is kept for it.
 *
 * @example
 * @Converts(CacheV1alpha1, Cache)
 * up(old: CacheV1alpha1): Converted<Cache> {
 *   return { spec: { size: old.spec.replicas }, status: old.status };
 * }
 */
export function Converts(from: ResourceClass, to: ResourceClass): MethodDecorator {
  return recording('Converts', (method) => ({ method, decorator: 'Converts', from, to }));
}

function recording(decorator: string, recordOf: (method: string) => WebhookRecord): MethodDecorator {
  return (target, key) => {
    assertLegacy(decorator, key);
    const earlier = (Reflect.getMetadata(WEBHOOKS, target) ?? []) as WebhookRecord[];
    Reflect.defineMetadata(WEBHOOKS, [...earlier, recordOf(String(key))], target);
  };
}
