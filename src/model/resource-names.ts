import pluralize from 'pluralize';
import { InputError } from '../../lib/input-error.js';
import type { CustomResourceOptions } from '../decorators/resource-options.js';

/** `@CustomResource`'s options, with every name filled in. */
export type ResourceOptions = CustomResourceOptions &
  Required<Pick<CustomResourceOptions, 'kind' | 'plural' | 'singular' | 'listKind' | 'scope'>>;

const LABEL = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/;
export const DOMAIN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)+$/;

const OPTIONS =
  `group version kind plural singular listKind shortNames categories scope storage served deprecated external
  labels annotations defaultColumns subresources standardFields conversion`.split(/\s+/);

/** The names that follow from a kind. */
export function defaultNames(kind: string): Pick<ResourceOptions, 'plural' | 'singular' | 'listKind'> {
  return { plural: pluralize(kind.toLowerCase()), singular: kind.toLowerCase(), listKind: `${kind}List` };
}

export function checkedOptions(className: string, given: CustomResourceOptions | undefined): ResourceOptions {
  const refuse = (option: string, value: unknown, fix: string): never => {
    throw new InputError(`${className}: @CustomResource cannot have the ${option} ${JSON.stringify(value)}. ${fix}`);
  };
  const set = Object.entries(given ?? {}).filter(([, value]) => value !== undefined);
  const kind = given?.kind ?? className;
  const options = { kind, ...defaultNames(kind), scope: 'Namespaced', ...Object.fromEntries(set) } as ResourceOptions;
  const { group, version, plural, singular, listKind, scope, shortNames = [], categories = [] } = options;

  for (const [key] of set) if (!OPTIONS.includes(key)) refuse('option', key, 'Check its spelling, or remove it.');
  if (typeof group !== 'string' || !(options.external || DOMAIN.test(group))) {
    refuse('group', group, "Use a domain in lower case, with a dot: 'apps.example.com'.");
  }
  for (const name of [kind, listKind]) {
    if (!LABEL.test(name.toLowerCase())) refuse('kind', name, "Use up to 63 letters and digits: kind: 'HelloApp'.");
  }
  const labels = {
    version: [version],
    plural: [plural],
    singular: [singular],
    'short name': shortNames,
    category: categories,
  };
  for (const [option, names] of Object.entries(labels)) {
    for (const name of names) {
      if (typeof name === 'string' && LABEL.test(name)) continue;
      refuse(option, name, 'Use up to 63 lower-case letters, digits and dashes, starting with a letter.');
    }
  }
  if (`${plural}.${group}`.length > 253) refuse('group', group, 'With the plural, keep it to 253 characters.');
  if (scope !== 'Namespaced' && scope !== 'Cluster') refuse('scope', scope, "Use 'Namespaced' or 'Cluster'.");
  return options;
}
