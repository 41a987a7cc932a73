import { jsonEqual } from '../../lib/api/json.js';
import { InputError, messageOf } from '../../lib/input-error.js';
import { storedForm } from '../crd/stored-form.js';
import type { Class } from '../decorators/resource-options.js';
import { readClass } from './class-records.js';
import { fieldModel } from './field.js';
import { mergedOptions, withOptions } from './field-options.js';
import type { FieldModel, Shape } from './field-types.js';
import { encodeField } from './resource-codec.js';
import { derivedRules, groupsOf } from './shape-rules.js';

const shapes = new WeakMap<Class, Shape>();

/** The checked fields and schema of a class. `within` lists the fields that led here. */
export function shapeOf(type: Class, within: readonly { type: Class; origin: string }[] = []): Shape {
  const known = shapes.get(type);
  if (known) return known;
  const loop = within.findIndex((step) => step.type === type);
  if (loop >= 0) {
    const origins = within.slice(loop).map(({ origin }) => origin);
    throw new InputError(
      `${origins.at(-1)}: ${type.name} contains itself (${origins.join(' -> ')}), which a CRD cannot describe. ` +
        "Use @Field({ type: 'json' }) here, or refer to the other object by name.",
    );
  }

  const instance = construct(type);
  const { declarations, properties, excluded } = readClass(type, Object.keys(instance));
  const grouped = groupsOf(declarations).flatMap(({ members }) => members);
  const fields = properties.map((record) =>
    fieldModel(record, {
      type,
      instance,
      grouped,
      shapeOf: (inner) => shapeOf(inner, [...within, { type, origin: record.origin }]),
    }),
  );
  checkFields(type, fields, instance);

  const options = mergedOptions(declarations, 'this object');
  if (options.type ?? options.values ?? typeof options.required === 'boolean') {
    throw new InputError(
      `${type.name}: on a class, @Field takes no type, values or required flag. Move it to a property.`,
    );
  }
  const schema = withOptions(
    {
      type: 'object',
      properties: Object.fromEntries(fields.map((field) => [field.name, field.schema])),
      required: fields.flatMap(({ name, required }) => (required ? [name] : [])).sort(),
    },
    { ...options, rules: [...(options.rules ?? []), ...derivedRules(type, declarations, fields)] },
    type.name,
  );
  const shape = { type, schema: storedForm(schema), fields, excluded, declarations };
  shapes.set(type, shape);
  return shape;
}

function construct(type: Class): Record<string, unknown> {
  try {
    return new (type as new () => Record<string, unknown>)();
  } catch (error) {
    throw new InputError(
      `${type.name}: new ${type.name}() failed (${messageOf(error)}). It must work without arguments, and not make itself.`,
    );
  }
}

function checkFields(type: Class, fields: readonly FieldModel[], instance: Record<string, unknown>): void {
  const other = atAnotherTime(() => construct(type));
  const names = new Set<string>();
  for (const field of fields) {
    if (names.size === names.add(field.name).size) {
      throw new InputError(`${field.origin}: another property is also named "${field.name}" in JSON. Rename one.`);
    }
    if (field.property in (type.prototype as object) && !(field.property in Object.prototype)) {
      throw new InputError(`${field.origin}: is a method or an accessor, so it cannot be a field. Make it a property.`);
    }
    if (instance[field.property] === other[field.property]) continue;
    if (!jsonEqual(encodeField(type, field, instance), encodeField(type, field, other))) {
      throw new InputError(
        `${field.origin}: its initializer gives another value each time, but a CRD's default is a constant. ` +
          'Remove it, and set the value in the controller or in an @OnMutate webhook.',
      );
    }
  }
}

/** Runs `make` with the clock at 1970: two instances made in a row would agree on a default taken from the time. */
function atAnotherTime<T>(make: () => T): T {
  const real = Date;
  globalThis.Date = new Proxy(real, {
    construct: (target, parts) => Reflect.construct(target, parts.length > 0 ? parts : [0]) as Date,
    get: (target, key) => (key === 'now' ? () => 0 : (Reflect.get(target, key) as unknown)),
  });
  try {
    return make();
  } finally {
    globalThis.Date = real;
  }
}
