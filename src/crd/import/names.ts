import pluralize from 'pluralize';
import { KUBERNETES_SCHEMAS } from '../../model/kubernetes-schemas.js';
import type { JsonSchema } from '../../schema/json-schema.js';
import { isIdentifier } from './literal.js';

/** Where the generated code gets each name that it imports. */
export const IMPORTS = {
  'class-transformer': ['Expose', 'Type'],
  'class-validator':
    `ArrayMaxSize ArrayMinSize IsArray IsBoolean IsDivisibleBy IsIn IsInt IsNegative IsNumber IsOptional
    IsPositive IsString Matches Max MaxLength Min MinLength ValidateNested`.split(/\s+/),
  kindsmith: 'CustomResource Field PrinterColumn Resource Rule Scale Selectable Spec Status'.split(' '),
};

/** A class of one of these names would hide something that the code, or its compiled form, uses. */
const RESERVED = new Set([
  ...Object.values(IMPORTS).flat(),
  ...'Array BigInt Boolean Date Error Function Map Number Object Operator Promise Record Reflect Set String Symbol'.split(
    ' ',
  ),
]);

const wordsOf = (name: string): string[] => name.match(/[A-Za-z\d]+/g) ?? [];

export function pascalCase(name: string): string {
  const joined = wordsOf(name)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join('');
  return /^[A-Z]/.test(joined) ? joined : `Field${joined}`;
}

export function kebabCase(name: string): string {
  return wordsOf(name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' '))
    .join('-')
    .toLowerCase();
}

/** Hands out names, each once. */
export class Namespace {
  private readonly taken: Set<string>;
  private readonly counts = new Map<string, number>();

  constructor(reserved: Iterable<string> = RESERVED) {
    this.taken = new Set(reserved);
  }

  /** The first of the wishes that is free, or else the last one with a number. */
  claim(...wishes: [...string[], string]): string {
    const last = wishes.at(-1) as string;
    let name = wishes.find((wish) => !this.taken.has(wish));
    while (name === undefined || this.taken.has(name)) {
      this.counts.set(last, (this.counts.get(last) ?? 1) + 1);
      name = `${last}${this.counts.get(last)}`;
    }
    this.taken.add(name);
    return name;
  }
}

/** The property for each JSON key: the key itself, unless it is no identifier or every object has it already. */
export function propertyNames(keys: readonly string[]): Map<string, string> {
  const usable = (key: string): boolean => isIdentifier(key) && !(key in Object.prototype);
  const names = new Namespace([
    ...keys,
    ...Object.getOwnPropertyNames(Object.prototype),
    'apiVersion',
    'kind',
    'metadata',
  ]);
  return new Map(
    keys.map((key) => {
      const camel = pascalCase(key).replace(/^./, (first) => first.toLowerCase());
      return [key, usable(key) ? key : names.claim(camel, `${camel}Field`)];
    }),
  );
}

/** The name for the class of the field `key`, or of its elements. */
export function nameAfterField(key: string, isElement: boolean): string {
  const name = pascalCase(key);
  return isElement ? name.replace(/[A-Z][a-z]+$/, (word) => pluralize.singular(word)) : name;
}

/** controller-gen starts the description of a list's items with the name of their Go type. */
export function nameInDescription({ description = '' }: JsonSchema): string | undefined {
  return /^(?!This|It\b)([A-Z][A-Za-z\d]{2,60}) (?:is|contains|defines|describes|holds|represents|specifies)\b/.exec(
    description,
  )?.[1];
}

let kubernetesNames: Map<string, string | undefined> | undefined;

const fingerprint = ({ properties = {} }: JsonSchema): string => Object.keys(properties).sort().join();

/** Short lists of keys, such as `name` and `namespace`, fit too many types to tell one. */
const TELLING_LENGTH = 16;

/** The name of the one Kubernetes type that has exactly these fields. */
export function nameInKubernetes(schema: JsonSchema): string | undefined {
  if (!kubernetesNames) {
    kubernetesNames = new Map();
    for (const [name, text] of Object.entries(KUBERNETES_SCHEMAS)) {
      const keys = fingerprint(JSON.parse(text) as JsonSchema);
      if (keys.length >= TELLING_LENGTH) kubernetesNames.set(keys, kubernetesNames.has(keys) ? undefined : name);
    }
  }
  return kubernetesNames.get(fingerprint(schema));
}
