import { isObject, own } from '../../lib/api/json.js';
import { REFUSED } from './cel-library.js';
import { compileCel, toCel } from './cel.js';
import type { JsonSchema, ValidationRule, Violation } from './json-schema.js';
import { fieldOf, formatPath, formerItem, unchangedSince, valuesOf, type Path } from './navigate.js';

/** One value that a schema has rules for. */
interface Subject {
  schema: JsonSchema;
  value: unknown;
  old: unknown;
  path: Path;
  /** The path as the server writes it for rules, with a map's key in brackets. */
  field: string;
}

/** Errors that are the value's fault, and so refuse it on the server too. Any other is a limit of the library. */
const VALUE_ERRORS = new Set([
  REFUSED,
  'no_such_key',
  'index_out_of_bounds',
  'index_out_of_range',
  'division_by_zero',
  'modulo_by_zero',
  'numeric_overflow',
  'int_conversion_error',
  'invalid_duration',
  'invalid_timestamp',
  'optional_value_missing',
]);

/**
 * Evaluates the CEL rules of a schema on a value that `validate` accepts. With `old`, the value is an update:
 * transition rules apply, and other rules do not count where nothing changed. `skipped` has the text of each rule that
 * cannot be evaluated here, which is left to the API server.
 */
export function evaluateRules(
  schema: JsonSchema,
  value: unknown,
  old?: unknown,
): { violations: Violation[]; skipped: string[] } {
  const violations: Violation[] = [];
  const skipped = new Set<string>();
  const unchanged = unchangedSince(schema, value, old);
  for (const subject of subjectsOf({ schema, value, old, path: [], field: '' })) {
    for (const rule of subject.schema['x-kubernetes-validations'] ?? []) {
      const outcome = evaluate(rule, subject, unchanged);
      if (outcome === 'skipped') skipped.add(rule.rule);
      else if (outcome) violations.push(outcome);
    }
  }
  return { violations, skipped: [...skipped] };
}

const ruled = new WeakMap<JsonSchema, boolean>();

function hasRules(schema: JsonSchema | undefined): schema is JsonSchema {
  if (!schema) return false;
  if (!ruled.has(schema)) {
    const children = [schema.items, valuesOf(schema), ...Object.values(schema.properties ?? {})];
    ruled.set(schema, schema['x-kubernetes-validations'] !== undefined || children.some(hasRules));
  }
  return ruled.get(schema) === true;
}

function* subjectsOf(subject: Subject): Generator<Subject> {
  const { schema, value, old, path, field } = subject;
  if (value === null || value === undefined) return;
  yield subject;
  if (Array.isArray(value) && hasRules(schema.items)) {
    for (const [i, item] of value.entries()) {
      const former = formerItem(schema, item, old);
      yield* subjectsOf({
        schema: schema.items,
        value: item,
        old: former,
        path: [...path, i],
        field: `${field}[${i}]`,
      });
    }
  } else if (isObject(value)) {
    for (const [key, child] of Object.entries(value)) {
      const node = fieldOf(schema, key);
      if (!hasRules(node)) continue;
      const former = isObject(old) ? own(old, key) : undefined;
      yield* subjectsOf({
        schema: node,
        value: child,
        old: former,
        path: [...path, key],
        field: stepInto(schema, field, key),
      });
    }
  }
}

function stepInto(schema: JsonSchema | undefined, field: string, key: string): string {
  return valuesOf(schema) ? `${field}[${key}]` : formatPath(field ? [field, key] : [key]);
}

function evaluate(
  rule: ValidationRule,
  subject: Subject,
  unchanged: (path: Path) => boolean,
): Violation | 'skipped' | undefined {
  const { schema, value, old = null, field, path } = subject;
  const { usesOldSelf, run } = compileCel(rule.rule, rule.optionalOldSelf);
  if (usesOldSelf && old === null && !rule.optionalOldSelf) return undefined;
  let variables;
  try {
    const oldSelf = old === null ? undefined : toCel(schema, old, usesOldSelf);
    variables = { self: toCel(schema, value, usesOldSelf), oldSelf };
    if (run(variables) === true) return undefined;
  } catch (error) {
    const { code = '', summary = '' } = error as { code?: string; summary?: string };
    if (!variables || !VALUE_ERRORS.has(code)) return 'skipped';
    const cause = summary.replace(/^./, (letter) => letter.toLowerCase());
    const message = `Invalid value: "${schema.type ?? ''}": ${cause} evaluating rule: ${(rule.message ?? rule.rule).trim()}`;
    return { field, message, reason: 'FieldValueInvalid' };
  }
  if (!usesOldSelf && unchanged(path)) return undefined;
  return violationOf(rule, subject, computedMessage(rule, variables) ?? rule.message ?? `failed rule: ${rule.rule}`);
}

/** The server also falls back on `message` where `messageExpression` fails or gives no single line. */
function computedMessage(
  { messageExpression }: ValidationRule,
  variables: { self: unknown; oldSelf: unknown },
): string | undefined {
  try {
    const message = messageExpression && compileCel(messageExpression).run(variables);
    return typeof message === 'string' && /^.+$/.test(message.trim()) ? message : undefined;
  } catch {
    return undefined;
  }
}

function violationOf(
  { reason = 'FieldValueInvalid', fieldPath = '' }: ValidationRule,
  subject: Subject,
  detail: string,
): Violation {
  let { field } = subject;
  let node: JsonSchema | undefined = subject.schema;
  for (const [, plain, quoted = ''] of fieldPath.matchAll(/\.([^.[]+)|\['((?:\\.|[^'\\])*)'\]/g)) {
    const key = plain ?? quoted.replace(/\\(.)/g, '$1');
    [field, node] = [stepInto(node, field, key), fieldOf(node, key)];
  }
  const shown = JSON.stringify(subject.schema.type ?? '');
  const parts = {
    FieldValueInvalid: ['Invalid value', shown, detail.trim()],
    FieldValueForbidden: ['Forbidden', detail.trim()],
    FieldValueRequired: ['Required value', detail.trim()],
    FieldValueDuplicate: ['Duplicate value', shown],
  };
  return { field, message: parts[reason].join(': '), reason };
}
