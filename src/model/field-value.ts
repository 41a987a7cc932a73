import { InputError } from '../../lib/input-error.js';
import { storedForm } from '../crd/stored-form.js';
import type { Class, FieldOptions } from '../decorators/resource-options.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { isTest, meaningOf, tighten, type Implied } from './field-constraints.js';
import { NAMED_TYPES, namedType } from './field-named-types.js';
import { asOptions, withOptions } from './field-options.js';
import type { Constraint, Shape, ValueModel } from './field-types.js';

/** What is known of one value: a field, or the elements of one. */
export interface ValueSource {
  readonly origin: string;
  readonly options: FieldOptions;
  /** Those on the value itself. */
  readonly constraints: readonly Constraint[];
  /** Those with `{ each: true }`. */
  readonly each: readonly Constraint[];
  /** Those of both lists whose keywords go into the schema. The others still tell the type. */
  readonly mapped: readonly Constraint[];
  /** The class of the innermost value, from `@Type`, `@Spec` or `@Status`. */
  readonly innerType: unknown;
  readonly initial?: unknown;
  readonly shapeOf: (type: Class) => Shape;
}

const JSON_TYPES = new Set(['string', 'integer', 'number', 'boolean', 'object']);
const WRAPPERS = new Map<unknown, Implied>([
  [String, 'string'],
  [Boolean, 'boolean'],
  [Number, 'numeric'],
  [Date, 'date'],
  [Object, 'object'],
]);

/** Works out the type and the schema of a value. */
export function valueModel(source: ValueSource): ValueModel {
  const { origin, options, constraints, mapped } = source;
  const value = containerModel(source) ?? leafModel(source);
  const schema = withOptions(value.schema, options, origin);
  for (const constraint of constraints.filter(isTest)) {
    const { implies, keywords } = meaningOf(constraint);
    if (implies && !fits(implies, value, schema)) {
      throw new InputError(
        `${origin}: its ${constraint.name} constraint cannot hold for a value of type ${schema.type ?? 'int-or-string'}. ` +
          misfitAdvice(implies, value),
      );
    }
    if (keywords && mapped.includes(constraint)) tighten(schema, applicable(keywords, value, schema));
  }
  if (options.type === 'object' && !(options.properties || schema.additionalProperties || preserves(schema))) {
    throw new InputError(
      `${origin}: the API server would drop every key of this object. Add preserveUnknownFields: true, or give it a class.`,
    );
  }
  return { ...value, schema: storedForm(schema) };
}

function misfitAdvice(implied: Implied, { element }: ValueModel): string {
  if (!element) return 'Remove it, or change the type.';
  const forMap = implied === 'object' ? ", or @Field({ type: 'map' }) if this is a Record" : '';
  return `Add { each: true } if it is meant for the elements${forMap}.`;
}

const preserves = (schema: JsonSchema): boolean => schema['x-kubernetes-preserve-unknown-fields'] === true;

const impliedBy = (constraints: readonly Constraint[]): Implied[] =>
  constraints.filter(isTest).flatMap((constraint) => meaningOf(constraint).implies ?? []);

function containerModel(source: ValueSource): ValueModel | undefined {
  const { origin, options, constraints, each } = source;
  const isMap = options.type === 'map' || options.values !== undefined;
  const isList =
    options.type === 'array' ||
    (options.items !== undefined && options.type === undefined) ||
    (!isMap && (each.length > 0 || impliedBy(constraints).includes('array')));
  if (!isMap && !isList) return undefined;
  if (isMap && (isList || options.items))
    throw new InputError(`${origin}: is both a list and a map. Keep either items or values.`);

  const ownType = options.type === undefined || ['array', 'map', 'object'].includes(options.type as string);
  const inner = asOptions(isMap ? options.values : options.items);
  const element = valueModel({
    ...source,
    origin: `${origin}[*]`,
    // `@IsArray() @Field({ type: 'Toleration' })` reads as `@IsArray() @Type(...)` does.
    options: ownType ? inner : { type: options.type, ...inner },
    constraints: each,
    each: [],
    initial: undefined,
  });
  const schema: JsonSchema = isMap
    ? { type: 'object', additionalProperties: element.schema }
    : { type: 'array', items: element.schema };
  return { schema, element };
}

