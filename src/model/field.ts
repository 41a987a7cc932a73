import { InputError } from '../../lib/input-error.js';
import { storedForm } from '../crd/stored-form.js';
import type { Class } from '../decorators/resource-options.js';
import { declared, type PropertyRecord } from './class-records.js';
import { divideTests, hasValidateIf, isCondition, isTest } from './field-constraints.js';
import { mergedOptions } from './field-options.js';
import type { FieldModel, Shape, ValueModel } from './field-types.js';
import { classOf, valueModel } from './field-value.js';
import { encodeField } from './resource-codec.js';

/** What a field needs to know of its class. */
export interface Owner {
  readonly type: Class;
  /** A new instance, whose properties are the defaults. */
  readonly instance: Record<string, unknown>;
  /** The properties that `@ExactlyOneOf` and its like name. */
  readonly grouped: readonly string[];
  readonly shapeOf: (type: Class) => Shape;
}

export function fieldModel(record: PropertyRecord, owner: Owner): FieldModel {
  const { property, name, origin, declarations, constraints, transformed } = record;
  const options = mergedOptions(declarations, name);
  const initial = Object.hasOwn(owner.instance, property) ? owner.instance[property] : undefined;
  const { mapped, coded } = divideTests(constraints);
  // A transformed value is not the stored one, so its constraints tell the schema nothing but its type.
  const checks = transformed ? constraints.filter(isTest) : coded;
  const typing = transformed && (options.type ?? options.items) ? [] : constraints.filter((one) => !isCondition(one));

  const value = valueModel({
    origin,
    options,
    constraints: typing.filter(({ each }) => !each),
    each: typing.filter(({ each }) => each),
    mapped: transformed ? [] : mapped,
    innerType: innerTypeOf(record, options.type !== undefined || options.values !== undefined),
    initial,
    shapeOf: owner.shapeOf,
  });
  checkAgainstCode(record, value, initial);

  const field: FieldModel = {
    ...value,
    property,
    name,
    origin,
    declarations,
    transformed,
    required: false,
    checks: checks.length > 0 ? [...constraints.filter(isCondition), ...checks] : [],
  };
  if (initial !== undefined && options.default !== undefined) {
    throw new InputError(`${origin}: has both an initializer and @Field({ default }). Keep one.`);
  }
  const schema = storedForm({
    ...value.schema,
    ...(initial !== undefined && { default: encodeField(owner.type, field, owner.instance) }),
  });

  const insists = constraints.some((one) => one.name === 'isDefined' && !one.each && !one.validateIf);
  const optional = owner.grouped.includes(property) || constraints.some(({ name: test }) => test === 'isOptional');
  const implied = schema.default === undefined && !hasValidateIf(constraints) && (insists || !optional);
  return { ...field, schema, required: typeof options.required === 'boolean' ? options.required : implied };
}

/** The class that `@Spec`, `@Status`, `@Type` or `@IsInstance` names. */
function innerTypeOf({ origin, declarations, constraints, typeFunction, designType }: PropertyRecord, typed: boolean) {
  const half = declared(declarations, 'Spec', 'Status').at(-1);
  const named: unknown =
    half?.type ?? typeFunction ?? constraints.find(({ name }) => name === 'isInstance')?.constraints[0];
  const type = classOf(named);
  if (named !== undefined && typeof type !== 'function') {
    throw new InputError(`${origin}: its class is undefined. Check for an import cycle, or for "import type".`);
  }
  if (type !== undefined || !half || typed) return type;
  if (typeof designType === 'function' && designType !== Object && designType !== Function) return designType;
  throw new InputError(
    `${origin}: cannot tell its class. Write @${half.decorator}(ItsClass), or use a class (no interface, no ` +
      '"import type") and set "emitDecoratorMetadata" to true in tsconfig.json.',
  );
}

/** The types that every compiler reports alike, where it reports any. */
const WRITTEN_TYPES = new Map<unknown, string>([
  [String, 'string'],
  [Number, 'number'],
  [Boolean, 'boolean'],
  [Date, 'Date'],
]);

/** Refuses a schema that would not give the code what it expects. */
function checkAgainstCode(
  { origin, designType, transformed }: PropertyRecord,
  value: ValueModel,
  initial: unknown,
): void {
  const innermost = (inner: ValueModel): ValueModel => (inner.schema.items ? innermost(inner.element ?? inner) : inner);
  if (transformed) {
    const { schema } = value.element ? innermost(value) : value;
    if (schema.type !== 'object' && !schema['x-kubernetes-preserve-unknown-fields']) return;
    throw new InputError(
      `${origin}: @Transform would drop keys such as "constructor" from this object. Compute the value in a getter.`,
    );
  }
  if ([designType, value.shape?.type].some((type) => type === Map || type === Set)) {
    throw new InputError(`${origin}: JSON has no Map or Set. Declare it as a Record or an array.`);
  }
  if (
    (designType === Array || Array.isArray(initial)) &&
    value.schema.type !== undefined &&
    value.schema.type !== 'array'
  ) {
    throw new InputError(`${origin}: is an array, but its decorators describe one value. Add @IsArray().`);
  }
  // Compilers guess at the type of an enum.
  const written =
    value.schema.enum || value.schema['x-kubernetes-int-or-string'] ? undefined : WRITTEN_TYPES.get(designType);
  const given = value.date ? 'Date' : value.schema.type === 'integer' ? 'number' : value.schema.type;
  if (written && given && written !== given) {
    const fix =
      written === 'Date'
        ? 'Use @IsDate()'
        : given === 'array'
          ? 'Remove what makes it a list'
          : 'Change the decorators';
    throw new InputError(
      `${origin}: is declared as ${written}, but its decorators make it ${given}. ${fix}, or change its type.`,
    );
  }
}
