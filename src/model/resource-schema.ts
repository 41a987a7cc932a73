import { InputError } from '../../lib/input-error.js';
import { storedForm } from '../crd/stored-form.js';
import type { CustomResourceOptions } from '../decorators/resource-options.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { declared } from './class-records.js';
import { checkedKeywords, mergedOptions } from './field-options.js';
import type { FieldModel, Shape } from './field-types.js';

export const STANDARD_FIELDS = {
  apiVersion: { type: 'string' },
  kind: { type: 'string' },
  metadata: { type: 'object' },
} satisfies Record<string, JsonSchema>;

/** The field that `@Spec` or `@Status` marks. */
export function halfOf(root: Shape, decorator: 'Spec' | 'Status'): FieldModel | undefined {
  const name = decorator.toLowerCase();
  const marked = root.fields.filter((field) => declared(field.declarations, decorator).length > 0);
  const stray = marked.find((field) => field.name !== name || field.property !== name);
  if (stray) throw new InputError(`${stray.origin}: @${decorator} belongs on the property "${name}". Rename it.`);
  return marked[0];
}

/** The resource class as the root of a schema: with the standard fields, and the special rules of spec and status. */
export function rootShape(shape: Shape, { standardFields = STANDARD_FIELDS }: CustomResourceOptions): Shape {
  const standard = shape.fields.find(({ name }) => Object.hasOwn(STANDARD_FIELDS, name));
  if (standard) {
    throw new InputError(
      `${standard.origin}: every object has it already. Remove it, or use the standardFields option.`,
    );
  }
  if (declared(shape.declarations, 'Immutable').length > 0) {
    throw new InputError(`${shape.type.name}: @Immutable here would freeze the status too. Put it on the spec.`);
  }
  const spec = halfOf(shape, 'Spec');
  const status = halfOf(shape, 'Status');
  const fields = shape.fields.map((field) =>
    field === spec ? asSpec(field) : field === status ? asStatus(field) : field,
  );
  const schema = storedForm({
    ...shape.schema,
    properties: {
      ...shape.schema.properties,
      ...checkedKeywords({ properties: standardFields }, shape.type.name).properties,
      ...Object.fromEntries(fields.map((field) => [field.name, field.schema])),
    },
    required: stillRequired(shape, shape.schema, (name) =>
      fields.some((field) => field.name === name && field.required),
    ),
  });
  return { ...shape, fields, schema };
}

const statedRequired = ({ declarations }: FieldModel | Shape): unknown => mergedOptions(declarations, '').required;

/** The required keys of `schema` that pass `keep`, or that the class lists itself. */
function stillRequired(shape: Shape, schema: JsonSchema, keep: (name: string) => boolean): string[] | undefined {
  const listed = statedRequired(shape);
  return schema.required?.filter((name) => keep(name) || (Array.isArray(listed) && listed.includes(name)));
}

/** A spec that needs nothing may be left out. It then defaults to `{}`, so that the defaults inside it apply. */
function asSpec(field: FieldModel): FieldModel {
  if (!field.required || statedRequired(field) === true) return field;
  const { required, minProperties, allOf, anyOf, oneOf, not, 'x-kubernetes-validations': rules } = field.schema;
  if (required ?? minProperties ?? allOf ?? anyOf ?? oneOf ?? not ?? rules) return field;
  return { ...field, required: false, schema: storedForm({ ...field.schema, default: {} }) };
}

/** A required field would make every write of a part of the status fail, so only `required: true` makes one. */
function asStatus(field: FieldModel): FieldModel {
  const { shape, schema } = field;
  const insists = (name: string): boolean =>
    shape?.fields.some((inner) => inner.name === name && statedRequired(inner) === true) ?? false;
  return {
    ...field,
    required: statedRequired(field) === true,
    schema: shape ? storedForm({ ...schema, required: stillRequired(shape, schema, insists) }) : schema,
  };
}
