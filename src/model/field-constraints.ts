import { own } from '../../lib/api/json.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { literalPattern, toRe2 } from './field-pattern.js';
import type { Constraint } from './field-types.js';

/** What a constraint says of the type. `numeric` leaves open whether it is an integer. */
export type Implied = NonNullable<JsonSchema['type']> | 'numeric' | 'date';

interface Meaning {
  implies?: Implied | undefined;
  /** Absent where the schema cannot say it. */
  keywords?: JsonSchema | undefined;
  /** The keywords refuse only some of what the constraint refuses, so it runs as code too. */
  partial?: boolean;
}

const text = (keywords?: JsonSchema): Meaning => ({ implies: 'string', keywords });
const numeric = (keywords?: JsonSchema): Meaning => ({ implies: 'numeric', keywords });
const list = (keywords?: JsonSchema): Meaning => ({ implies: 'array', keywords });
const matching = (pattern: string | undefined): Meaning => text(pattern === undefined ? undefined : { pattern });

function oneOf(values: readonly unknown[]): Meaning {
  const set = values.filter((value) => value !== null && value !== undefined);
  const types = new Set(set.map((value) => typeof value));
  const [type] = types;
  const keywords = { enum: [...new Set(values.filter((value) => value !== undefined))] };
  if (types.size === 1 && (type === 'string' || type === 'boolean')) return { implies: type, keywords };
  if (types.size === 1 && type === 'number') return numeric(keywords);
  return { keywords: types.size === 0 || types.has('object') ? undefined : keywords };
}

function noneOf(values: readonly unknown[]): Meaning {
  const { keywords } = oneOf(values);
  return { keywords: keywords && { not: keywords } };
}

/** By class-validator's name for the constraint; the arguments are those that it stores. */
const MEANINGS: Record<string, (...stored: never[]) => Meaning> = {
  isString: () => text({}),
  isBoolean: () => ({ implies: 'boolean', keywords: {} }),
  isInt: () => ({ implies: 'integer', keywords: {} }),
  isNumber: (options?: { maxDecimalPlaces?: number }) => ({
    implies: 'number',
    keywords: options?.maxDecimalPlaces === undefined ? {} : undefined,
  }),
  isDate: () => ({ implies: 'date', keywords: {} }),
  minDate: () => ({ implies: 'date' }),
  maxDate: () => ({ implies: 'date' }),
  isArray: () => list({}),
  isObject: () => ({ implies: 'object', keywords: {} }),
  isInstance: () => ({ keywords: {} }),
  isDefined: () => ({ keywords: { nullable: false } }),
  isNotEmpty: () => ({ keywords: { nullable: false, minLength: 1 } }),
  isNotEmptyObject: (options?: { nullable?: boolean }) => ({
    implies: 'object',
    keywords: { minProperties: 1 },
    partial: options?.nullable === false,
  }),

  isEnum: (_entity: object, values: unknown[]) => oneOf(values),
  isIn: oneOf,
  equals: (value: unknown) => oneOf([value]),
  isNotIn: noneOf,
  notEquals: (value: unknown) => noneOf([value]),

  // For a whole value, the API server cuts the fraction off a bound.
  min: (minimum: number) => ({ ...numeric({ minimum }), partial: !Number.isInteger(minimum) }),
  max: (maximum: number) => ({ ...numeric({ maximum }), partial: !Number.isInteger(maximum) }),
  isPositive: () => numeric({ minimum: 0, exclusiveMinimum: true }),
  isNegative: () => numeric({ maximum: 0, exclusiveMaximum: true }),
  // class-validator drops the fraction of a divisor.
  isDivisibleBy: (by: number) => numeric(Number.isInteger(by) && by > 0 ? { multipleOf: by } : undefined),

  minLength: (minLength: number) => text({ minLength }),
  maxLength: (maxLength: number) => text({ maxLength }),
  isLength: (minLength: number, maxLength?: number) => text({ minLength, maxLength }),
  matches: (pattern: RegExp | string, flags?: string) =>
    matching(toRe2(typeof pattern === 'string' ? new RegExp(pattern, flags) : pattern)),
  contains: (seed: string) => matching(literalPattern(seed)),
  notContains: (seed: string) => text({ not: { pattern: literalPattern(seed) } }),
  isAlpha: (locale = 'en-US') => matching(locale === 'en-US' ? '^[A-Za-z]+$' : undefined),
  isAlphanumeric: (locale = 'en-US') => matching(locale === 'en-US' ? '^[0-9A-Za-z]+$' : undefined),
  isAscii: () => matching('^[\\x00-\\x7F]+$'),
  isHexadecimal: () => matching('^(0[xXhH])?[0-9A-Fa-f]+$'),
  isOctal: () => matching('^(0[oO])?[0-7]+$'),
  isMilitaryTime: () => matching('^([01][0-9]|2[0-3]):?[0-5][0-9]$'),
  isUuid: () => ({ ...text({ format: 'uuid' }), partial: true }),
  isIp: (version?: number | string) => ({
    ...text(version?.toString() === '4' ? { format: 'ipv4' } : {}),
    partial: true,
  }),

  arrayMinSize: (minItems: number) => list({ minItems }),
  arrayMaxSize: (maxItems: number) => list({ maxItems }),
  arrayNotEmpty: () => list({ minItems: 1 }),
  // Its identifier function, if it has one, cannot be seen from outside.
  arrayUnique: () => ({ ...list({ 'x-kubernetes-list-type': 'set' }), partial: true }),
  arrayContains: () => list(),
  arrayNotContains: () => list(),
};

