import { jsonEqual, type JsonObject } from '../../../lib/api/json.js';
import { NAMED_TYPES } from '../../model/field-named-types.js';
import { SHORT_NAMES } from '../../model/field-options.js';
import { toRe2 } from '../../model/field-pattern.js';
import type { JsonSchema } from '../../schema/json-schema.js';
import { elementOf, splitObject, type ClassTable } from './classes.js';
import { Code, quote } from './literal.js';

/** A decorator and its arguments. */
export type Call = [name: string, ...args: unknown[]];

/** How to declare a value: with class-validator and class-transformer, and the rest as options of `@Field`. */
export interface Declared {
  calls: Call[];
  options: JsonObject;
}

const TYPE_CHECKS: Record<string, string> = {
  string: 'IsString',
  integer: 'IsInt',
  number: 'IsNumber',
  boolean: 'IsBoolean',
};
/** On a scalar these mean nothing, but `@Field` would take them for a sign of another type. */
const STRUCTURAL = [
  'items',
  'properties',
  'additionalProperties',
  'x-kubernetes-int-or-string',
  SHORT_NAMES.preserveUnknownFields,
];
const LONG_NAMES = new Map<string, string>(Object.entries(SHORT_NAMES).map(([short, long]) => [long, short]));

/** The declaration of a field or, with `each`, of the items of its list. */
export function declareValue(schema: JsonSchema, classes: ClassTable, each = false): Declared {
  const last = each ? [{ each: true }] : [];
  const found = classes.classOf(schema);
  if (found) {
    const calls: Call[] = [
      ['ValidateNested', ...last],
      ['Type', new Code(`() => ${found.name}`)],
    ];
    return { calls, options: keywordOptions(splitObject(schema).ofField) };
  }
  if (schema.type === 'array' && schema.items && !each) {
    const { type: _type, items: _items, ...rest } = schema;
    const items = declareValue(schema.items, classes, true);
    return {
      calls: [['IsArray'], ...takeConstraints(schema, rest), ...items.calls],
      options: { ...keywordOptions(rest), items: shortest(items.options) },
    };
  }
  const check = TYPE_CHECKS[schema.type ?? ''];
  const plain = check && !namedTypeOf(schema) && !STRUCTURAL.some((keyword) => keyword in schema);
  if (!plain) return { calls: [], options: valueOptions(schema, classes) };
  const { type: _type, ...rest } = schema;
  const calls = [check === 'IsNumber' && each ? [check, {}] : [check], ...takeConstraints(schema, rest)] as Call[];
  return { calls: calls.map((call) => [...call, ...last]), options: keywordOptions(rest) };
}

/** Moves from `rest` into decorators what class-validator can say of a scalar or a list. */
function takeConstraints(schema: JsonSchema, rest: JsonSchema): Call[] {
  const calls: Call[] = [];
  const take = (call: Call, ...keywords: [keyof JsonSchema, ...(keyof JsonSchema)[]]): void => {
    // class-validator takes no `bigint`.
    if (['undefined', 'bigint'].includes(typeof rest[keywords[0]])) return;
    calls.push(call);
    for (const keyword of keywords) delete rest[keyword];
  };
  const { type, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf = 0 } = schema;
  const members = membersOf(schema);
  if (members && members.length === schema.enum?.length) take(['IsIn', members], 'enum');
  if (type === 'array') {
    take(['ArrayMinSize', schema.minItems], 'minItems');
    take(['ArrayMaxSize', schema.maxItems], 'maxItems');
  } else if (type === 'string') {
    const expression = regularExpression(schema.pattern ?? '');
    take(['MinLength', schema.minLength], 'minLength');
    take(['MaxLength', schema.maxLength], 'maxLength');
    if (expression) take(['Matches', expression], 'pattern');
  } else if (type !== 'boolean') {
    if (!exclusiveMinimum) take(['Min', minimum], 'minimum');
    else if (minimum === 0) take(['IsPositive'], 'minimum', 'exclusiveMinimum');
    if (!exclusiveMaximum) take(['Max', maximum], 'maximum');
    else if (maximum === 0) take(['IsNegative'], 'maximum', 'exclusiveMaximum');
    if (Number.isInteger(multipleOf) && multipleOf > 0) take(['IsDivisibleBy', multipleOf], 'multipleOf');
  }
  return calls;
}

