import * as yaml from 'js-yaml';

const INTEGER = /^([+-]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|\d+)$/i;
const FLOAT = /^[+-]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[+-]?\d+)?$/i;

/** What is left of a scalar that may be a number. kubectl ignores underscores wherever they stand in one. */
function digitsOf(source: string): string {
  return source.startsWith('_') ? '' : source.replaceAll('_', '');
}

export const integerTag = yaml.defineScalarTag('tag:yaml.org,2002:int', {
  implicit: true,
  implicitFirstChars: '+-0123456789'.split(''),
  resolve(source) {
    if (/^(?:0|[1-9]\d{0,14})$/.test(source)) return Number(source);
    const [, sign, digits] = INTEGER.exec(digitsOf(source)) ?? [];
    // Past the range of a double, kubectl reads the digits as text.
    if (digits === undefined || digits.length > 308) return yaml.NOT_RESOLVED;
    const integer = BigInt(digits.replace(/^0(?=[0-7]+$)/, '0o')) * (sign === '-' ? -1n : 1n);
    return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
  },
  identify: (value) => typeof value === 'bigint' || yaml.intCoreTag.identify(value),
  represent: String,
});

export const floatTag = yaml.defineScalarTag('tag:yaml.org,2002:float', {
  ...yaml.floatCoreTag,
  resolve(source, isExplicit, tagName) {
    return yaml.floatCoreTag.resolve(FLOAT.test(digitsOf(source)) ? digitsOf(source) : source, isExplicit, tagName);
  },
  checkPattern: (source) => FLOAT.test(digitsOf(source)) || yaml.floatCoreTag.checkPattern(source),
});

/**
 * Scalars as kubectl reads them: `yes` and `off` are booleans, `0644` is octal, and `12:30` and dates are text. An
 * integer too wide for a double is a `bigint`.
 */
export const KUBECTL_SCHEMA = yaml.FAILSAFE_SCHEMA.withTags(
  yaml.nullYaml11Tag,
  yaml.boolYaml11Tag,
  integerTag,
  floatTag,
  yaml.mergeTag,
);
