import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats `check` until it no longer throws, and gives its result. At the deadline, its last error is thrown. */
export async function eventually<T>(check: () => T | Promise<T>, timeout = 30_000): Promise<T> {
  for (const deadline = Date.now() + timeout; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
