import { RE2JS } from 're2js';
import { messageOf } from '../../lib/input-error.js';

/** Compiles an RE2 pattern, the dialect of the API server, which matches in linear time. Throws if it is none. */
export function compilePattern(pattern: string): RE2JS {
  return RE2JS.compile(pattern);
}

/** Why the API server would refuse `pattern`, or `undefined` if it would not. */
export function patternProblem(pattern: string): string | undefined {
  try {
    compilePattern(pattern);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
