import { jsonEqual, own, stringifyJson, type JsonObject } from '../../lib/api/json.js';
import { formatTest } from './formats.js';
import type { JsonSchema } from './json-schema.js';
import { compilePattern } from './pattern.js';

/** What one keyword holds against one value, in the API server's words. */
export interface Fault {
  reason: string;
  /** Takes the value's path, which the server repeats in some messages. */
  message: (field: string) => string;
  /** The field of the value that the fault is reported on. */
  child?: string;
  /** Whether it counts even in a value that an update leaves as it was. */
  always?: boolean;
}

export type Keyword<T> = (value: T) => Fault | undefined | false;

const REQUIRED: Fault = { reason: 'FieldValueRequired', message: () => 'Required value' };

/** The type of a value, as a schema names it. */
function typeOf(value: unknown): string {
  if (typeof value === 'object') return value === null ? 'null' : Array.isArray(value) ? 'array' : 'object';
  if (typeof value === 'bigint') return BigInt.asIntN(64, value) === value ? 'integer' : 'number';
  return Number.isInteger(value) && Math.abs(value as number) < 2 ** 63 ? 'integer' : typeof value;
}

export function invalid(value: unknown, detail: (field: string) => string, reason = 'FieldValueInvalid'): Fault {
  return { reason, message: (field) => `Invalid value: ${stringifyJson(value)}: ${detail(field)}` };
}

function should(value: unknown, expectation: string): Fault {
  return invalid(value, (field) => `${field} in body should ${expectation}`);
}

function notOfType(type: string, found: string): Fault {
  const detail = (field: string): string => `${field} in body must be of type ${type}: ${JSON.stringify(found)}`;
  return invalid(found, detail, 'FieldValueTypeInvalid');
}

function tooMany(count: number, most: number): Fault {
  const message = (): string => `Too many: ${count}: must have at most ${most} item${most === 1 ? '' : 's'}`;
  return { reason: 'FieldValueTooMany', message };
}

function present<T>(...keywords: (Keyword<T> | false | undefined | '')[]): Keyword<T>[] {
  return keywords.filter((keyword) => typeof keyword === 'function');
}

/** The keywords that hold for a value of any type, `null` included. */
export function generalKeywords(schema: JsonSchema): Keyword<unknown>[] {
  const types = schema['x-kubernetes-int-or-string'] ? ['integer', 'string'] : schema.type && [schema.type];
  const allowed = new Set<unknown>([
    ...(types ?? []),
    schema.type === 'number' && 'integer',
    schema.nullable && 'null',
  ]);
  const choices = schema.enum;
  const unsupported = (value: unknown): string => {
    const listed = choices?.map((choice) =>
      JSON.stringify(typeof choice === 'string' ? choice : stringifyJson(choice)),
    );
    return `Unsupported value: ${stringifyJson(value)}: supported values: ${listed?.join(', ')}`;
  };
  return present<unknown>(
    types && ((value) => !allowed.has(typeOf(value)) && notOfType(types.join(','), typeOf(value))),
    !!choices?.length &&
      ((value) =>
        // Listing null among the choices does not make the server accept it.
        (value === null || !choices.some((choice) => jsonEqual(choice, value))) && {
          reason: 'FieldValueNotSupported',
          message: () => unsupported(value),
        }),
  );
}

export function numberKeywords(schema: JsonSchema): Keyword<number | bigint>[] {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, type, format } = schema;
  const limit =
    type === 'integer' && format === 'int32' ? 2 ** 31 : type === 'number' && format === 'float' && 2 ** 128;
  return present<number | bigint>(
    limit !== false &&
      ((value) =>
        (value >= limit || value < -limit) &&
        invalid('', (field) => `Checked value must be of type ${type} with format ${format} in ${field}`)),
    against(multipleOf, (value, factor) => {
      if (factor <= 0)
        return invalid(factor, (field) => `factor MultipleOf declared for ${field} must be positive: ${factor}`);
      return !isMultiple(value, factor) && should(value, `be a multiple of ${factor}`);
    }),
    against(
      minimum,
      (value, least) =>
        (exclusiveMinimum ? value <= least : value < least) &&
        should(value, `be greater than ${exclusiveMinimum ? '' : 'or equal to '}${least}`),
    ),
    against(
      maximum,
      (value, most) =>
        (exclusiveMaximum ? value >= most : value > most) &&
        should(value, `be less than ${exclusiveMaximum ? '' : 'or equal to '}${most}`),
    ),
  );
}

