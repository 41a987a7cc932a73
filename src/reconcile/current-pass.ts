import { AsyncLocalStorage } from 'node:async_hooks';
import type { LogFields } from '../../lib/logger.js';
import type { Secrets } from './secrets.js';

/** What the injected client and logger need to know of the pass that calls them. */
export interface PassScope {
  readonly signal: AbortSignal;
  /** Whether it is of the backlog, and not for a change that has just been made. */
  readonly background: boolean;
  readonly fields: LogFields;
  readonly secrets: Secrets;
}

export const passStorage = new AsyncLocalStorage<PassScope | undefined>();

export function currentPass(): PassScope | undefined {
  return passStorage.getStore();
}

/** For work that a pass only sets off, and that must share neither its deadline nor its place in memory. */
export function outsidePass<T>(work: () => T): T {
  return passStorage.run(undefined, work);
}
