import type { JsonObject } from '../../lib/api/json.js';
import { defineKind, KIND, type AnyObject } from '../../lib/api/kind.js';
import { InputError } from '../../lib/input-error.js';
import { ResourceStatus } from '../resource-status.js';
import type { JsonSchema, Violation } from '../schema/json-schema.js';
import { validate } from '../schema/validate.js';
import { declared, ownDeclarations } from './class-records.js';
import type { FieldModel, Shape } from './field-types.js';
import { hasChecks, runChecks } from './resource-checks.js';
import { decodeShape, encodeShape } from './resource-codec.js';
import { columnsOf, scaleOf, selectableOf, sitesOf } from './resource-kubectl.js';
import { checkedOptions, type ResourceOptions } from './resource-names.js';
import { checkSchema } from './resource-refusals.js';
import { halfOf, rootShape } from './resource-schema.js';
import type { ResourceClass, ResourceModel } from './resource-types.js';
import { shapeOf } from './shape.js';

const models = new WeakMap<ResourceClass, ResourceModel>();

/** Reads and checks a `@CustomResource` class, once. */
export function resourceModel(type: ResourceClass): ResourceModel {
  const model = models.get(type) ?? readResource(type);
  models.set(type, model);
  return model;
}

function readResource(type: ResourceClass): ResourceModel {
  const options = optionsOf(type);
  const shape = rootShape(shapeOf(type), options);
  const status = halfOf(shape, 'Status');
  const statusType = status?.shape?.type;
  const standardStatus = statusType === ResourceStatus || statusType?.prototype instanceof ResourceStatus;
  const kind = codecOf(options, shape, status);
  const sites = sitesOf(shape);
  const { defaultColumns = true } = options;

  const checked = shape.fields.filter((field) => field !== status && hasChecks(field));
  const schema = status ? withoutStatus(shape.schema) : shape.schema;
  const check = (fields: FieldModel[], wire: AnyObject): Promise<Violation[]> =>
    runChecks(shape, fields, kind.decode(wire));

  const model: ResourceModel = {
    type,
    kind,
    options,
    shape,
    external: options.external ?? false,
    served: options.served ?? true,
    schema: shape.schema,
    hasStatus: status !== undefined,
    standardStatus,
    hasCodeValidators: checked.length > 0,
    columns: columnsOf(sites, { ready: defaultColumns && standardStatus, age: defaultColumns }),
    scale: scaleOf(sites, type.name),
    selectable: selectableOf(sites),
    validate(wire) {
      const violations = validate(schema, wire);
      return violations.length > 0 || checked.length === 0 ? violations : check(checked, wire);
    },
    validateStatus: status && hasChecks(status) ? (wire) => check([status], wire) : undefined,
  };
  checkSchema(model);
  return model;
}

function optionsOf(type: ResourceClass): ResourceOptions {
  if (typeof type !== 'function') {
    throw new InputError(`${String(type)} is not a resource class. Check for an import cycle, or for "import type".`);
  }
  const [declaration] = declared(ownDeclarations(type), 'CustomResource');
  if (!declaration) throw new InputError(`${type.name}: is not a kind. Add @CustomResource({ group, version }).`);
  if (!(KIND in type)) throw new InputError(`${type.name}: a @CustomResource class needs "extends Resource". Add it.`);
  return checkedOptions(type.name, declaration.options);
}

function codecOf(
  { group, version, kind, plural, scope }: ResourceOptions,
  shape: Shape,
  status: FieldModel | undefined,
) {
  return {
    ...defineKind(group ? `${group}/${version}` : version, kind, plural, scope),
    decode(wire: AnyObject): AnyObject {
      const object = decodeShape(shape, wire);
      if (status) object.status ??= status.shape ? decodeShape(status.shape, {}) : {};
      return object as AnyObject;
    },
    encode: (object: object) => encodeShape(shape, object as JsonObject) as AnyObject,
  };
}

function withoutStatus(schema: JsonSchema): JsonSchema {
  return {
    ...schema,
    properties: { ...schema.properties, status: { nullable: true, 'x-kubernetes-preserve-unknown-fields': true } },
    required: schema.required?.filter((name) => name !== 'status'),
  };
}
