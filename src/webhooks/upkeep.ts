import type { Clock } from '../../lib/clock.js';
import { messageOf } from '../../lib/input-error.js';
import type { Logger } from '../../lib/logger.js';

/** Well below the time that `rotate` gives each step. */
const INTERVAL = 60_000;

/** Does a chore once a minute until `signal` aborts. A failure is logged, and waits for the next turn. */
export function keepDoing(
  what: string,
  chore: () => Promise<unknown>,
  { clock, log, signal }: { clock: Clock; log: Logger; signal: AbortSignal },
): void {
  const loop = async (): Promise<never> => {
    for (;;) {
      await clock.sleep(INTERVAL, signal);
      await chore().catch((error: unknown) => {
        if (!signal.aborted) log.warn(`Cannot ${what} yet: ${messageOf(error)}`);
      });
    }
  };
  // It ends by rejecting, when its sleep is aborted.
  loop().catch(() => {});
}
