import { patternProblem } from '../schema/pattern.js';

/** Escapes, whole, and every other character. */
const TOKEN = /\\(?:u\{[\da-f]+\}|u[\da-f]{4}|x[\da-f]{2}|p\{[^}]*\}|.)|\(\?<?[=!]|\[\^?\]?|./gis;

/** The escapes that both dialects read alike. */
const SHARED_ESCAPE = /^\\(?:[dDwWsSfnrtv]|x[\da-fA-F]{2}|[ -/:-@[-`{-~])$/;

/** The same expression in RE2, the dialect of the API server; `undefined` where RE2 cannot say it. */
export function toRe2({ source, flags }: RegExp): string | undefined {
  if (/[yv]/.test(flags)) return undefined;
  const modes = flags.replace(/[^ims]/g, '');
  let pattern = modes && `(?${modes})`;
  let inClass = false;
  for (const [token] of source.matchAll(TOKEN)) {
    const translated = translate(token, inClass, flags.includes('u'));
    if (translated === undefined) return undefined;
    pattern += translated;
    inClass = inClass ? !token.endsWith(']') || token === '\\]' : token.startsWith('[');
  }
  return patternProblem(pattern) === undefined ? pattern : undefined;
}

function translate(token: string, inClass: boolean, unicode: boolean): string | undefined {
  if (token === '\\/') return '/';
  // RE2 would read `[:alpha:]` inside a class as a name.
  if (token.startsWith('[')) return inClass ? `\\${token}` : token.endsWith(']') ? undefined : token;
  if (token.startsWith('(?')) return inClass ? token : undefined;
  if (!token.startsWith('\\') || SHARED_ESCAPE.test(token)) return token;
  if (/^\\[bB]$/.test(token)) return inClass ? undefined : token;
  if (/^\\u(?![dD][89a-fA-F])\w{4}$/.test(token)) return `\\x{${token.slice(2)}}`;
  if (unicode && token.startsWith('\\u{')) return `\\x${token.slice(2)}`;
  return unicode && /^\\[pP]\{[LMNPSZ][a-z]?\}$/.test(token) ? token : undefined;
}

/** A pattern that matches `text` itself. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
