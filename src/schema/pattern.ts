// Imported up front: it loads in a few milliseconds, and no bundler follows a lazy `require` in an ES module.
import { RE2JS } from 're2js';
import { messageOf } from '../../lib/input-error.js';
import { Recent } from '../../lib/recent.js';
import { OWN_PATTERNS } from './own-patterns.js';

const compiled = new Recent<string, RE2JS>(1000);

/** Compiles an RE2 pattern, the dialect of the API server, which matches in linear time. Throws if it is none. */
export function compilePattern(pattern: string): RE2JS {
  const expression = compiled.get(pattern) ?? RE2JS.compile(pattern);
  compiled.set(pattern, expression);
  return expression;
}

/** Why the API server would refuse `pattern`, or `undefined` if it would not. */
export function patternProblem(pattern: string): string | undefined {
  // Nearly every operator has these, and many have no other, so they never need the compiler.
  if (Object.values(OWN_PATTERNS).includes(pattern)) return undefined;
  try {
    compilePattern(pattern);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
