import { inspect } from 'node:util';
import { own, stringifyJson } from '../../lib/api/json.js';
import { InputError } from '../../lib/input-error.js';
import { usesOldSelf } from '../schema/cel-text.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { patternProblem } from '../schema/pattern.js';
import { validate } from '../schema/validate.js';
import { originOf } from './origin.js';
import type { ResourceModel } from './resource-types.js';

/** Stops at what the API server would refuse in the schema, since here the class and the property are known. */
export function checkSchema(resource: ResourceModel): void {
  const patterns = new Set<string>();
  const visit = (schema: JsonSchema, path: string[], correlated: boolean): void => {
    const {
      pattern,
      properties = {},
      additionalProperties: values,
      items,
      allOf = [],
      anyOf = [],
      oneOf = [],
      not,
    } = schema;
    const refuse = (problem: string | undefined): void => {
      if (problem) throw new InputError(`${originOf(resource, path)}: ${problem}`);
    };
    if (pattern && patterns.size < patterns.add(pattern).size) refuse(badPattern(pattern));
    for (const [key, inner] of Object.entries(properties)) visit(inner, [...path, key], correlated);
    if (items) visit(items, path, correlated && schema['x-kubernetes-list-type'] === 'map');
    for (const inner of [values, not, ...allOf, ...anyOf, ...oneOf]) {
      if (typeof inner === 'object') visit(inner, path, correlated);
    }
    refuse(
      badBound(schema) ??
        badRule(schema) ??
        badList(schema) ??
        badDefault(schema) ??
        (correlated ? undefined : badTransition(schema)),
    );
  };
  visit(resource.schema, [], true);
}

function badPattern(pattern: string): string | undefined {
  const problem = patternProblem(pattern);
  return (
    problem &&
    `the API server cannot compile the pattern ${JSON.stringify(pattern)} (${problem}). ` +
      'Write it in RE2, which has no lookaround or back-reference, or use @Matches.'
  );
}

const COUNTS = ['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'] as const;

function badBound(schema: JsonSchema): string | undefined {
  const bad = (keyword: keyof JsonSchema, test: (bound: unknown) => boolean): boolean =>
    !['undefined', 'bigint'].includes(typeof schema[keyword]) && !test(schema[keyword]);
  const count = COUNTS.find((keyword) => bad(keyword, Number.isInteger));
  const keyword = count ?? (['minimum', 'maximum', 'multipleOf'] as const).find((one) => bad(one, Number.isFinite));
  return keyword && `its ${keyword} is ${inspect(schema[keyword])}. Give it a ${count ? 'whole' : 'finite'} number.`;
}

const RULE_KEYS = ['rule', 'message', 'messageExpression', 'reason', 'fieldPath', 'optionalOldSelf'];

function badRule({ 'x-kubernetes-validations': rules = [] }: JsonSchema): string | undefined {
  const unknown = rules.flatMap(Object.keys).find((key) => !RULE_KEYS.includes(key));
  return unknown && `a rule has no option ${JSON.stringify(unknown)}. Check its spelling, or remove it.`;
}

function badDefault(schema: JsonSchema): string | undefined {
  const [violation] = schema.default === undefined ? [] : validate(schema, schema.default);
  return (
    violation &&
    `its default, ${stringifyJson(schema.default)}, is not valid (${`${violation.field} ${violation.message}`.trim()}). ` +
      'Change the default or the constraint.'
  );
}

function badList(schema: JsonSchema): string | undefined {
  const { type, items = {}, 'x-kubernetes-list-type': listType, 'x-kubernetes-list-map-keys': keys } = schema;
  if (listType && type !== 'array') return 'has a listType or listMapKeys, but is no list. Add @IsArray().';
  if (listType === 'set' && items.type === 'object' && items['x-kubernetes-map-type'] !== 'atomic') {
    return "a set of objects needs mapType: 'atomic' on its items. Add that, or use listMapKeys.";
  }
  if (listType !== 'map') return undefined;
  if (!keys) return "listType: 'map' needs the fields that tell the items apart. Add listMapKeys: ['name'].";
  for (const key of keys) {
    const field = own(items.properties, key);
    if (!field || field.type === 'object' || field.type === 'array') {
      return `its items have no scalar field "${key}" to be a key. Correct listMapKeys.`;
    }
    if (field.default === undefined && !items.required?.includes(key)) {
      return `its key "${key}" is optional. Make that field required, or give it a default.`;
    }
  }
  return undefined;
}

function badTransition(schema: JsonSchema): string | undefined {
  if (!schema['x-kubernetes-validations']?.some(({ rule }) => usesOldSelf(rule))) return undefined;
  return (
    'is inside a list whose items have no identity, so @Immutable and oldSelf have no old value to look at. ' +
    'Give the list @Field({ listMapKeys }), or put the rule on the list.'
  );
}
