/** The pause after `failures` failures in a row: `first`, doubled each time up to `longest`, less up to a quarter. */
export function backoff(failures: number, first: number, longest: number): number {
  // The jitter keeps clients that failed together from coming back together.
  return Math.min(first * 2 ** (failures - 1), longest) * (1 - Math.random() / 4);
}
