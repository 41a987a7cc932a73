import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import type { KUBERNETES_SCHEMAS } from '../model/kubernetes-schemas.js';
import type { JsonSchema } from '../schema/json-schema.js';

export type Class<T extends object = object> = abstract new () => T;

export interface CustomResourceOptions {
  /** A domain that you own: `apps.example.com`. */
  group: string;
  /** `v1`, `v1beta1`, `v2alpha1`. */
  version: string;
  /** Default: the name of the class. */
  kind?: string;
  /** Default: the English plural of the kind, in lower case. */
  plural?: string;
  /** Default: the kind in lower case. */
  singular?: string;
  /** Default: the kind with `List` appended. */
  listKind?: string;
  shortNames?: string[];
  categories?: string[];
  /** Default: `Namespaced`. */
  scope?: 'Namespaced' | 'Cluster';
  /** Marks the version that is stored. Needed on exactly one version when a kind has several. */
  storage?: boolean;
  /** Default: true. */
  served?: boolean;
  /** `true`, or the warning that clients of this version get. */
  deprecated?: boolean | string;
  /** Someone else's kind: usable everywhere, never published. */
  external?: boolean;
  /** Of the CRD. */
  labels?: Record<string, string>;
  /** Of the CRD. */
  annotations?: Record<string, string>;
  /** Whether `kubectl get` also shows Ready and Age. Default: true. */
  defaultColumns?: boolean;
  /** Subresources that no `@Status` or `@Scale` turns on, as a CRD writes them. */
  subresources?: { status?: Record<string, never> };
  /** The schemas of the three fields that every object has. Replaces the plain ones; one left out is not published. */
  standardFields?: { apiVersion?: JsonSchema; kind?: JsonSchema; metadata?: JsonSchema };
  /** A conversion webhook that this operator does not serve. With `@Converts` methods, leave it out. */
  conversion?: CustomResourceDefinition['spec']['conversion'];
}

/** What a value is: a name, or a function that gives a class. */
export type FieldType =
  | NonNullable<JsonSchema['type']>
  | 'map'
  | 'json'
  | 'int-or-string'
  | 'quantity'
  | 'duration'
  | 'time'
  | keyof typeof KUBERNETES_SCHEMAS
  | (() => Class);

type Count = `max${'Length' | 'Items' | 'Properties'}`;

/** Every keyword of a CRD's schema, and short names for the long ones. */
export interface FieldOptions
  extends Omit<JsonSchema, 'type' | 'items' | 'required' | Count>, Partial<Record<Count, number | bigint>> {
  type?: FieldType;
  /** Makes it a list of these. */
  items?: FieldType | FieldOptions;
  /** Makes it a map from strings to these. */
  values?: FieldType | FieldOptions;
  /** Whether the field must be set. A list is the schema's own keyword: the keys that this object must have. */
  required?: boolean | string[];
  listType?: JsonSchema['x-kubernetes-list-type'];
  /** Implies `listType: 'map'`. */
  listMapKeys?: string[];
  mapType?: JsonSchema['x-kubernetes-map-type'];
  preserveUnknownFields?: boolean;
  /** The value is a whole object, with `apiVersion`, `kind` and `metadata`. */
  embeddedResource?: boolean;
  rules?: JsonSchema['x-kubernetes-validations'];
}

export interface ColumnOptions {
  /** Default: the path of the property. Needed on a class. */
  jsonPath?: string;
  /** Default: from the type of the property, or `string` on a class. */
  type?: 'string' | 'integer' | 'number' | 'boolean' | 'date';
  format?: string;
  description?: string;
  /** Above 0, the column shows only with `-o wide`. */
  priority?: number;
}

export interface ScalePaths {
  specReplicasPath: string;
  statusReplicasPath: string;
  labelSelectorPath?: string;
}
