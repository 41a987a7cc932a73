import { getMetadataStorage } from 'class-validator/cjs/metadata/MetadataStorage.js';
import { isObject, own, type JsonObject } from '../../lib/api/json.js';
import { messageOf } from '../../lib/input-error.js';
import type { Violation } from '../schema/json-schema.js';
import { hasValidateIf } from './field-constraints.js';
import type { FieldModel, Shape, ValueModel } from './field-types.js';
import { transformFailure } from './resource-codec.js';

/** Whether the field, or anything inside it, has a constraint or a transform that runs as code. */
export function hasChecks(value: ValueModel & Partial<FieldModel>): boolean {
  if (value.checks?.length || value.transformed) return true;
  return value.element ? hasChecks(value.element) : (value.shape?.fields.some(hasChecks) ?? false);
}

/** Has class-validator run the constraints that the schema lacks, on `fields` of a decoded object and all below. */
export async function runChecks(
  shape: Shape,
  fields: readonly FieldModel[],
  object: JsonObject,
  prefix = '',
): Promise<Violation[]> {
  const results = fields.filter(hasChecks).flatMap((field) => {
    const path = prefix + field.name;
    return [checkField(shape, field, object, path), checkInside(field, own(object, field.property), path)];
  });
  return (await Promise.all(results)).flat();
}

async function checkInside({ shape, element, schema }: ValueModel, value: unknown, path: string): Promise<Violation[]> {
  if (shape && isObject(value)) return runChecks(shape, shape.fields, value, `${path}.`);
  if (!element || !hasChecks(element) || typeof value !== 'object' || value === null) return [];
  const step = (key: string): string => (schema.type === 'array' ? `[${key}]` : `.${key}`);
  const results = Object.entries(value).map(([key, item]) => checkInside(element, item, path + step(key)));
  return (await Promise.all(results)).flat();
}

async function checkField(shape: Shape, field: FieldModel, object: JsonObject, path: string): Promise<Violation[]> {
  const failure = transformFailure(object, field);
  if (failure) return [{ field: path, message: `could not be transformed: ${failure}` }];
  const value = own(object, field.property);
  // Whether a value may be absent is the schema's business, unless that depends on a condition.
  if (field.checks.length === 0 || ((value ?? undefined) === undefined && !hasValidateIf(field.checks))) return [];
  const { validate } = await import('class-validator');
  const results = standInsOf(shape, field).map(async ({ type, each }) => {
    // `each` knows lists, but not maps that are plain objects.
    const seen = each && isObject(value) ? Object.values(value) : value;
    const view = Object.create(object, { constructor: { value: type }, [field.property]: { value: seen } }) as object;
    try {
      return (await validate(view)).flatMap(({ constraints = {} }) => Object.values(constraints));
    } catch (error) {
      return [`could not be checked: ${messageOf(error)}`];
    }
  });
  return (await Promise.all(results)).flat().map((message) => ({ field: path, message }));
}

const standIns = new WeakMap<FieldModel, { type: object; each: boolean }[]>();

/**
 * Classes that carry only the code constraints of one field. On the real class, class-validator would repeat what the
 * schema checks, by slightly other rules, and would drop inherited constraints.
 */
function standInsOf(shape: Shape, field: FieldModel): { type: object; each: boolean }[] {
  const known = standIns.get(field);
  if (known) return known;
  const made = [false, true].flatMap((each) => {
    const applies = (check: FieldModel['checks'][number]): boolean => !check.each !== each;
    if (!field.checks.some((check) => check.constraintCls && applies(check))) return [];
    const type = Object.defineProperty(class {}, 'name', { value: shape.type.name });
    for (const check of field.checks) {
      if (!check.constraintCls || applies(check))
        getMetadataStorage().addValidationMetadata({ ...check, target: type });
    }
    return [{ type, each }];
  });
  standIns.set(field, made);
  return made;
}
