import { milliseconds, type Duration } from './api/duration.js';

/** Node fires a timer at once when its delay does not fit in 32 bits. */
const LONGEST_TIMER = 2 ** 31 - 1;

/**
 * Time and timers. Inject it instead of using `Date` and `setTimeout`, and a test can advance it.
 *
 * @example
 * const overdue = clock.now() > deadline;
 */
export class Clock {
  now(): Date {
    return new Date();
  }

  /** Milliseconds that only go forward, for measuring intervals. */
  monotonic(): number {
    return performance.now();
  }

  /** Calls `action` once, after `delay`. Returns a function that cancels the call. */
  after(delay: Duration, action: () => void): () => void {
    let timer: NodeJS.Timeout;
    const wait = (left: number): void => {
      timer = left > LONGEST_TIMER ? setTimeout(wait, LONGEST_TIMER, left - LONGEST_TIMER) : setTimeout(action, left);
    };
    wait(milliseconds(delay));
    return () => clearTimeout(timer);
  }

  /** Resolves after `delay`, or rejects with the signal's reason. */
  sleep(delay: Duration, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const cancel = this.after(delay, () => {
        signal?.removeEventListener('abort', abort);
        resolve();
      });
      const abort = (): void => {
        cancel();
        reject(signal?.reason);
      };
      signal?.addEventListener('abort', abort, { once: true });
    });
  }
}