/** The server cuts the fraction off a bound or a factor before it compares a whole number with it. */
function against(
  operand: number | undefined,
  test: (value: number | bigint, operand: number) => Fault | false,
): Keyword<number | bigint> | undefined {
  if (operand === undefined) return undefined;
  const whole = typeof operand === 'number' ? Math.trunc(operand) : operand;
  return (value) => test(value, typeOf(value) === 'integer' ? whole : operand);
}

function isMultiple(value: number | bigint, factor: number): boolean {
  if (typeOf(value) === 'integer') return BigInt(value) % BigInt(factor) === 0n;
  const quotient = Number(value) / factor;
  return (
    Number.isSafeInteger(Math.round(quotient)) && Math.abs(quotient - Math.round(quotient)) <= Math.abs(quotient) * 1e-9
  );
}

/** The length that the API server counts: in code points. */
function lengthOf(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
}

export function stringKeywords({
  minLength = 0,
  maxLength = Infinity,
  pattern,
  format,
}: JsonSchema): Keyword<string>[] {
  const compiled = pattern ? compilePattern(pattern) : undefined;
  const hasFormat = format && formatTest(format);
  const tooLong = (): string => `Too long: may not be more than ${maxLength} byte${maxLength === 1 ? '' : 's'}`;
  return present<string>(
    // The server reports only the first of these three.
    (text) => {
      if (text.length > maxLength && lengthOf(text) > maxLength)
        return { reason: 'FieldValueTooLong', message: tooLong };
      if (text.length < minLength * 2 && lengthOf(text) < minLength)
        return should(text, `be at least ${minLength} chars long`);
      return compiled?.test(text) === false && should(text, `match '${pattern}'`);
    },
    hasFormat && ((text) => !hasFormat(text) && notOfType(format, text)),
  );
}

export function arrayKeywords({ minItems, maxItems }: JsonSchema): Keyword<unknown[]>[] {
  return present<unknown[]>(
    minItems !== undefined && (({ length }) => length < minItems && should(length, `have at least ${minItems} items`)),
    maxItems !== undefined && (({ length }) => length > maxItems && tooMany(length, maxItems)),
  );
}

export function objectKeywords(schema: JsonSchema): Keyword<JsonObject>[] {
  const { minProperties: least, maxProperties: most, required = [] } = schema;
  const count = (object: JsonObject): number => Object.values(object).filter((value) => value !== undefined).length;
  return present<JsonObject>(
    least !== undefined &&
      ((object) => count(object) < least && should(count(object), `have at least ${least} properties`)),
    most !== undefined && ((object) => count(object) > most && tooMany(count(object), most)),
    ...required.map(
      (child): Keyword<JsonObject> =>
        (object) =>
          own(object, child) === undefined && { ...REQUIRED, child },
    ),
    ...(schema['x-kubernetes-embedded-resource'] ? TYPE_FIELDS : []),
  );
}

const TYPE_FIELDS = Object.entries({
  apiVersion: /^(?!$)[^/]*(?:\/[^/]*)?$/,
  kind: /^[a-z](?:[-a-z\d]{0,61}[a-z\d])?$/i,
}).map(([child, form]): Keyword<JsonObject> => ({ [child]: value }) => {
  if (typeof value === 'string' && form.test(value)) return undefined;
  const detail = typeof value !== 'string' ? 'must be a string' : value ? `is no valid ${child}` : 'must not be empty';
  return { ...(value === undefined ? REQUIRED : invalid(value, () => detail)), child, always: true };
});