/** The constraints that take only strings, and that no schema keyword matches exactly. */
const TEXT_CHECKS = new Set(
  `isBase32 isBase58 isBase64 isBIC isBooleanString isBtcAddress isByteLength isCreditCard isCurrency isDataURI
  isDateString isDecimal isEAN isEmail isEthereumAddress IsFirebasePushId isFqdn isFullWidth isHalfWidth isHash
  isHexColor isHSL isIBAN isIdentityCard isIsbn isIsin isISO31661Alpha2 isISO31661Alpha3 isISO31661Numeric
  isISO4217CurrencyCode isISO6391 isIso8601 isISRC isISSN isJson isJwt isLatLong isLocale isLowercase isMacAddress
  isMagnetURI isMimeType isMobilePhone isMongoId isMultibyte isNumberString isPassportNumber isPhoneNumber isPort
  isPostalCode isRFC3339 isRgbColor isSemVer isStrongPassword isSurrogatePair isTaxId isTimeZone isUppercase isUrl
  isVariableWidth`.split(/\s+/),
);

const meanings = new WeakMap<Constraint, Meaning>();

/** What `constraint` means for the schema. One that is unknown, such as a user's own, means nothing to it. */
export function meaningOf(constraint: Constraint): Meaning {
  const { name = '' } = constraint;
  const stored = (constraint.constraints as never[] | undefined) ?? [];
  const meaning = meanings.get(constraint) ?? (TEXT_CHECKS.has(name) ? text() : own(MEANINGS, name)?.(...stored)) ?? {};
  meanings.set(constraint, meaning);
  return meaning;
}

/** Whether it tests the value, unlike `@IsOptional`, `@ValidateIf`, `@ValidateNested`, `@ValidatePromise` and `@Allow`. */
export function isTest({ type }: Constraint): boolean {
  return type === 'customValidation' || type === 'isDefined';
}

export function isCondition({ type }: Constraint): boolean {
  return type === 'conditionalValidation';
}

/** Splits a property's tests into those that the schema gets and those that run as code. Some are both. */
export function divideTests(constraints: readonly Constraint[]): { mapped: Constraint[]; coded: Constraint[] } {
  const tests = constraints.filter(isTest);
  if (hasValidateIf(constraints)) return { mapped: [], coded: tests };
  const mapped = tests.filter((test) => !test.validateIf && meaningOf(test).keywords);
  return { mapped, coded: tests.filter((test) => !mapped.includes(test) || meaningOf(test).partial) };
}

export function hasValidateIf(constraints: readonly Constraint[]): boolean {
  return constraints.some((constraint) => isCondition(constraint) && constraint.name !== 'isOptional');
}

const LOWER_BOUNDS = new Set(['minLength', 'minItems', 'minProperties']);
const UPPER_BOUNDS = new Set(['maxLength', 'maxItems']);

/** Adds `keywords` to `schema` so that both hold. */
export function tighten(schema: JsonSchema, keywords: JsonSchema): void {
  const { minimum, exclusiveMinimum, maximum, exclusiveMaximum, ...rest } = keywords;
  const { minimum: low = -Infinity, maximum: high = Infinity } = schema;
  if (minimum !== undefined && (minimum > low || (minimum === low && exclusiveMinimum))) {
    Object.assign(schema, { minimum, exclusiveMinimum });
  }
  if (maximum !== undefined && (maximum < high || (maximum === high && exclusiveMaximum))) {
    Object.assign(schema, { maximum, exclusiveMaximum });
  }
  const target = schema as Record<string, unknown>;
  for (const [key, value] of Object.entries(rest)) {
    const present = target[key];
    if (value === undefined || value === present) continue;
    if (present === undefined || key === 'nullable') target[key] = value;
    else if (LOWER_BOUNDS.has(key)) target[key] = Math.max(present as number, value as number);
    else if (UPPER_BOUNDS.has(key)) target[key] = Math.min(present as number, value as number);
    else if (key === 'enum') schema.enum = schema.enum?.filter((member) => rest.enum?.includes(member));
    else if (!key.startsWith('x-')) schema.allOf = [...(schema.allOf ?? []), { [key]: value }];
  }
}
