import { InputError } from '../input-error.js';
import { isObject, own } from './json.js';

export type Labels = Readonly<Record<string, string>>;

export interface Requirement {
  key: string;
  /** `In`, `NotIn`, `Exists` or `DoesNotExist`. */
  operator: string;
  values?: string[];
}

export interface StructuredSelector {
  matchLabels?: Labels;
  matchExpressions?: Requirement[];
}

/** Labels that must all match, Kubernetes' `LabelSelector`, or the text that `kubectl -l` takes. */
export type Selector = string | Labels | StructuredSelector;

export const LABEL_KEY = /^(?:[a-z\d](?:[-a-z\d.]{0,251}[a-z\d])?\/)?[a-zA-Z\d](?:[-\w.]{0,61}[a-zA-Z\d])?$/;
export const LABEL_VALUE = /^(?:[a-zA-Z\d](?:[-\w.]{0,61}[a-zA-Z\d])?)?$/;
const TERM = /^(!?)\s*([^\s!=(),]+)(?:\s*(==|!=|=)\s*(\S*)|\s+(in|notin)\s*\(([^()]*)\))?$/;

/** The requirements of a selector, checked, so that no value can change the meaning of the text made from them. */
export function requirementsOf(selector: Selector | undefined): Requirement[] {
  if (selector === undefined) return [];
  const requirements = typeof selector === 'string' ? parse(selector) : flatten(selector);
  for (const { key, operator, values = [] } of requirements) {
    const bad = LABEL_KEY.test(key) ? values.find((value) => !LABEL_VALUE.test(value)) : key;
    if (bad !== undefined) throw new InputError(`${JSON.stringify(bad)} cannot be used in a label selector.`);
    const valued = operator === 'In' || operator === 'NotIn';
    if (valued ? values.length === 0 : operator !== 'Exists' && operator !== 'DoesNotExist') {
      throw new InputError(`The selector on ${key} needs In or NotIn with values, or Exists or DoesNotExist.`);
    }
  }
  return requirements;
}

function parse(text: string): Requirement[] {
  if (text.trim() === '') return [];
  return text.split(/,(?![^()]*\))/).map((term) => {
    const [, not, key, sign, value = '', set, list] = TERM.exec(term.trim()) ?? [];
    if (key === undefined || (not && (sign ?? set))) {
      throw new InputError(`${JSON.stringify(text)} is not a label selector. Write one like 'tier=web,zone in (a,b)'.`);
    }
    if (!sign && !set) return { key, operator: not ? 'DoesNotExist' : 'Exists' };
    const values = list?.split(',').map((item) => item.trim()) ?? [value];
    return { key, operator: sign === '!=' || set === 'notin' ? 'NotIn' : 'In', values };
  });
}

function flatten(selector: Labels | StructuredSelector): Requirement[] {
  const structured = isObject(selector.matchLabels) || Array.isArray(selector.matchExpressions);
  const { matchLabels = {}, matchExpressions = [] } = (
    structured ? selector : { matchLabels: selector }
  ) as StructuredSelector;
  const equalities = Object.entries(matchLabels).map(([key, value]) => {
    if (typeof value !== 'string')
      throw new InputError(`The selector on ${key} needs a text value, not ${String(value)}.`);
    return { key, operator: 'In', values: [value] };
  });
  return [...equalities, ...matchExpressions];
}

/** The text for a `labelSelector` parameter. */
export function formatSelector(requirements: readonly Requirement[]): string {
  return requirements
    .map(({ key, operator, values = [] }) => {
      if (operator === 'Exists') return key;
      if (operator === 'DoesNotExist') return `!${key}`;
      if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`;
      return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
    })
    .join(',');
}

export function matchesSelector(requirements: readonly Requirement[], labels: Labels | undefined): boolean {
  return requirements.every(({ key, operator, values }) => {
    const value = own(labels, key);
    const hit = value !== undefined && (operator.endsWith('In') ? values?.includes(value) === true : true);
    return hit === (operator === 'In' || operator === 'Exists');
  });
}
