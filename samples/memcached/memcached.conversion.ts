import { Converts, type Converted } from 'kindsmith';
import { Memcached } from './memcached.js';
import { MemcachedV1alpha1 } from './memcached.v1alpha1.js';

/** `image`, `cacheMiB` and `limitMiB` need no code here: they survive a write through v1alpha1. */
export class MemcachedConversion {
  @Converts(MemcachedV1alpha1, Memcached)
  up({ spec, status: { nodes, ...status } }: MemcachedV1alpha1): Converted<Memcached> {
    return { spec: { size: spec.replicas }, status: { ...status, pods: nodes } };
  }

  @Converts(Memcached, MemcachedV1alpha1)
  down({ spec, status: { pods, ...status } }: Memcached): Converted<MemcachedV1alpha1> {
    return { spec: { replicas: spec.size }, status: { ...status, nodes: pods } };
  }
}
