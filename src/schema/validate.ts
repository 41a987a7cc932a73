import { isObject, stringifyJson, type JsonObject } from '../../lib/api/json.js';
import type { JsonSchema, Violation } from './json-schema.js';
import { arrayKeywords, generalKeywords, invalid, numberKeywords, objectKeywords, stringKeywords } from './keywords.js';
import type { Fault, Keyword } from './keywords.js';
import { canonicalJson, fieldOf, formatPath, identityOf, unchangedSince, type Path } from './navigate.js';

interface Finding extends Fault {
  path: Path;
  ofListType?: boolean;
}

/** Where a validation is, and what it has found. */
interface Walk {
  path: (string | number)[];
  findings: Finding[];
}

type Validator = (value: unknown, walk: Walk) => void;

const validators = new WeakMap<JsonSchema, Validator>();

/**
 * What the API server would hold against a pruned and defaulted value, CEL rules apart. With `old`, the value is an
 * update, and faults in the parts that it leaves unchanged do not count. A schema must not change once it was used.
 */
export function validate(schema: JsonSchema, value: unknown, old?: unknown): Violation[] {
  let findings = findingsOf(schema, value, []);
  if (old !== undefined && findings.length > 0) {
    const unchanged = unchangedSince(schema, value, old);
    // One duplicate anywhere in the old object turns the server's check for duplicates off.
    const hadDuplicates = findingsOf(schema, old, []).some(({ ofListType }) => ofListType);
    findings = findings.filter(({ ofListType, path, always }) =>
      ofListType ? !hadDuplicates : always || !unchanged(path),
    );
  }
  return findings.map(({ path, child, message, reason }) => {
    const field = formatPath(child === undefined ? path : [...path, child]);
    return { field, message: message(field), reason };
  });
}

function findingsOf(schema: JsonSchema, value: unknown, path: Walk['path']): Finding[] {
  const walk: Walk = { path, findings: [] };
  validatorOf(schema)(value, walk);
  return walk.findings;
}

/** Compiles a node when a value first reaches it, so the unused parts of a large schema cost nothing. */
function validatorOf(schema: JsonSchema): Validator {
  let validator = validators.get(schema);
  if (!validator) validators.set(schema, (validator = compile(schema)));
  return validator;
}

function compile(schema: JsonSchema): Validator {
  const general = generalKeywords(schema);
  const numbers = numberKeywords(schema);
  const strings = stringKeywords(schema);
  const arrays = arrayKeywords(schema);
  const objects = objectKeywords(schema);
  const { items } = schema;
  const unique = (schema['x-kubernetes-list-type'] ?? 'atomic') !== 'atomic';
  const combines = Boolean(schema.allOf ?? schema.anyOf ?? schema.oneOf ?? schema.not);

  return (value, walk) => {
    check(general, value, walk);
    if (value === null) return;
    if (combines) checkCombinations(schema, value, walk);
    if (typeof value === 'string') check(strings, value, walk);
    else if (typeof value === 'number' || typeof value === 'bigint') check(numbers, value, walk);
    else if (Array.isArray(value)) {
      for (let i = 0; items && i < value.length; i++) descend(items, value[i], i, walk);
      check(arrays, value, walk);
      if (unique) checkDuplicates(schema, value, walk);
    } else if (typeof value === 'object') {
      const object = value as JsonObject;
      for (const key of Object.keys(object)) {
        const field = fieldOf(schema, key);
        if (field && object[key] !== undefined) descend(field, object[key], key, walk);
      }
      check(objects, object, walk);
    }
  };
}

function check<T>(keywords: Keyword<T>[], value: T, walk: Walk): void {
  for (const keyword of keywords) {
    const fault = keyword(value);
    if (fault) walk.findings.push({ ...fault, path: [...walk.path] });
  }
}

function descend(schema: JsonSchema, value: unknown, step: string | number, walk: Walk): void {
  walk.path.push(step);
  validatorOf(schema)(value, walk);
  walk.path.pop();
}

function checkDuplicates(list: JsonSchema, items: unknown[], { path, findings }: Walk): void {
  const stray = list['x-kubernetes-list-map-keys'] ? items.findIndex((item) => item !== null && !isObject(item)) : -1;
  if (stray >= 0) {
    const fault = invalid(items[stray], () => 'must be an object for an array of list-type map');
    findings.push({ ...fault, path: [...path, stray], ofListType: true });
    return;
  }
  const counts = new Map<string, number>();
  items.forEach((item, i) => {
    const identity = identityOf(list, item);
    const key = canonicalJson(identity);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    if (counts.get(key) !== 2) return;
    findings.push({
      reason: 'FieldValueDuplicate',
      ofListType: true,
      message: () => `Duplicate value: ${stringifyJson(identity)}`,
      path: [...path, i],
    });
  });
}

function checkCombinations(schema: JsonSchema, value: unknown, { path, findings }: Walk): void {
  const tryEach = (branches: JsonSchema[] = []): Finding[][] =>
    branches.map((branch) => findingsOf(branch, value, path));
  const passed = (results: Finding[][]): number => results.filter((result) => result.length === 0).length;
  const fail = (demand: string, causes: Finding[] = []): void => {
    findings.push({ ...invalid('', (field) => `${JSON.stringify(field)} must ${demand}`), path: [...path] });
    for (const cause of causes) findings.push(cause);
  };

  const [any, one, all] = [tryEach(schema.anyOf), tryEach(schema.oneOf), tryEach(schema.allOf)];
  if (any.length > 0 && passed(any) === 0) fail('validate at least one schema (anyOf)', any[0]);
  if (one.length > 0 && passed(one) !== 1) {
    const demand = 'validate one and only one schema (oneOf). Found';
    if (passed(one) === 0) fail(`${demand} none valid`, one[0]);
    else fail(`${demand} ${passed(one)} valid alternatives`);
  }
  if (passed(all) < all.length)
    fail(`validate all the schemas (allOf)${passed(all) === 0 ? '. None validated' : ''}`, all.flat());
  if (schema.not && passed(tryEach([schema.not])) === 1) fail('not validate the schema (not)');
}