function leafModel(source: ValueSource): ValueModel {
  const { origin, options, constraints, innerType } = source;
  const { type } = options;
  const named = typeof type === 'function' ? classOf(type) : innerType;
  const implied = [...impliedBy(constraints), WRAPPERS.get(named)];

  if (typeof named === 'function' && !WRAPPERS.has(named)) {
    const shape = source.shapeOf(named as Class);
    return { schema: shape.schema, shape };
  }
  if (implied.includes('date')) return { schema: NAMED_TYPES.time, typeName: 'time', date: true };
  if (typeof type === 'string') {
    if (JSON_TYPES.has(type)) return { schema: { type } as JsonSchema };
    const schema = namedType(type);
    if (!schema) {
      throw new InputError(`${origin}: ${JSON.stringify(type)} is not a type. docs/resources.md lists the types.`);
    }
    if (type === 'json' && implied.includes('object')) return { schema: { ...schema, type: 'object' } };
    return { schema, typeName: type };
  }
  if (options['x-kubernetes-int-or-string']) return { schema: {} };
  const objectOnly = options.embeddedResource || options.properties || options.additionalProperties;
  if (objectOnly) return { schema: { type: 'object' } };
  if (options.preserveUnknownFields || preserves(options as JsonSchema)) {
    return { schema: implied.includes('object') ? { type: 'object' } : {} };
  }
  return { schema: { type: scalarType(source, implied) } };
}

function scalarType({ origin, constraints, initial }: ValueSource, implied: unknown[]): JsonSchema['type'] {
  const stated = (['integer', 'number', 'string', 'boolean'] as const).find((type) => implied.includes(type));
  if (stated) return stated;
  const members = constraints.flatMap((constraint) => meaningOf(constraint).keywords?.enum ?? []);
  if (implied.includes('numeric') && members.length > 0) {
    return members.every((member) => member === null || Number.isInteger(member)) ? 'integer' : 'number';
  }
  if (typeof initial === 'string') return 'string';
  if (typeof initial === 'boolean') return 'boolean';

  let fix = 'Add @IsString(), @IsInt(), @IsBoolean(), @Type(() => ItsClass) or @Field({ type }).';
  if (implied.includes('numeric') || typeof initial === 'number') fix = 'Add @IsInt() or @IsNumber().';
  else if (origin.endsWith(']')) fix = 'Add @IsString({ each: true }) or its like, or @Type(() => ItsClass).';
  else if (implied.includes('object')) {
    fix = "Add @Type(() => ItsClass), @Field({ values: 'string' }) for a map, or @Field({ type: 'json' }).";
  }
  throw new InputError(`${origin}: cannot tell the type of this field. ${fix}`);
}

/** Takes a class, or a function that gives one. */
export function classOf(type: unknown): unknown {
  return typeof type === 'function' && !type.prototype ? (type as () => unknown)() : type;
}

function fits(
  implied: Implied,
  value: ValueModel,
  { type, 'x-kubernetes-int-or-string': either }: JsonSchema,
): boolean {
  if (implied === 'date' || value.date) return implied === 'date' && value.date === true;
  if (implied === 'numeric') return type === 'integer' || type === 'number' || either === true;
  return implied === type || (implied === 'number' && type === 'integer') || (implied === 'string' && either === true);
}

/** Leaves out the keywords that a constraint gives only for some types. */
function applicable(keywords: JsonSchema, { element, date }: ValueModel, schema: JsonSchema): JsonSchema {
  const isText = (schema.type ?? 'string') === 'string' && !date;
  const ofScalars = element?.schema.type !== 'object' && element?.schema.type !== 'array';
  return {
    ...keywords,
    ...(!isText && { minLength: undefined }),
    ...(!ofScalars && { 'x-kubernetes-list-type': undefined }),
  };
}
