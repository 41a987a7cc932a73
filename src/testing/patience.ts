import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

const QUICK_TURNS = 8;
const LONGEST_NAP = 10;

/** Paces one wait, and runs out when nothing has happened for too long. */
export class Patience {
  private seen = -1;
  private turns = 0;
  /** Counted in naps rather than read from a clock, so that a busy machine uses up none of it. */
  private waited = 0;

  constructor(
    private readonly limit: number,
    private readonly source: { activity: number },
  ) {}

  /** Lets other work run for a moment. Gives false once there is no point in waiting longer. */
  async pause(): Promise<boolean> {
    if (this.seen !== this.source.activity) {
      this.seen = this.source.activity;
      this.turns = this.waited = 0;
    }
    const nap = Math.min(++this.turns - QUICK_TURNS, LONGEST_NAP);
    await (nap > 0 ? sleep(nap) : nextTurn());
    this.waited += Math.max(nap, 0);
    return this.waited <= this.limit || this.seen !== this.source.activity;
  }

  /** Waits for `work`, and tells whether it ended. Rejects if it does. */
  async outlasts(work: Promise<unknown>): Promise<boolean> {
    const ended = work.then(() => 'ended');
    for (;;) {
      const outcome = await Promise.race([ended, this.pause()]);
      if (outcome !== true) return outcome === 'ended';
    }
  }
}
