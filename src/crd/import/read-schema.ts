import { InputError } from '../../../lib/input-error.js';
import type { JsonSchema } from '../../schema/json-schema.js';
import { KEYWORDS, mapSubschemas, storedForm } from '../stored-form.js';

/** Those that the API server knows and refuses. Any other unknown keyword it drops. */
const FORBIDDEN = '$ref $schema id definitions dependencies patternProperties additionalItems uniqueItems'.split(' ');

/** The API server keeps these as doubles, however wide they are written. */
const BOUNDS = ['minimum', 'maximum', 'multipleOf'] as const;

/** A schema from a file, as the API server would store it. `dropped` collects the keywords that it would ignore. */
export function readSchema(given: JsonSchema, where: string, dropped: Set<string>, structural = true): JsonSchema {
  for (const [key, value] of Object.entries(given)) {
    if (KEYWORDS.includes(key as keyof JsonSchema) || !value) continue;
    if (FORBIDDEN.includes(key)) throw new InputError(`${where} has ${key}, which no CRD may have. Remove it.`);
    dropped.add(key);
  }
  const schema = storedForm(given);
  for (const key of BOUNDS) if (typeof schema[key] === 'bigint') schema[key] = Number(schema[key]);

  const typed = schema.type ?? schema['x-kubernetes-int-or-string'] ?? schema['x-kubernetes-preserve-unknown-fields'];
  if (structural && !typed) throw new InputError(`${where} has no type, which the API server demands. Add one.`);
  if (structural && schema.type === 'array' && !schema.items) {
    throw new InputError(`${where} is an array without items, which the API server demands. Add them.`);
  }
  return mapSubschemas(schema, (inner, step) => readSchema(inner, where + step, dropped, structural && step !== ''));
}
