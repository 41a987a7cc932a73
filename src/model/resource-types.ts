import type { AnyObject, Kind, KubeObject } from '../../lib/api/kind.js';
import type { ColumnOptions, ScalePaths } from '../decorators/resource-options.js';
import type { JsonSchema, Violation } from '../schema/json-schema.js';
import type { Shape } from './field-types.js';
import type { ResourceOptions } from './resource-names.js';

export type ResourceClass<T extends KubeObject = KubeObject> = abstract new () => T;

export type Column = ColumnOptions & Required<Pick<ColumnOptions, 'type' | 'jsonPath'>> & { name: string };

/** One `@CustomResource` class: one version of a kind. */
export interface ResourceModel {
  readonly type: ResourceClass;
  /** Its `decode` gives an instance with `status`, if declared, and the defaults present, and keeps unknown fields. */
  readonly kind: Kind & Required<Pick<Kind, 'decode' | 'encode'>>;
  readonly external: boolean;
  readonly served: boolean;
  /** The version's whole `openAPIV3Schema`. */
  readonly schema: JsonSchema;
  /** Whether it has `@Status`. */
  readonly hasStatus: boolean;
  /** Whether its status extends `ResourceStatus`, and so has `conditions` and `observedGeneration`. */
  readonly standardStatus: boolean;
  /** Whether some class-validator constraint outside `status` has no equal in the schema. */
  readonly hasCodeValidators: boolean;
  /** Checks all but `status`: against the schema, without its CEL rules, and then against the code validators. */
  validate(wire: AnyObject): Violation[] | Promise<Violation[]>;
  /** Runs the code validators inside `status`, for a status about to be written. Absent where there are none. */
  readonly validateStatus: ((wire: AnyObject) => Promise<Violation[]>) | undefined;
  readonly options: ResourceOptions;
  readonly shape: Shape;
  readonly columns: readonly Column[];
  readonly scale: ScalePaths | undefined;
  /** The JSON paths that a field selector may name. */
  readonly selectable: readonly string[];
}

/** The versions of one kind that the operator publishes. */
export interface CrdModel {
  /** `plural.group` */
  readonly name: string;
  readonly versions: readonly ResourceModel[];
  readonly storage: ResourceModel;
}
