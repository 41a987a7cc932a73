import { dirname, relative, sep } from 'node:path';
import { parseSync, Visitor, type ESTree } from 'rolldown/utils';
import { InputError } from '../../lib/input-error.js';

export interface Registration {
  list: 'controllers' | 'resources' | 'webhooks';
  className: string;
  /** The path of the file that exports the class. */
  file: string;
}

/** The text of an entry with a class imported and added to one of the operator's lists. All else stays as it is. */
export function register(entry: string, source: string, { list, className, file }: Registration): string {
  const refusal = (cause: string): InputError =>
    new InputError(`${entry}: cannot add ${className} to "${list}", since ${cause}. Nothing was written.`);
  const { program, errors } = parseSync(entry, source);
  if (errors[0]) throw refusal(`the file does not compile (${errors[0].message})`);

  const found: ESTree.ObjectExpression[] = [];
  const names = new Set<string>();
  new Visitor({
    Identifier: ({ name }) => void names.add(name),
    NewExpression({ callee, arguments: [options] }) {
      if (isNamed(callee, 'Operator') && options?.type === 'ObjectExpression') found.push(options);
    },
  }).visit(program);
  const [options] = found;
  if (!options || found.length > 1) throw refusal('it does not have exactly one "new Operator({ ... })"');
  if (names.has(className)) throw refusal('it uses that name already');

  const { properties } = options;
  const value = properties.flatMap((one) => (one.type === 'Property' && isNamed(one.key, list) ? one.value : []))[0];
  // A new list would replace one that is spread in.
  if (value ? value.type !== 'ArrayExpression' : properties.some(({ type }) => type === 'SpreadElement')) {
    throw refusal(`that list is not written out as "${list}: [...]"`);
  }
  const listed =
    value?.type === 'ArrayExpression'
      ? append(source, value, value.elements, className)
      : append(source, options, properties, `${list}: [${className}]`);

  const path = relative(dirname(entry), file).replaceAll(sep, '/').replace(/\.ts$/, '.js');
  const statement = `import { ${className} } from '${path.startsWith('.') ? path : `./${path}`}';`;
  const next = program.body.find(({ type }) => type !== 'ImportDeclaration')!;
  const last = program.body[program.body.indexOf(next) - 1];
  const newline = source.includes('\r\n') ? '\r\n' : '\n';
  if (!last) return insert(listed, next.start, statement + newline);
  // After a comment on the same line, which belongs to the last import.
  const comment = /^[ \t]*\/\/.*/.exec(source.slice(last.end))?.[0] ?? '';
  return insert(listed, last.end + comment.length, newline + statement);
}

function isNamed(node: ESTree.Node, name: string): boolean {
  return node.type === 'Identifier' ? node.name === name : node.type === 'Literal' && node.value === name;
}

/** Adds an item to an array or an object, on a line of its own if the last one has one. */
function append(source: string, parent: ESTree.Span, items: (ESTree.Span | null)[], item: string): string {
  const last = items.at(-1);
  if (!last) return insert(source, parent.start + 1, item);
  const indent = /\r?\n[ \t]*$/.exec(source.slice(parent.start, last.start))?.[0];
  const restOfLine = /^,[ \t]*(?:\/\/.*)?(?=\r?\n)/.exec(source.slice(last.end))?.[0];
  if (indent && restOfLine) return insert(source, last.end + restOfLine.length, `${indent}${item},`);
  return insert(source, last.end, `,${indent ?? ' '}${item}`);
}

function insert(text: string, at: number, addition: string): string {
  return text.slice(0, at) + addition + text.slice(at);
}
