const WIDTH = 120;

/** Source text that {@link literal} writes as it is. */
export class Code {
  constructor(readonly text: string) {}
}

export const isIdentifier = (name: string): boolean => /^[A-Za-z_$][\w$]*$/.test(name);

/** A JSON value as TypeScript, broken into lines if it does not fit beside `taken` columns at this `indent`. */
export function literal(value: unknown, indent = '', taken = 0): string {
  const line = oneLine(value, WIDTH - indent.length - taken);
  if (line !== undefined) return line;
  const inner = `${indent}  `;
  if (typeof value === 'string') return longText(value, inner);
  if (Array.isArray(value))
    return `[\n${value.map((item) => `${inner}${literal(item, inner, 1)},\n`).join('')}${indent}]`;
  const entries = entriesOf(value as object).map(([key, item]) => {
    const text = literal(item, inner, key.length + 3);
    return `${inner}${key}:${text.startsWith('\n') ? '' : ' '}${text},\n`;
  });
  return `{\n${entries.join('')}${indent}}`;
}

/** `@Name(arguments)`, on lines of its own. */
export function decorator(name: string, args: readonly unknown[], indent: string): string {
  const line = oneLine(args, WIDTH - indent.length - name.length - 1);
  if (line !== undefined) return `${indent}@${name}(${line.slice(1, -1)})\n`;
  const head = args.slice(0, -1).map((one) => oneLine(one, 80));
  const last = args.at(-1);
  if (typeof last === 'object' && !head.includes(undefined)) {
    return `${indent}@${name}(${[...head, literal(last, indent, WIDTH)].join(', ')})\n`;
  }
  const inner = `${indent}  `;
  return `${indent}@${name}(\n${args.map((one) => `${inner}${literal(one, inner, 1).trimStart()},\n`).join('')}${indent})\n`;
}

/** `undefined` if the value can be broken and is wider than `room`. */
function oneLine(value: unknown, room: number): string | undefined {
  if (value instanceof Code) return value.text;
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'string') return value.length + 2 > room ? undefined : quote(value);
  if (typeof value !== 'object' || value === null) return String(value);
  const list = Array.isArray(value);
  const entries: [string, unknown][] = list ? value.map((item) => ['', item]) : entriesOf(value);
  if (entries.length === 0) return list ? '[]' : '{}';
  let text = '';
  for (const [key, item] of entries) {
    text += (text && ', ') + (key && `${key}: `);
    const part = oneLine(item, room - text.length - (list ? 2 : 4));
    if (part === undefined || (text += part).length + (list ? 2 : 4) > room) return undefined;
  }
  return list ? `[${text}]` : `{ ${text} }`;
}

function entriesOf(object: object): [string, unknown][] {
  // Written plainly, even in quotes, this key would set the prototype.
  const keyOf = (key: string): string => (key === '__proto__' ? "['__proto__']" : isIdentifier(key) ? key : quote(key));
  return Object.entries(object).flatMap(([key, value]) => (value === undefined ? [] : [[keyOf(key), value]]));
}

/** What a compiler takes for the end of a line, and what a reader cannot see or would see in another order. */
const INVISIBLE = /[\u007f-\u009f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g;

export function quote(text: string): string {
  const escaped = JSON.stringify(text).replace(
    INVISIBLE,
    (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  if (text.includes("'") && !text.includes('"')) return escaped;
  return `'${escaped.slice(1, -1).replace(/\\.|'/g, (one) => (one === '\\"' ? '"' : one === "'" ? "\\'" : one))}'`;
}

/** More terms than this in one sum would overflow a compiler's stack. */
const MAX_PIECES = 400;

/** A sum of strings, one a line, that starts on a new line. */
function longText(text: string, indent: string): string {
  const room = Math.max(WIDTH - indent.length - 8, 40);
  const pieces = [''];
  for (const word of text.split(/(?<=[ \n])(?!\n)/)) {
    const last = pieces.at(-1) ?? '';
    if (last.endsWith('\n') || (last && last.length + word.length > room)) pieces.push(word);
    else pieces[pieces.length - 1] = last + word;
  }
  return `\n${indent}${(pieces.length > MAX_PIECES ? [text] : pieces).map(quote).join(` +\n${indent}`)}`;
}
