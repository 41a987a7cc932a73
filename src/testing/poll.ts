import { setTimeout as sleep } from 'node:timers/promises';

const TIMEOUT = 30_000;

/** Waits, in real time, for something that an API server does in the background. */
export async function poll(what: string, isDone: () => Promise<unknown>): Promise<void> {
  for (let waited = 0; !(await isDone()); waited += 10) {
    if (waited > TIMEOUT) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(10);
  }
}
