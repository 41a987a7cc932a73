import { jsonEqual } from '../../lib/api/json.js';
import { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { InputError } from '../../lib/input-error.js';
import { applyDefaults } from '../schema/defaults.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { validate } from '../schema/validate.js';
import { readObjects, sourceName } from './read-objects.js';

const text: JsonSchema = { type: 'string' };
const flag: JsonSchema = { type: 'boolean' };
const oneOf = (words: string): JsonSchema => ({ enum: words.split(' ') });
const list = (items: JsonSchema, minItems?: number): JsonSchema => ({ type: 'array', items, minItems });
const each = (names: string, schema: JsonSchema): Record<string, JsonSchema> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, schema]));

function object(required: Record<string, JsonSchema>, optional: Record<string, JsonSchema> = {}): JsonSchema {
  return { type: 'object', properties: { ...required, ...optional }, required: Object.keys(required) };
}

/** The schema of a schema, which contains itself. */
const NODE: JsonSchema = { type: 'object' };
const keywords: Record<string, JsonSchema> = {
  type: { enum: ['object', 'array', 'string', 'integer', 'number', 'boolean', ''] },
  ...each('format title description pattern', text),
  'x-kubernetes-list-type': oneOf('atomic set map'),
  'x-kubernetes-map-type': oneOf('atomic granular'),
  ...each('minimum maximum multipleOf', { type: 'number' }),
  ...each('minLength maxLength minItems maxItems minProperties maxProperties', { type: 'integer' }),
  ...each('nullable exclusiveMinimum exclusiveMaximum x-kubernetes-preserve-unknown-fields', flag),
  ...each('x-kubernetes-embedded-resource x-kubernetes-int-or-string', flag),
  ...each('required x-kubernetes-list-map-keys', list(text)),
  ...each('default example', {}),
  ...each('items not', NODE),
  ...each('allOf anyOf oneOf', list(NODE)),
  enum: { type: 'array' },
  properties: { type: 'object', additionalProperties: NODE },
  'x-kubernetes-validations': list(
    object({ rule: text }, { ...each('message messageExpression reason fieldPath', text), optionalOldSelf: flag }),
  ),
};
keywords.additionalProperties = { properties: keywords };
NODE.properties = keywords;

const VERSION = object(
  { name: text, served: flag, storage: flag, schema: object({ openAPIV3Schema: NODE }) },
  {
    deprecated: flag,
    deprecationWarning: text,
    subresources: object(
      {},
      {
        status: object({}),
        scale: object(each('specReplicasPath statusReplicasPath', text), { labelSelectorPath: text }),
      },
    ),
    selectableFields: list(object({ jsonPath: text })),
    additionalPrinterColumns: list(
      object(
        { ...each('name jsonPath', { ...text, minLength: 1 }), type: oneOf('string integer number boolean date') },
        { ...each('format description', text), priority: { type: 'integer' } },
      ),
    ),
  },
);

const CRD = object({
  metadata: object({ name: text }),
  spec: object(
    {
      group: text,
      scope: oneOf('Namespaced Cluster'),
      names: object(each('kind plural', text), {
        ...each('shortNames categories', list(text)),
        ...each('singular listKind', text),
      }),
      versions: list(VERSION, 1),
    },
    { conversion: object({}, { strategy: oneOf('None Webhook') }) },
  ),
});

/** The CRDs in a file, each once and with every part of the type that it should have. Other objects are ignored. */
export async function readCrds(path: string): Promise<CustomResourceDefinition[]> {
  const crds = new Map<string, CustomResourceDefinition>();
  for (const found of await readObjects(path)) {
    if (found.kind !== CustomResourceDefinition.kind) continue;
    const refusal = (problem: string): InputError =>
      new InputError(`${sourceName(path)}: CRD ${found.metadata.name ?? 'without a name'} ${problem}`);
    if (found.apiVersion !== CustomResourceDefinition.apiVersion) {
      throw refusal(`is ${found.apiVersion}. Export it as ${CustomResourceDefinition.apiVersion}.`);
    }
    // This drops the keys that have no value, as the API server does.
    applyDefaults(CRD, found);
    const [fault] = validate(CRD, found);
    if (fault)
      throw refusal(`is malformed at ${fault.field}: ${fault.message.replace(`${fault.field} in body `, '')}.`);
    const crd = found as unknown as CustomResourceDefinition;
    const earlier = crds.get(crd.metadata.name);
    if (earlier && !jsonEqual(earlier.spec, crd.spec)) throw refusal('is there twice, and differs. Remove one.');
    crds.set(crd.metadata.name, crd);
  }
  if (crds.size > 0) return [...crds.values()];
  throw new InputError(`${sourceName(path)} has no CustomResourceDefinition. Name a file of CRDs.`);
}
