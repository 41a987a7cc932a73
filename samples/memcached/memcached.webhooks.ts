import { Denied, OnMutate, OnValidate, type AdmissionRequest } from 'kindsmith';
import { Memcached } from './memcached.js';

export class MemcachedWebhooks {
  /** A default that depends on another field, which a schema cannot express. */
  @OnMutate(Memcached)
  setLimit({ spec }: Memcached): void {
    spec.limitMiB ??= Math.ceil(spec.cacheMiB * 1.25);
  }

  @OnValidate(Memcached)
  check({ spec }: Memcached, old: Memcached | undefined, request: AdmissionRequest): void {
    if (spec.limitMiB !== undefined && spec.limitMiB <= spec.cacheMiB) {
      throw new Denied(`must be above cacheMiB, which is ${spec.cacheMiB}`, { field: 'spec.limitMiB' });
    }
    if (old && spec.size < old.spec.size) request.warn('The items in the pods that go away are lost.');
  }
}
