import type { Clock } from '../clock.js';

/** `live` is a change that someone may be waiting to see. It overtakes the `backlog`: the first list, and timers. */
export type Lane = 'live' | 'backlog';

/** One start in this many goes to the backlog, so that a stream of live changes cannot starve it. */
const BACKLOG_SHARE = 8;

export interface QueueOptions {
  concurrency: number;
  clock: Clock;
  /** Never rejects. `waited` is the time that the key spent in the queue, in milliseconds. */
  work(key: string, waited: number, lane: Lane): Promise<void>;
  onAdd?(): void;
}

interface Ticket {
  readonly key: string;
  readonly lane: Lane;
  readonly since: number;
  next?: Ticket | undefined;
}

/** Runs `work` for each key that is added. Duplicates merge, and one key is never worked on twice at once. */
export class WorkQueue {
  /** A ticket in a line that is no longer the one here was overtaken by a later one. */
  private readonly waiting = new Map<string, Ticket>();
  private readonly lines: Record<Lane, { first?: Ticket | undefined; last?: Ticket }> = { live: {}, backlog: {} };
  /** The keys at work, each with the lane that it returns to if it was added meanwhile. */
  private readonly running = new Map<string, Lane | undefined>();
  private readonly timers = new Map<string, () => void>();
  private readonly idlers: (() => void)[] = [];
  private state: 'new' | 'open' | 'closed' = 'new';
  private scheduled = false;
  private starts = 0;

  constructor(private readonly options: QueueOptions) {}

  get depth(): number {
    return this.waiting.size;
  }

  /** The keys at work, plus one if another is about to start. */
  get active(): number {
    const due = this.state === 'open' && this.waiting.size > 0 && this.running.size < this.options.concurrency;
    return this.running.size + Number(due);
  }

  add(key: string, lane: Lane = 'live'): void {
    if (this.state === 'closed') return;
    if (this.running.has(key)) {
      if (this.running.get(key) !== 'live') this.running.set(key, lane);
      return;
    }
    const earlier = this.waiting.get(key);
    if (earlier && (earlier.lane === 'live' || lane === 'backlog')) return;
    if (!earlier) this.options.onAdd?.();
    const ticket: Ticket = { key, lane, since: earlier?.since ?? this.options.clock.monotonic(), next: undefined };
    this.waiting.set(key, ticket);
    // Until then nothing leaves a line, and a standby may wait for months.
    if (this.state === 'open') this.lineUp(ticket);
    this.schedule();
  }

  /** Drops a key, and gives true, if the queue has not been opened yet. */
  withdraw(key: string): boolean {
    if (this.state === 'new') this.waiting.delete(key);
    return this.state === 'new';
  }

  /** Adds the key after `delay` milliseconds, unless work on it starts sooner. */
  addAfter(key: string, delay: number): void {
    if (this.state === 'closed') return;
    this.cancelTimer(key);
    this.timers.set(
      key,
      this.options.clock.after(delay, () => this.add(key, 'backlog')),
    );
  }

  /** Keys are collected from the beginning, but no work starts before this. */
  open(): void {
    if (this.state !== 'new') return;
    this.state = 'open';
    for (const ticket of this.waiting.values()) this.lineUp(ticket);
    this.schedule();
  }

  /** Starts no more work. */
  close(): void {
    this.state = 'closed';
    for (const key of this.timers.keys()) this.cancelTimer(key);
    this.schedule();
  }

  /** Resolves once no work is running or about to start. */
  async idle(): Promise<void> {
    if (this.active > 0) await new Promise<void>((resolve) => this.idlers.push(resolve));
  }

  private lineUp(ticket: Ticket): void {
    const line = this.lines[ticket.lane];
    if (line.first && line.last) line.last.next = ticket;
    else line.first = ticket;
    line.last = ticket;
  }

  // Not at once: whoever adds a key may have more to update before the work should look.
  private schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    queueMicrotask(() => {
      this.scheduled = false;
      this.dispatch();
    });
  }

  private dispatch(): void {
    while (this.active > this.running.size) {
      const backlogFirst = ++this.starts % BACKLOG_SHARE === 0;
      const ticket = (backlogFirst ? this.take('backlog') : undefined) ?? this.take('live') ?? this.take('backlog');
      if (ticket) void this.run(ticket);
    }
    if (this.active === 0) for (const resolve of this.idlers.splice(0)) resolve();
  }

  private take(lane: Lane): Ticket | undefined {
    const line = this.lines[lane];
    for (let ticket = line.first; ticket; ticket = line.first) {
      line.first = ticket.next;
      if (this.waiting.get(ticket.key) === ticket) return ticket;
    }
    return undefined;
  }

  private async run({ key, since, lane }: Ticket): Promise<void> {
    this.waiting.delete(key);
    this.cancelTimer(key);
    this.running.set(key, undefined);
    await this.options.work(key, this.options.clock.monotonic() - since, lane);
    const again = this.running.get(key);
    this.running.delete(key);
    if (again) this.add(key, again);
    this.schedule();
  }

  private cancelTimer(key: string): void {
    this.timers.get(key)?.();
    this.timers.delete(key);
  }
}
