// class-transformer runs the @Transform functions, a field at a time. The walk is done here, because its own throws
// on a key named `constructor`, drops `toString` and makes one instance of a whole map.
import { instanceToPlain, plainToInstance } from 'class-transformer';
import { cloneJson, isObject, jsonEqual, own, setOwn, type JsonObject } from '../../lib/api/json.js';
import { messageOf } from '../../lib/input-error.js';
import type { Class } from '../decorators/resource-options.js';
import type { FieldModel, Shape, ValueModel } from './field-types.js';

/** The text that a date was read from, which may be finer than a `Date`, or in another zone. */
const dateTexts = new WeakMap<Date, string>();

/** The stored values that an instance does not show: those before `@Transform`, and keys that would hide a member. */
const hiddenValues = new WeakMap<object, JsonObject>();

/** By property, why a `@Transform` could not take the stored value. */
const transformFailures = new WeakMap<object, Map<string, string>>();

/** Renaming and excluding are done by the walk. */
const TRANSFORM_ONLY = { ignoreDecorators: true };

/** An instance of the class, with its defaults. What does not fit the schema is kept as it is. */
export function decodeShape(shape: Shape, wire: JsonObject): JsonObject {
  const instance = new (shape.type as new () => JsonObject)();
  let declared = 0;
  for (const field of shape.fields) {
    let value = own<unknown>(wire, field.name);
    if (value !== undefined) declared++;
    else if (field.schema.default === undefined) continue;
    else value = typeof field.schema.default === 'object' ? cloneJson(field.schema.default) : field.schema.default;

    if (field.transformed) decodeTransformed(shape.type, field, value, wire, instance);
    else instance[field.property] = decodeValue(field, value);
  }

  const keys = Object.keys(wire);
  if (keys.length === declared) return instance;
  const index = indexOf(shape);
  for (const key of keys) {
    if (Object.hasOwn(shape.schema.properties ?? {}, key) && index.has(key)) continue;
    if (key in instance || index.has(key) || shape.excluded.includes(key)) hide(instance, key, wire[key]);
    else instance[key] = wire[key];
  }
  return instance;
}

const indexes = new WeakMap<Shape, Map<string, FieldModel>>();

/** Each field under its property and, where that is free, under its JSON key. */
function indexOf(shape: Shape): Map<string, FieldModel> {
  let index = indexes.get(shape);
  if (!index) {
    index = new Map(shape.fields.map((field) => [field.name, field]));
    for (const field of shape.fields) index.set(field.property, field);
    indexes.set(shape, index);
  }
  return index;
}

function hide(instance: object, key: string, value: unknown): void {
  const hidden = hiddenValues.get(instance) ?? {};
  setOwn(hidden, key, value);
  hiddenValues.set(instance, hidden);
}

function decodeValue({ schema, shape, element, date }: ValueModel, value: unknown): unknown {
  if (shape) return isObject(value) ? decodeShape(shape, value) : value;
  if (date && typeof value === 'string') {
    const time = new Date(value);
    if (Number.isNaN(time.getTime())) return value;
    dateTexts.set(time, value);
    return time;
  }
  if (!element || !(element.shape ?? element.element ?? element.date)) return value;
  if (schema.type === 'array') return Array.isArray(value) ? value.map((item) => decodeValue(element, item)) : value;
  return isObject(value) ? mapValues(value, (item) => decodeValue(element, item)) : value;
}

/** Wire JSON that shares nothing with `object`, which is an instance or a plain object, whole or partial. */
export function encodeShape(shape: Shape, object: JsonObject): JsonObject {
  const hidden = hiddenValues.get(object);
  const wire = hidden ? cloneJson(hidden) : {};
  const index = indexOf(shape);
  for (const key of Object.keys(object)) {
    const field = index.get(key);
    if (field?.transformed && field.property === key) continue;
    if (!field && shape.excluded.includes(key)) continue;
    const value = encodeValue(field, object[key]);
    if (value !== undefined) setOwn<unknown>(wire, field?.name ?? key, value);
  }
  for (const field of shape.fields) {
    if (!field.transformed || (!hidden && own(object, field.property) === undefined)) continue;
    const value = encodeField(shape.type, field, object);
    if (value === undefined) delete wire[field.name];
    else setOwn<unknown>(wire, field.name, value);
  }
  return wire;
}

/** One field of `holder` as wire JSON. */
export function encodeField(type: Class, field: FieldModel, holder: JsonObject): unknown {
  const value = own(holder, field.property);
  if (!field.transformed) return encodeValue(field, value);
  const stored = own(hiddenValues.get(holder), field.name);
  const failed = transformFailure(holder, field) !== undefined;
  if (failed && value === stored) return cloneJson(stored);
  const written = toStored(type, field, value, holder);
  if (failed || stored === undefined) return written;
  // A transform need not be reversible, so a value that was not changed goes back as it came.
  const read = fromStored(type, field, stored, holder);
  return jsonEqual(written, toStored(type, field, read, holder)) ? cloneJson(stored) : written;
}

function encodeValue(model: ValueModel | undefined, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return typeof value === 'function' ? undefined : value;
  if (Array.isArray(value)) return value.map((item) => encodeValue(model?.element, item) ?? null);
  const object = value as JsonObject;
  if (typeof object.toISOString === 'function') return dateText(value as Date);
  if (model?.shape) return encodeShape(model.shape, object);
  if (typeof object.toJSON === 'function') return cloneJson(object);
  return mapValues(object, (item) => encodeValue(model?.element, item));
}

function dateText(date: Date): string {
  const text = dateTexts.get(date);
  return text !== undefined && Date.parse(text) === date.getTime() ? text : date.toISOString().replace('.000Z', 'Z');
}

function mapValues(object: JsonObject, change: (value: unknown) => unknown): JsonObject {
  const result: JsonObject = {};
  for (const key of Object.keys(object)) {
    const value = change(object[key]);
    if (value !== undefined) setOwn<unknown>(result, key, value);
  }
  return result;
}

/** An object of which class-transformer sees one key, while a transform's `obj` can read them all. */
function onlyKey(siblings: object, key: string, value: unknown): JsonObject {
  return Object.create(siblings, { [key]: { value, enumerable: true } }) as JsonObject;
}

function decodeTransformed(
  type: Class,
  field: FieldModel,
  value: unknown,
  wire: JsonObject,
  instance: JsonObject,
): void {
  hide(instance, field.name, value);
  try {
    instance[field.property] = fromStored(type, field, value, wire);
  } catch (error) {
    // The object must still be readable, to be reported and to be finalized.
    instance[field.property] = value;
    transformFailures.set(instance, new Map(transformFailures.get(instance)).set(field.property, messageOf(error)));
  }
}

export function transformFailure(instance: object, { property }: FieldModel): string | undefined {
  return transformFailures.get(instance)?.get(property);
}

function fromStored(type: Class, { property }: FieldModel, value: unknown, wire: JsonObject): unknown {
  if (value === null) return value;
  return plainToInstance(type as new () => JsonObject, onlyKey(wire, property, value), TRANSFORM_ONLY)[property];
}

function toStored(type: Class, { property }: FieldModel, value: unknown, holder: JsonObject): unknown {
  if (value === undefined || value === null) return value;
  const instance = Object.setPrototypeOf({ ...holder }, type.prototype as object) as object;
  return encodeValue(undefined, instanceToPlain(onlyKey(instance, property, value), TRANSFORM_ONLY)[property]);
}
