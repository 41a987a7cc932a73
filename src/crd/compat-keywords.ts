import { jsonEqual, own, stringifyJson } from '../../lib/api/json.js';
import { formatTest } from '../schema/formats.js';
import type { JsonSchema, ValidationRule } from '../schema/json-schema.js';

/** Keywords that restrict a value together. */
interface Constraint {
  keywords: (keyof JsonSchema)[];
  /** How `to` may refuse a value that `from` accepts. */
  tightening(from: JsonSchema, to: JsonSchema): string | undefined | false;
  /** What accepts the values of both, where neither does. Default: no constraint. */
  either?(a: JsonSchema, b: JsonSchema): JsonSchema;
}

const RULES = 'x-kubernetes-validations';
const LIST_TYPE = 'x-kubernetes-list-type';
const LIST_KEYS = 'x-kubernetes-list-map-keys';

export function describeChange(what: string, from: unknown, to: unknown): string {
  if (to === undefined) return `${what} ${stringifyJson(from)} is removed`;
  if (from === undefined) return `new ${what} ${stringifyJson(to)}`;
  return `${what} changes from ${stringifyJson(from)} to ${stringifyJson(to)}`;
}

function bound(
  keyword: `${'min' | 'max'}${'imum' | 'Length' | 'Items' | 'Properties'}`,
  exclusive?: 'exclusiveMinimum' | 'exclusiveMaximum',
): Constraint {
  const sign = keyword.startsWith('min') ? 1 : -1;
  const strictness = (schema: JsonSchema): number =>
    schema[keyword] === undefined ? (sign > 0 && !exclusive ? 0 : -Infinity) : sign * Number(schema[keyword]);
  return {
    keywords: exclusive ? [keyword, exclusive] : [keyword],
    tightening(from, to) {
      if (strictness(to) > strictness(from)) return describeChange(keyword, from[keyword], to[keyword]);
      const nowExclusive = exclusive && to[keyword] !== undefined && to[exclusive] && !from[exclusive];
      return nowExclusive && strictness(to) === strictness(from) && `${keyword} ${to[keyword]} becomes exclusive`;
    },
  };
}

function combination(keyword: 'allOf' | 'anyOf' | 'oneOf' | 'not'): Constraint {
  // This `anyOf` only spells out what x-kubernetes-int-or-string means.
  const restricts = (value: unknown): boolean =>
    value !== undefined && !jsonEqual(value, [{ type: 'integer' }, { type: 'string' }]);
  return {
    keywords: [keyword],
    tightening: (from, to) =>
      restricts(to[keyword]) &&
      !jsonEqual(from[keyword], to[keyword]) &&
      describeChange(keyword, from[keyword], to[keyword]),
  };
}

const without = <T>(list: T[] = [], others: T[] = [], same: (a: T, b: T) => boolean = jsonEqual): T[] =>
  list.filter((item) => !others.some((other) => same(item, other)));

const sameRule = (a: ValidationRule, b: ValidationRule): boolean =>
  a.rule.trim() === b.rule.trim() && !a.optionalOldSelf === !b.optionalOldSelf;

/** The fields that `to` newly demands of whoever writes the object. The server supplies one that has a default. */
export function newlyRequired(from: JsonSchema, to: JsonSchema): string[] {
  const demanded = (schema: JsonSchema): string[] | undefined =>
    schema.required?.filter((name) => own(schema.properties, name)?.default === undefined);
  return without(demanded(to), demanded(from));
}

const CONSTRAINTS: Constraint[] = [
  bound('minimum', 'exclusiveMinimum'),
  bound('maximum', 'exclusiveMaximum'),
  ...(['minLength', 'maxLength', 'minItems', 'maxItems', 'minProperties', 'maxProperties'] as const).map((k) =>
    bound(k),
  ),
  ...(['allOf', 'anyOf', 'oneOf', 'not'] as const).map(combination),
  {
    keywords: ['multipleOf'],
    tightening: ({ multipleOf: from }, { multipleOf: to }) =>
      to !== undefined && !Number.isInteger((from ?? NaN) / to) && describeChange('multipleOf', from, to),
  },
  {
    keywords: ['pattern'],
    tightening: ({ pattern: from }, { pattern: to }) =>
      !!to && to !== from && !`|${to}|`.includes(`|(?:${from})|`) && describeChange('pattern', from, to),
    either: (a, b) => ({ pattern: `(?:${a.pattern})|(?:${b.pattern})` }),
  },
  {
    keywords: ['format'],
    tightening: ({ format: from }, { format: to = '' }) =>
      to !== from && (['int32', 'float'].includes(to) || !!formatTest(to)) && describeChange('format', from, to),
  },
  {
    keywords: ['enum'],
    tightening({ enum: from }, { enum: to }) {
      if (!from || !to) return to && describeChange('enum', from, to);
      const removed = without(from, to).map(stringifyJson);
      return removed.length > 0 && `enum loses ${removed.join(', ')}`;
    },
    either: (a, b) => ({ enum: [...(a.enum ?? []), ...without(b.enum, a.enum)] }),
  },
  {
    keywords: [LIST_TYPE, LIST_KEYS],
    tightening(from, to) {
      const type = to[LIST_TYPE] ?? 'atomic';
      if (type === 'atomic' || (type === from[LIST_TYPE] && without(from[LIST_KEYS], to[LIST_KEYS]).length === 0))
        return false;
      return `items must now be unique${to[LIST_KEYS] ? ` by ${to[LIST_KEYS].join(', ')}` : ''}`;
    },
  },
  {
    keywords: [RULES],
    tightening(from, to) {
      const added = without(to[RULES], from[RULES], sameRule).map(({ rule }) => JSON.stringify(rule.trim()));
      return added.length > 0 && `new rule ${added.join(', ')}`;
    },
    either(a, b) {
      const shared = without(a[RULES], without(a[RULES], b[RULES], sameRule));
      return shared.length > 0 ? { [RULES]: shared } : {};
    },
  },
];

/** The ways in which one node of `to`, its required fields apart, may refuse a value that `from` accepts. */
export function tightenings(from: JsonSchema, to: JsonSchema): string[] {
  return CONSTRAINTS.flatMap((constraint) => constraint.tightening(from, to) || []);
}

/** One node of `base`, loosened just enough to accept what `other` accepts. */
export function loosen(base: JsonSchema, other: JsonSchema): JsonSchema {
  const loose: Record<string, unknown> = { ...base };
  for (const constraint of CONSTRAINTS) {
    if (!constraint.tightening(other, base)) continue;
    const source = constraint.tightening(base, other) ? constraint.either?.(base, other) : other;
    for (const keyword of constraint.keywords) loose[keyword] = source?.[keyword];
  }
  const required = without(base.required, newlyRequired(other, base));
  return { ...loose, required: required.length > 0 ? required : undefined };
}
