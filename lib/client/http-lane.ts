/** Bounds how many requests are in flight. The rest wait their turn. Whoever got in must `leave`. */
export class Lane {
  private readonly waiting = new Set<() => void>();
  /** One live iterator: a new one would first step over every entry that has left. */
  private readonly turns = this.waiting.values();

  constructor(private free: number) {}

  tryEnter(): boolean {
    if (this.free === 0) return false;
    this.free--;
    return true;
  }

  /** Calls `enter` when its turn has come. Returns a function that gives up the place in the queue. */
  queue(enter: () => void): () => void {
    this.waiting.add(enter);
    return () => void this.waiting.delete(enter);
  }

  leave(): void {
    const next = this.waiting.size > 0 && this.turns.next().value;
    if (next) {
      this.waiting.delete(next);
      next();
    } else this.free++;
  }
}
