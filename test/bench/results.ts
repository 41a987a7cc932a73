import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { OURS, percentile, type Figures, type Median } from './scenario.js';

export interface Result {
  machine: string;
  samples: { contender: string; size: number; figures: Figures }[];
  /** Peers that were left out and trials that failed. */
  notes: string[];
}

/** By the name of the scenario. */
export type Results = Record<string, Result>;

export function readResults(path: string): Results {
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
}

/** Replaces one scenario's result and keeps the rest. */
export function saveResult(path: string, name: string, result: Result): void {
  writeFileSync(path, `${JSON.stringify({ ...readResults(path), [name]: result })}\n`);
}

export function sizesOf({ samples }: Result): number[] {
  return [...new Set(samples.map(({ size }) => size))].sort((a, b) => a - b);
}

export function contendersOf({ samples }: Result): string[] {
  return [...new Set(samples.map(({ contender }) => contender))];
}

/** One value a run. The heading `size` gives the size itself. */
export function valuesOf({ samples }: Result, heading: string, contender: string, size: number | undefined): number[] {
  return samples
    .filter((sample) => sample.contender === contender && sample.size === size)
    .flatMap(({ figures }) => ({ size, ...figures })[heading] ?? []);
}

export function medianOf(result: Result): Median {
  const sizes = sizesOf(result);
  return (heading, { contender = OURS, size = 'largest' } = {}) => {
    // With one size there is nothing to compare it with.
    const chosen = size === 'largest' ? sizes.at(-1) : sizes.slice(0, -1)[0];
    return percentile(valuesOf(result, heading, contender, chosen), 50);
  };
}

/** Three significant digits, but every digit of a whole number. */
export function formatFigure(value: number): string {
  if (Number.isNaN(value)) return '';
  return value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}
