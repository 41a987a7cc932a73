import type { KindRef, ObjectKey } from '../../lib/api/kind.js';

/**
 * Asks for a pass from outside Kubernetes, as when a cloud API calls back. Inject it.
 *
 * @example
 * trigger.wake(Database, { namespace: 'shop', name: 'orders' });
 */
export abstract class Trigger {
  /** A text key is `namespace/name`, or a name in any namespace. Without a key, every object of the kind is woken. */
  abstract wake(kind: KindRef, key?: ObjectKey): void;
}
