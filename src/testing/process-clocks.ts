// The two clocks of an operator under test.
import { clearTimeout, setTimeout } from 'node:timers';
import { milliseconds, type Duration } from '../../lib/api/duration.js';
import { Clock } from '../../lib/clock.js';
import { currentPass, type PassScope } from '../reconcile/current-pass.js';

/** The test's virtual time as one process sees it. Its timers die with the process. */
export class ProcessClock extends Clock {
  dead = false;
  private readonly sleeps = new Set<{ pass: PassScope }>();

  constructor(private readonly time: Clock) {
    super();
  }

  /** How many passes cannot go on until time does. */
  get sleepers(): number {
    return new Set([...this.sleeps].map(({ pass }) => pass).filter((pass) => !pass.signal.aborted)).size;
  }

  override now(): Date {
    return this.time.now();
  }

  override monotonic(): number {
    return this.time.monotonic();
  }

  override after(delay: Duration, action: () => void): () => void {
    return this.time.after(delay, () => this.dead || action());
  }

  override sleep(delay: Duration, signal?: AbortSignal): Promise<void> {
    const pass = currentPass();
    if (!pass) return super.sleep(delay, signal);
    const sleep = { pass };
    this.sleeps.add(sleep);
    return super.sleep(delay, signal).finally(() => this.sleeps.delete(sleep));
  }
}

/** Real time, for watches and shutdown. Its timers keep no process alive, in case a test forgets to stop. */
export class BackgroundClock extends Clock {
  private readonly pending = new Set<() => void>();

  override after(delay: Duration, action: () => void): () => void {
    const cancel = (): void => {
      clearTimeout(timer);
      this.pending.delete(fire);
    };
    const fire = (): void => {
      cancel();
      action();
    };
    const timer = setTimeout(fire, milliseconds(delay)).unref();
    this.pending.add(fire);
    return cancel;
  }

  /** Fires every timer now. */
  hurry(): void {
    for (const fire of Array.from(this.pending)) fire();
  }
}
