/** Whether `a` is a later version than `b`, within one kind. Versions are decimal numbers too wide for a double. */
export function isNewer(a: string, b: string): boolean {
  return a.length === b.length ? a > b : a.length > b.length;
}
