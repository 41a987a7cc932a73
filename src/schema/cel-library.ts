import { isIP } from 'node:net';
import { Environment, EvaluationError } from '@marcbachmann/cel-js';
import { parseQuantity } from '../../lib/api/quantity.js';
import { compilePattern } from './pattern.js';

const BILLION = 10n ** 9n;

class Quantity {
  constructor(readonly billionths: bigint) {}
}

/** The code of an error that the API server would have as well, which refuses the value. */
export const REFUSED = 'refused';

function refuse(message: string): never {
  throw new EvaluationError({ code: REFUSED, message });
}

/** Only these compare with `<` as they do in CEL. Anything else makes the rule one that is left to the server. */
function ordered(list: unknown[]): bigint[] {
  if (list.some((item) => typeof item === 'object' && !(item instanceof Date))) throw new Error('Cannot order these.');
  return list as bigint[];
}

function extreme(name: string, list: unknown[], wins: (a: bigint, b: bigint) => boolean): unknown {
  if (list.length === 0) refuse(`${name} called on empty list`);
  return ordered(list).reduce((best, item) => (wins(item, best) ? item : best));
}

function findAll(text: string, pattern: string, limit = -1n): string[] {
  const found: string[] = [];
  const matcher = compilePattern(pattern).matcher(text);
  while (BigInt(found.length) !== limit && matcher.find()) found.push(matcher.group() ?? '');
  return found;
}

function format(template: string, values: unknown[]): string {
  const left = [...values];
  return template.replace(/%(.?)/g, (_, verb: string) => {
    if (verb === '%') return verb;
    if (!['s', 'd'].includes(verb) || typeof left[0] === 'object') throw new Error(`Cannot format with %${verb}.`);
    return String(left.shift());
  });
}

function isAddress(text: string): boolean {
  return isIP(text) !== 0 && !/%|^::ffff:/i.test(text);
}

function isCidr(text: string): boolean {
  const [, address = '', bits] = /^([^/]+)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  return isAddress(address) && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

const billionths = (amount: Quantity | bigint): bigint =>
  amount instanceof Quantity ? amount.billionths : amount * BILLION;
const sign = (amount: bigint): bigint => BigInt(Math.sign(Number(amount)));

/** The parts of Kubernetes' own CEL libraries that rules commonly use. */
const FUNCTIONS: Record<string, (...values: never[]) => unknown> = {
  'string.matchesRe2(string): bool': (text: string, pattern: string) => compilePattern(pattern).test(text),
  'string.find(string): string': (text: string, pattern: string) => findAll(text, pattern, 1n)[0] ?? '',
  'string.findAll(string): list<string>': findAll,
  'string.findAll(string, int): list<string>': findAll,
  'string.replace(string, string): string': (text: string, from: string, to: string) => text.replaceAll(from, () => to),
  'string.charAt(int): string': (text: string, index: bigint) =>
    [...Array.from(text), ''][Number(index)] ?? refuse(`index out of range: ${index}`),
  'string.format(list): string': format,
  'list.isSorted(): bool': (list: unknown[]) => ordered(list).every((item, i, all) => i === 0 || all[i - 1]! <= item),
  'list.sum(): dyn': (list: unknown[]) => (list.length > 0 ? ordered(list).reduce((sum, item) => sum + item) : 0n),
  'list.min(): dyn': (list: unknown[]) => extreme('min', list, (a, b) => a < b),
  'list.max(): dyn': (list: unknown[]) => extreme('max', list, (a, b) => a > b),
  'isIP(string): bool': isAddress,
  'isCIDR(string): bool': isCidr,
  'isQuantity(string): bool': (text: string) => parseQuantity(text) !== undefined,
  'quantity(string): Quantity': (text: string) =>
    new Quantity(parseQuantity(text) ?? refuse(`${JSON.stringify(text)} is not a quantity`)),
  'Quantity.compareTo(Quantity): int': (a: Quantity, b: Quantity) => sign(a.billionths - b.billionths),
  'Quantity.isGreaterThan(Quantity): bool': (a: Quantity, b: Quantity) => a.billionths > b.billionths,
  'Quantity.isLessThan(Quantity): bool': (a: Quantity, b: Quantity) => a.billionths < b.billionths,
  'Quantity.add(dyn): Quantity': (a: Quantity, b: Quantity | bigint) => new Quantity(a.billionths + billionths(b)),
  'Quantity.sub(dyn): Quantity': (a: Quantity, b: Quantity | bigint) => new Quantity(a.billionths - billionths(b)),
  'Quantity.asApproximateFloat(): double': (a: Quantity) => Number(a.billionths) / 1e9,
};

let environment: Environment | undefined;

/** Made on first use, since that takes milliseconds. */
export function celEnvironment(): Environment {
  if (environment) return environment;
  environment = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false })
    .registerVariable('self', 'dyn')
    .registerVariable('oldSelf', 'dyn')
    .registerVariable('optionalOldSelf', 'optional<dyn>')
    .registerType('Quantity', Quantity)
    .registerOperator('Quantity == Quantity', (a: Quantity, b: Quantity) => a.billionths === b.billionths);
  for (const [signature, handler] of Object.entries(FUNCTIONS)) {
    environment.registerFunction(signature, handler as (...values: unknown[]) => unknown);
  }
  return environment;
}
