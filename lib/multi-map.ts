/** Sets of strings by key. Most keys hold one string, which then costs no set. */
export class MultiMap {
  private readonly entries = new Map<string, string | Set<string>>();

  add(key: string, value: string): void {
    const held = this.entries.get(key);
    if (held === undefined) this.entries.set(key, value);
    else if (typeof held !== 'string') held.add(value);
    else if (held !== value) this.entries.set(key, new Set([held, value]));
  }

  delete(key: string, value: string): void {
    const held = this.entries.get(key);
    if (typeof held === 'object' ? held.delete(value) && held.size === 0 : held === value) this.entries.delete(key);
  }

  get(key: string): string[] {
    const held = this.entries.get(key);
    return typeof held === 'string' ? [held] : [...(held ?? [])];
  }
}
