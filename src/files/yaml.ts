import { defineScalarTag, dump, DUMP_SCHEMA, NOT_RESOLVED } from 'js-yaml';
import { cloneJson } from '../../lib/api/json.js';
import { floatTag, integerTag } from './yaml-schema.js';

/** Text that any reader might take for a number or a date gets quotes: kubectl, YAML 1.1 or YAML 1.2. */
const schema = DUMP_SCHEMA.withTags(
  defineScalarTag('tag:yaml.org,2002:int', {
    ...integerTag,
    checkPattern: (text) => integerTag.checkPattern(text) || /^[+-]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$/.test(text),
  }),
  floatTag,
  defineScalarTag('!date', {
    implicit: true,
    resolve: (text) => (/^\d{4}-\d\d?-\d\d?(?:$|[Tt ])/.test(text) ? text : NOT_RESOLVED),
    identify: () => false,
  }),
);

/** The documents as one YAML stream that ends in a newline. Each is written as its JSON would be. */
export function toYaml(...documents: unknown[]): string {
  const options = { schema, noRefs: true, lineWidth: -1, maxDepth: 1000, maxOutputLength: 2 ** 28 };
  return documents.map((document) => dump(cloneJson(document), options)).join('---\n');
}
