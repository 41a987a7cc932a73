import { isIPv6 } from 'node:net';

type Test = (text: string) => boolean;

const matching =
  (pattern: RegExp): Test =>
  (text) =>
    pattern.test(text);

function uuid(version = '[\\da-f]', variant = '[\\da-f]'): Test {
  const hex = (count: number): string => `[\\da-f]{${count}}`;
  return matching(new RegExp(`^${hex(8)}-?${hex(4)}-?${version}${hex(3)}-?${variant}${hex(3)}-?${hex(12)}$`, 'i'));
}

function isDate(text: string): boolean {
  // Date rolls the 30th of February over into March.
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).getUTCDate() === Number(text.slice(8));
}

function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t');
  return isDate(date) && /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:.\d+)?(?:z|[+-]\d\d:\d\d)$/.test(time);
}

/** Besides Go's durations, the server takes any text that holds a number and a unit, such as `3 weeks`. */
function isDuration(text: string): boolean {
  return (
    /^[+-]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[nuµμm]?s|m|h))+)$/.test(text) ||
    /\d\s*(?:(?:[nuµm]?s|m|hr?|d|wk?)(?![a-zµ])|nano|micro|milli|sec|min|hour|day|week)/i.test(text)
  );
}

/** Leading zeros are allowed, unlike in `node:net`. */
function isIPv4(text: string): boolean {
  return /^\d+(?:\.\d+){3}$/.test(text) && text.split('.').every((part) => Number(part) < 256);
}

const isPlainIPv6: Test = (text) => isIPv6(text) && !text.includes('%');

function isCidr(text: string): boolean {
  const [, address = '', bits] = /^([^/]+)\/(\d+)$/.exec(text) ?? [];
  return Number(bits) <= (isIPv4(address) ? 32 : isPlainIPv6(address) ? 128 : -1);
}

function isMac(text: string): boolean {
  const grouped = /^[\da-f]{2}([:-])[\da-f]{2}(?:\1[\da-f]{2})+$|^[\da-f]{4}(?:\.[\da-f]{4})+$/i.test(text);
  return grouped && [12, 16, 40].includes(text.replace(/[:.-]/g, '').length);
}

function isHostname(text: string): boolean {
  const labels = text.split('.');
  if (Buffer.byteLength(text) > 255 || labels.some((label) => Buffer.byteLength(label) > 63)) return false;
  const last = labels.pop() ?? '';
  if (labels.length === 0) return /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u.test(last);
  return /^\p{L}{2,}$/u.test(last) && labels.every((label) => /^(?!-)[-\d\p{S}\p{L}]+(?<!-)$/u.test(label));
}

/** An absolute URI or an absolute path, as Go's `url.ParseRequestURI` reads it. */
function isUri(text: string): boolean {
  if (/[^ -~\u0080-\uffff]/.test(text)) return false;
  const [, scheme, rest = ''] = /^([a-z][a-z\d+.-]*:)?([^?]*)/i.exec(text) ?? [];
  if (!rest.startsWith('/')) return scheme !== undefined || text === '*';
  if (/%(?![\da-f]{2})/i.test(rest)) return false;
  const authority = scheme && /^\/\/([^/]*)/.exec(rest)?.[1];
  if (!authority) return true;
  const at = authority.lastIndexOf('@');
  const host = authority.slice(at + 1);
  return (
    /^[\w.:~!$&'()*+,;=%@-]*$/.test(authority.slice(0, at + 1)) &&
    !/[ #\\^`{|}]/.test(host) &&
    /^(?:\[.*\]|(?!\[)[^:]*)(?::\d*)?$/.test(host)
  );
}

/** `name@example.com` or `A Name <name@example.com>`. */
function isEmail(text: string): boolean {
  const address = /^[^<>@,;:]*<([^<>]*)>$/.exec(text.trim())?.[1] ?? text.trim().replace(/ \([^()]*\)$/, '');
  const at = address.lastIndexOf('@');
  const isAtoms: Test = (part) => part.split('.').every((atom) => /^[^\s\p{Cc}()<>[\]:;@\\,"]+$/u.test(atom));
  const [local, domain] = [address.slice(0, Math.max(at, 0)), address.slice(at + 1)];
  return (isAtoms(local) || /^"(?:[^"\\]|\\.)+"$/.test(local)) && (isAtoms(domain) || /^\[[\d.:a-f]+\]$/i.test(domain));
}

function weightedSum(digits: string, weigh: (digit: number, place: number) => number): number {
  return digits.split('').reduce((sum, digit, place) => sum + weigh(digit === 'X' ? 10 : Number(digit), place), 0);
}

function isIsbn10(text: string): boolean {
  const digits = text.replace(/[\s-]/g, '');
  return /^\d{9}[\dX]$/.test(digits) && weightedSum(digits, (digit, place) => digit * (place + 1)) % 11 === 0;
}

function isIsbn13(text: string): boolean {
  const digits = text.replace(/[\s-]/g, '');
  return /^\d{13}$/.test(digits) && weightedSum(digits, (digit, place) => digit * (place % 2 ? 3 : 1)) % 10 === 0;
}

function isCreditCard(text: string): boolean {
  const digits = text.replace(/\D/g, '');
  const issued =
    /^(?:4\d{12}(?:\d{3})?|5[1-5]\d{14}|6(?:011|5\d\d)\d{12}|3[47]\d{13}|3(?:0[0-5]|[68]\d)\d{11}|(?:2131|1800|35\d{3})\d{11})$/;
  const luhn = (digit: number, place: number): number =>
    (digits.length - place) % 2 ? digit : digit * 2 - (digit > 4 ? 9 : 0);
  return issued.test(digits) && weightedSum(digits, luhn) % 10 === 0;
}

function isRgbColor(text: string): boolean {
  const parts = /^rgb\((.*)\)$/s.exec(text)?.[1]?.split(',') ?? [];
  return parts.length === 3 && parts.every((part) => /^\s*(?:0|[1-9]\d*)\s*$/.test(part) && Number(part) < 256);
}

const FORMATS = new Map<string, Test>(
  Object.entries({
    bsonobjectid: matching(/^[\da-f]{24}$/i),
    byte: (text: string) => text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text),
    cidr: isCidr,
    creditcard: isCreditCard,
    date: isDate,
    datetime: isDateTime,
    duration: isDuration,
    email: isEmail,
    hexcolor: matching(/^#?(?:[\da-f]{3}){1,2}$/i),
    hostname: isHostname,
    ipv4: (text: string) => isIPv4(text) || (isPlainIPv6(text) && text.includes('.')),
    ipv6: isPlainIPv6,
    isbn: (text: string) => isIsbn10(text) || isIsbn13(text),
    isbn10: isIsbn10,
    isbn13: isIsbn13,
    mac: isMac,
    rgbcolor: isRgbColor,
    ssn: matching(/^\d{3}[- ]\d\d[- ]\d{4}$/),
    uri: isUri,
    uuid: uuid(),
    uuid3: uuid('3'),
    uuid4: uuid('4', '[89ab]'),
    uuid5: uuid('5', '[89ab]'),
  }),
);

/** The API server's test for a string format, or `undefined` for a format that it ignores. */
export function formatTest(format: string): Test | undefined {
  return FORMATS.get(format.replaceAll('-', ''));
}
