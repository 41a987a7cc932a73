// What can be told of a CEL expression without the library, which is slow to load.
const STRING = /[rR](?:'''[^]*?'''|"""[^]*?"""|'[^']*'|"[^"]*")|('''|"""|'|")(?:\\[^]|[^\\])*?\1/;
const TOKEN = new RegExp(`${STRING.source}|//.*|\\.?\\w+\\s*\\(|\\.?\\w+|[^]`, 'g');
const ESCAPES: Record<string, string> = { __: '__underscores__', '.': '__dot__', '-': '__dash__', '/': '__slash__' };

/** Strings, names with their dot and opening parenthesis, and single characters. Comments are left out. */
export const tokensOf = (source: string): string[] =>
  (source.match(TOKEN) ?? []).filter((token) => !token.startsWith('//'));

export const usesOldSelf = (source: string): boolean => tokensOf(source).includes('oldSelf');

/** A field's name with the escapes by which Kubernetes makes it a CEL identifier. */
export const escapedName = (name: string): string => name.replace(/__|[./-]/g, (part) => ESCAPES[part] ?? part);
