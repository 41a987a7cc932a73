import { milliseconds, type Duration } from '../../../lib/api/duration.js';
import { Clock } from '../../../lib/clock.js';

interface Timer {
  readonly at: number;
  readonly action: () => void;
}

/**
 * A clock that moves only when it is told to.
 *
 * @example
 * const clock = new VirtualClock();
 * clock.after('1h', ring);
 * await clock.advance('1h');
 */
export class VirtualClock extends Clock {
  private elapsed = 0;
  /** The timers of each instant, in the order in which they were set. */
  private readonly timers = new Map<number, Set<Timer>>();

  constructor(private readonly start = new Date()) {
    super();
  }

  override now(): Date {
    return new Date(this.start.getTime() + this.elapsed);
  }

  override monotonic(): number {
    return this.elapsed;
  }

  override after(delay: Duration, action: () => void): () => void {
    const timer = { at: this.elapsed + Math.ceil(milliseconds(delay)), action };
    const peers = this.timers.getOrInsert(timer.at, new Set()).add(timer);
    return () => {
      if (peers.delete(timer) && peers.size === 0 && this.timers.get(timer.at) === peers) this.timers.delete(timer.at);
    };
  }

  /** Moves to the next instant that has timers and fires them. Does nothing, and gives false, if none is `within` reach. */
  fireNext(within: number): boolean {
    let at = Infinity;
    for (const instant of this.timers.keys()) at = Math.min(at, instant);
    const due = this.timers.get(at);
    if (!due || at > this.elapsed + within) return false;
    this.elapsed = at;
    this.timers.delete(at);
    for (const { action } of due) action();
    return true;
  }

  /** Fires every timer of the coming `duration` in order, and awaits `between` after each instant. */
  async advance(duration: Duration, between?: () => Promise<void>): Promise<void> {
    const end = this.elapsed + milliseconds(duration);
    while (this.fireNext(end - this.elapsed)) await between?.();
    this.elapsed = Math.max(this.elapsed, end);
  }
}
