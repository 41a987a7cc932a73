import { jsonEqual, stringifyJson } from '../../../lib/api/json.js';
import { namedType } from '../../model/field-named-types.js';
import type { FieldModel, ValueModel } from '../../model/field-types.js';
import type { JsonSchema, ValidationRule } from '../../schema/json-schema.js';
import { counted } from '../../terminal.js';
import { code, text } from './markdown.js';

export const json = (value: unknown): string => code(stringifyJson(value));

type Phrases = { [K in keyof JsonSchema]?: (value: NonNullable<JsonSchema[K]>, schema: JsonSchema) => string };

const PHRASES: Phrases = {
  enum: (members) => `One of ${members.map(json).join(', ')}`,
  format: (format) => `Format ${code(format)}`,
  minimum: (bound, { exclusiveMinimum }) => `${exclusiveMinimum ? 'More than' : 'At least'} ${bound}`,
  maximum: (bound, { exclusiveMaximum }) => `${exclusiveMaximum ? 'Less than' : 'At most'} ${bound}`,
  multipleOf: (factor) => `A multiple of ${factor}`,
  minLength: (count) => `At least ${counted(count, 'character')}`,
  maxLength: (count) => `At most ${counted(count, 'character')}`,
  pattern: (pattern) => `Matches ${code(pattern)}`,
  minItems: (count) => `At least ${counted(count, 'item')}`,
  maxItems: (count) => `At most ${counted(count, 'item')}`,
  minProperties: (count) => `At least ${counted(count, 'key')}`,
  maxProperties: (count) => `At most ${counted(count, 'key')}`,
  allOf: (schemas) => `Fits all of ${json(schemas)}`,
  anyOf: (schemas) => `Fits at least one of ${json(schemas)}`,
  oneOf: (schemas) => `Fits exactly one of ${json(schemas)}`,
  not: (schema) => `Does not fit ${json(schema)}`,
  nullable: () => 'May be `null`',
  'x-kubernetes-list-type': (type) => (type === 'set' ? 'Items are unique' : ''),
  'x-kubernetes-list-map-keys': (keys) => `Items are unique by ${keys.map(code).join(', ')}`,
  'x-kubernetes-embedded-resource': () => 'A whole Kubernetes object',
  'x-kubernetes-preserve-unknown-fields': (_, { type }) => (type ? 'Keeps undeclared fields' : ''),
};

function ruleText({ rule, message }: ValidationRule): string {
  if (rule.trim() === 'self == oldSelf') return 'Immutable';
  return message ? `${text(message)}: ${code(rule)}` : code(rule);
}

/** What `schema` demands of a value, beyond what its type, `known`, does already. */
export function constraintsOf(schema: JsonSchema, known: JsonSchema = {}): string[] {
  const keywords = (Object.keys(PHRASES) as (keyof JsonSchema)[]).filter(
    (keyword) => schema[keyword] !== undefined && !jsonEqual(schema[keyword], known[keyword]),
  );
  const rules = (schema['x-kubernetes-validations'] ?? []).filter(
    (rule) => !known['x-kubernetes-validations']?.some((other) => jsonEqual(rule, other)),
  );
  const phrases = keywords.map((keyword) => PHRASES[keyword]!(schema[keyword] as never, schema));
  return [...phrases, ...rules.map(ruleText)].filter(Boolean);
}

/** The schema that a value has from its class or its named type alone. */
export const schemaOfType = ({ shape, typeName }: ValueModel): JsonSchema | undefined =>
  typeName ? namedType(typeName) : shape?.schema;

/** The class-validator constraints that the schema cannot say. */
export function codeChecksOf({ checks = [] }: Partial<FieldModel>): string[] {
  const names = checks.flatMap(({ name, constraintCls }) => (constraintCls ? code(name ?? constraintCls.name) : []));
  return names.length > 0 ? [`Checked by the operator: ${[...new Set(names)].join(', ')}`] : [];
}
