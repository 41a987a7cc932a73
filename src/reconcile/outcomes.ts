import { milliseconds, type Duration } from '../../lib/api/duration.js';

/** What a condition's `reason` may be. */
const REASON = /^[A-Z][A-Za-z0-9_]{0,127}$/;

export function isReason(text: string): boolean {
  return REASON.test(text);
}

/** Something thrown that names the `reason` of the `Ready` condition. */
abstract class Reasoned extends Error {
  readonly reason: string;

  constructor(reason: string, message: string | undefined, fallback: string) {
    super(isReason(reason) ? (message ?? reason) : [reason, message].filter(Boolean).join(': '));
    this.reason = isReason(reason) ? reason : fallback;
  }
}

/**
 * Thrown for "not yet". `Ready` becomes false with this reason, children are kept and no error is counted. The pass
 * runs again when something that it read changes, and otherwise after `retryAfter` or a growing pause.
 *
 * @example
 * throw new Waiting('SecretMissing', `Secret ${name} does not exist yet.`);
 */
export class Waiting extends Reasoned {
  override name = 'Waiting';
  readonly retryAfter: number | undefined;

  constructor(reason: string, message?: string, { retryAfter }: { retryAfter?: Duration } = {}) {
    super(reason, message, 'Waiting');
    this.retryAfter = retryAfter === undefined ? undefined : milliseconds(retryAfter);
  }
}

/**
 * Thrown where trying again cannot help. There is no retry until the object, or something that it read, changes.
 *
 * @example
 * throw new PermanentError('UnknownRegion', `There is no region ${region}.`);
 */
export class PermanentError extends Reasoned {
  override name = 'PermanentError';

  constructor(reason: string, message?: string) {
    super(reason, message, 'PermanentError');
  }
}

/** A change to a child that the server will go on refusing until someone acts, so it is retried slowly. */
export class ChildRefused extends Error {
  override name = 'ChildRefused';
}

export class Requeue {
  constructor(readonly after: number) {}
}

/**
 * Returned by `@OnReconcile` to ask for another pass, or by `@OnFinalize` to keep the object until one.
 *
 * @example
 * return requeueAfter('30s');
 */
export function requeueAfter(delay: Duration): Requeue {
  return new Requeue(milliseconds(delay));
}
