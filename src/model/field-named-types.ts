import { own } from '../../lib/api/json.js';
import { mapSubschemas, storedForm } from '../crd/stored-form.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { OWN_PATTERNS } from '../schema/own-patterns.js';
import { KUBERNETES_SCHEMAS } from './kubernetes-schemas.js';

const INT_OR_STRING: JsonSchema = {
  anyOf: [{ type: 'integer' }, { type: 'string' }],
  'x-kubernetes-int-or-string': true,
};

/** The schemas that `@Field({ type })` knows by name, besides those of JSON and of Kubernetes. */
export const NAMED_TYPES = {
  json: { 'x-kubernetes-preserve-unknown-fields': true },
  'int-or-string': INT_OR_STRING,
  quantity: {
    ...INT_OR_STRING,
    pattern: OWN_PATTERNS.quantity,
  },
  duration: { type: 'string', format: 'duration', pattern: OWN_PATTERNS.duration },
  time: { type: 'string', format: 'date-time' },
} satisfies Record<string, JsonSchema>;

const expanded = new Map<string, JsonSchema>(Object.entries(NAMED_TYPES));

/** The schema of `quantity`, of `PodTemplateSpec` and of their like. */
export function namedType(name: string): JsonSchema | undefined {
  const text = expanded.has(name) ? undefined : own(KUBERNETES_SCHEMAS, name);
  if (text) expanded.set(name, expand(JSON.parse(text) as JsonSchema));
  return expanded.get(name);
}

function expand({ $ref, ...schema }: JsonSchema & { $ref?: string }): JsonSchema {
  return storedForm({ ...($ref && namedType($ref)), ...mapSubschemas(schema, expand) });
}
