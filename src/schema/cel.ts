import { Optional } from '@marcbachmann/cel-js';
import { isObject } from '../../lib/api/json.js';
import { celEnvironment } from './cel-library.js';
import { escapedName, tokensOf, usesOldSelf } from './cel-text.js';
import type { JsonSchema } from './json-schema.js';
import { canonicalJson, fieldOf, identityOf } from './navigate.js';

export interface Program {
  usesOldSelf: boolean;
  /** Throws, also where the expression could not be compiled. */
  run: (variables: { self: unknown; oldSelf: unknown }) => unknown;
}

const programs = new Map<string, Program>();

/** Compiles an expression in the dialect of Kubernetes. With `optional`, it sees `oldSelf` as an optional value. */
export function compileCel(source: string, optional = false): Program {
  const key = `${optional} ${source}`;
  let program = programs.get(key);
  if (!program) {
    const renamed = tokensOf(source).map((token) => (optional && token === 'oldSelf' ? 'optionalOldSelf' : token));
    let parsed: ((variables: object) => unknown) | undefined;
    program = {
      usesOldSelf: usesOldSelf(source),
      run: (variables) =>
        (parsed ??= celEnvironment().parse(translate(renamed)))({
          ...variables,
          optionalOldSelf: Optional.of(variables.oldSelf),
        }),
    };
    programs.set(key, program);
  }
  return program;
}

/** Works around the places where the library differs from the API server. */
function translate(tokens: string[]): string {
  const opened: string[] = [];
  let text = '';
  for (const token of tokens) {
    const call = /^(\.?\w*)\s*\($/.exec(token)?.[1];
    if (call !== undefined) opened.push(call);
    // The library's `has` cannot look through an index or a call, and its `matches` is not RE2.
    if (call === 'has') text += '(';
    else if (call === '.matches') text += '.matchesRe2(';
    else if (token === ')' && opened.pop() === 'has') text = text.replace(/\.(\w+)\s*$/, '.?$1.hasValue())');
    // A property that is named like a reserved word may be written with or without the underscores.
    else text += token.replace(/^\.__(?!(?:underscores|dot|dash|slash)__)([a-z]+)__$/, '.$1');
  }
  return text;
}

/**
 * A value with the CEL types that its schema gives it. `unordered` sorts the lists whose order does not count, so that
 * they compare equal.
 */
export function toCel(schema: JsonSchema | undefined, value: unknown, unordered: boolean): unknown {
  if (typeof value === 'number' || typeof value === 'bigint') {
    return schema?.type === 'number' || !Number.isInteger(Number(value)) ? Number(value) : BigInt(value);
  }
  if (typeof value === 'string') {
    if (schema?.format === 'date' || schema?.format === 'date-time') return new Date(value.toUpperCase());
    if (schema?.format === 'byte') return new Uint8Array(Buffer.from(value, 'base64'));
    return schema?.format === 'duration' ? compileCel('duration(self)').run({ self: value, oldSelf: null }) : value;
  }
  if (Array.isArray(value)) {
    const sorts = unordered && schema && (schema['x-kubernetes-list-type'] ?? 'atomic') !== 'atomic';
    return (sorts ? sorted(schema, value) : value).map((item) => toCel(schema?.items, item, unordered));
  }
  if (!isObject(value)) return value;
  const map = new Map<string, unknown>();
  const declared = schema?.properties !== undefined;
  for (const [key, field] of Object.entries(value)) {
    if (field === undefined || (declared && field === null)) continue;
    const name = declared ? escapedName(key) : key;
    map.set(name, toCel(fieldOf(schema, key), field, unordered));
  }
  return map;
}

function sorted(list: JsonSchema, items: unknown[]): unknown[] {
  return items
    .map((item) => ({ item, key: canonicalJson(identityOf(list, item)) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ item }) => item);
}
