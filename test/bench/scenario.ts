/** Figures by their heading, which carries the unit: `{ 'Time, s': 1.2 }`. */
export type Figures = Record<string, number>;

/** One run of one contender at one size. */
export interface Trial {
  size: number;
  contender: string;
  /** Flags for a Node process of ours, which turn on the profiler when that was asked for. */
  nodeFlags: string[];
  /** Registers clean-up, which runs in reverse order however the trial ends. */
  defer(cleanUp: () => unknown): void;
  /** Ends the trial from outside its own flow, as when a process dies. */
  fail(error: unknown): void;
}

/**
 * The median of a figure: by default ours, at the largest size. It is NaN when that was not measured, and so is
 * whatever is computed from it.
 */
export type Median = (heading: string, of?: { contender?: string; size?: 'smallest' | 'largest' }) => number;

export type Target = { text: string; value: (median: Median) => number } & ({ atMost: number } | { atLeast: number });

/** Listed in scenarios/index.ts. A run throws when the result of the work that it timed is wrong. */
export interface Scenario {
  name: string;
  /** What is measured, as one sentence for the manual. */
  about: string;
  /** What a size counts. */
  unit: string;
  sizes: number[];
  /** Default: ours alone. */
  peers?: string[];
  /** Default: 1. */
  runs?: number;
  targets?: Target[];
  run(trial: Trial): Promise<Figures>;
}

export const OURS = 'kindsmith';

/** Our figure divided by the peer's. */
export const relativeTo = (contender: string, heading: string) => (median: Median) =>
  median(heading) / median(heading, { contender });

/** The target that a figure grows no faster than the size does, give or take 20%. */
export function linear(heading: string): Target {
  const each = (median: Median, size: 'smallest' | 'largest') => median(heading, { size }) / median('size', { size });
  return {
    text: `${heading}: cost of each at the largest size over that at the smallest`,
    value: (median) => each(median, 'largest') / each(median, 'smallest'),
    atMost: 1.2,
  };
}

/** How many seconds the work takes. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** The results of doing the work `times` times, one after another. */
export async function repeat<T>(times: number, work: (index: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let index = 0; index < times; index++) results.push(await work(index));
  return results;
}

/** By nearest rank, and NaN of no values. */
export function percentile(values: number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? NaN;
}
