import type { MetadataStorage } from 'class-validator';
import type { Declaration } from '../decorators/declaration.js';
import type { Class } from '../decorators/resource-options.js';
import type { JsonSchema } from '../schema/json-schema.js';

/** One use of a class-validator decorator. */
export type Constraint = Parameters<MetadataStorage['addValidationMetadata']>[0];

/** The type of a field, of a list's items or of a map's values. */
export interface ValueModel {
  readonly schema: JsonSchema;
  /** Set where the value is an instance of a class. */
  readonly shape?: Shape;
  /** Set for a list or a map; the schema's type tells which. */
  readonly element?: ValueModel;
  /** Set where `@Field` gives the type by a name such as `quantity` or `PodTemplateSpec`. */
  readonly typeName?: string;
  /** Whether the value is a `Date` in code. */
  readonly date?: boolean;
}

export interface FieldModel extends ValueModel {
  readonly property: string;
  /** Its key in JSON, which `@Expose({ name })` can set apart from the property. */
  readonly name: string;
  /** `Class.property` */
  readonly origin: string;
  readonly required: boolean;
  /** Whether it has `@Transform`. */
  readonly transformed: boolean;
  /** The constraints that the schema cannot say, with the conditions under which they apply. */
  readonly checks: readonly Constraint[];
  readonly declarations: readonly Declaration[];
}

/** A class whose instances are JSON objects: a resource, or a class nested in one. */
export interface Shape {
  readonly type: Class;
  readonly schema: JsonSchema;
  readonly fields: readonly FieldModel[];
  /** The properties that `@Exclude` keeps out of the JSON. */
  readonly excluded: readonly string[];
  /** Those on the class itself. */
  readonly declarations: readonly Declaration[];
}
