import { InputError } from '../input-error.js';

/** Milliseconds, or a duration as Kubernetes writes it: `'30s'`, `'1h30m'`, `'250ms'`. */
export type Duration = number | string;

const UNITS = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 3.6e6, d: 8.64e7 };
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h|d)/gy;

export function milliseconds(duration: Duration): number {
  if (typeof duration === 'number' && duration >= 0) return duration;
  const text = String(duration);
  let total = 0;
  let length = 0;
  for (const [term, amount, unit] of text.matchAll(TERM)) {
    total += Number(amount) * UNITS[unit as keyof typeof UNITS];
    length += term.length;
  }
  if (text === '0' || (length > 0 && length === text.length)) return total;
  throw new InputError(
    `${JSON.stringify(text)} is not a duration. Write milliseconds, or text such as '30s' or '1h30m'.`,
  );
}