/** The literal that gives `pattern` back, if there is one that every supported Node can compile. */
function regularExpression(pattern: string): Code | undefined {
  if (!/^[ -~]+$/.test(pattern) || /\(\?(?!:)/.test(pattern)) return undefined;
  try {
    const expression = new RegExp(pattern);
    return toRe2(expression) === pattern ? new Code(`/${expression.source}/`) : undefined;
  } catch {
    return undefined;
  }
}

/** The whole of a value as options of `@Field`, for where no other decorator reaches. */
function valueOptions(schema: JsonSchema, classes: ClassTable): JsonObject {
  const found = classes.classOf(schema);
  if (found) return { type: new Code(`() => ${found.name}`), ...keywordOptions(splitObject(schema).ofField) };

  const element = elementOf(schema);
  if (element) {
    const [option, keyword] = schema.type === 'array' ? ['items', 'items'] : ['values', 'additionalProperties'];
    const rest = keywordOptions({ ...schema, type: undefined, [keyword]: undefined });
    return { ...rest, [option]: shortest(valueOptions(element, classes)) };
  }
  const [name, named] = namedTypeOf(schema) ?? [schema.type, {}];
  const rest = Object.entries(schema).filter(([keyword]) => !(keyword in named));
  const keepsNothing =
    name === 'object' && !schema.additionalProperties && !schema['x-kubernetes-preserve-unknown-fields'];
  return { type: name, ...keywordOptions(Object.fromEntries(rest)), ...(keepsNothing && { properties: {} }) };
}

/** The most specific first. */
const NAMES = ['quantity', 'int-or-string', 'duration', 'time', 'json'] as const;

function namedTypeOf(schema: JsonSchema): [string, JsonSchema] | undefined {
  const name = NAMES.find((one) => {
    const named: JsonSchema = NAMED_TYPES[one];
    const same = (keyword: string): boolean =>
      jsonEqual(named[keyword as keyof JsonSchema], schema[keyword as keyof JsonSchema]);
    return ['type', ...Object.keys(named)].every(same);
  });
  return name && [name, NAMED_TYPES[name]];
}

/** Keywords under `@Field`'s names for them. */
export function keywordOptions(schema: JsonSchema): JsonObject {
  const implied = (keyword: string): boolean =>
    keyword === 'x-kubernetes-list-type' && 'x-kubernetes-list-map-keys' in schema;
  const entries = Object.entries(schema).filter(([keyword, value]) => value !== undefined && !implied(keyword));
  return Object.fromEntries(entries.map(([keyword, value]) => [LONG_NAMES.get(keyword) ?? keyword, value]));
}

function shortest(options: JsonObject): unknown {
  const keys = Object.keys(options).filter((key) => options[key] !== undefined);
  return keys.length === 0 ? undefined : keys.join() === 'type' ? options.type : options;
}

export function isOfType(value: unknown, { type }: JsonSchema): boolean {
  return typeof value === (type === 'integer' ? 'number' : type) && typeof value !== 'object';
}

/** The distinct values of an enum, if they are all scalars of its type. */
export function membersOf(schema: JsonSchema): unknown[] | undefined {
  const members = [...new Set(schema.enum)].filter((member) => member !== null);
  return members.length > 0 && members.every((member) => isOfType(member, schema)) ? members : undefined;
}

/** The TypeScript type of a value. */
export function typeOf(schema: JsonSchema, classes: ClassTable): string {
  const type = classes.classOf(schema)?.name ?? plainType(schema, classes);
  return schema.nullable && type !== 'unknown' ? `${type} | null` : type;
}

function plainType(schema: JsonSchema, classes: ClassTable): string {
  const element = elementOf(schema);
  const inner = element ? typeOf(element, classes) : 'unknown';
  if (schema.type === 'array') return inner.includes(' | ') ? `(${inner})[]` : `${inner}[]`;
  if (schema.type === 'object') return `Record<string, ${inner}>`;
  if (schema['x-kubernetes-int-or-string']) return 'number | string';
  const members = membersOf(schema)?.map((member) => (typeof member === 'string' ? quote(member) : String(member)));
  return members?.join(' | ') ?? (schema.type === 'integer' ? 'number' : (schema.type ?? 'unknown'));
}
