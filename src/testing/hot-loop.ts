import { parseJson } from '../../lib/api/json.js';
import { keyOf, type AnyObject } from '../../lib/api/kind.js';
import { describeDifference, describeWrite, substanceOf, type Write } from './describe.js';
import { differences } from './differences.js';

/** No object needs this many passes in a row, while no time goes by and the test does nothing. */
const MOST_PASSES = 100;
const REMEMBERED = 20;

/** Tells work that goes round in circles from work that is merely long. */
export class HotLoopDetector {
  private readonly passes = new Map<string, { count: number; others: number }>();
  private recent: { write: Write; answer: string }[] = [];

  /** Something from outside gave the operator a reason to work. */
  reset(): void {
    this.passes.clear();
    this.recent = [];
  }

  wrote(write: Write, answer: string): void {
    if (this.recent.push({ write, answer }) > REMEMBERED) this.recent.shift();
  }

  /** Gives the error to report, if this pass is one too many. */
  passed(subject: string): Error | undefined {
    const before = this.passes.get(subject);
    // An object that sums up many others is woken by each, so its count starts again whenever a new one gets its turn.
    const count = before?.others === this.passes.size ? before.count + 1 : 1;
    this.passes.set(subject, { count, others: this.passes.size });
    // The first writes of a loop are those that any object needs.
    if (count === MOST_PASSES / 2) this.recent = [];
    if (count < MOST_PASSES) return undefined;
    return new Error(`Hot loop: ${subject} was reconciled ${count} times in a row. ${this.cause()}`);
  }

  private cause(): string {
    const latest = new Map<string, AnyObject>();
    const changing = new Map<string, string>();
    for (const { write, answer } of this.recent) {
      if (write.verb === 'delete') continue;
      const name = `${write.kind} ${keyOf(write)}`;
      const object = substanceOf(parseJson(answer));
      const changes = [...differences(latest.get(name) ?? object, object)]
        .filter(({ path }) => path.at(-1) !== 'observedGeneration' && path.at(-1) !== 'uid')
        .map((change) => describeDifference(change, write.kind === 'Secret'));
      if (changes.length > 0) changing.set(name, `${name} keeps changing at ${changes.slice(0, 3).join(' and ')}.`);
      latest.set(name, object);
    }
    if (changing.size > 0)
      return `${[...changing.values()].join(' ')} Make that value depend only on the pass's inputs.`;
    if (this.recent.length === 0) return 'It writes nothing, so look for requeueAfter(0) or a Trigger that wakes it.';
    const writes = this.recent.slice(-4).map(({ write }) => describeWrite(write));
    return `Its last writes were: ${writes.join(', ')}.`;
  }
}
