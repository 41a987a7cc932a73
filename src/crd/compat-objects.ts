import { cloneJson, isObject, own } from '../../lib/api/json.js';
import { defineKind, keyOf, type AnyObject } from '../../lib/api/kind.js';
import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import { applyDefaults } from '../schema/defaults.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { prune } from '../schema/prune.js';
import { evaluateRules } from '../schema/rules.js';
import { validate } from '../schema/validate.js';
import { formatChange, schemaOf, versionOf, type Change, type SchemaPath } from './compat.js';

/** A stored object, and what the changes would do to it. */
export interface Affected {
  version: string;
  /** `namespace/name` */
  key: string;
  effects: string[];
}

/** Reads every object of the versions that change, a page at a time. `onSkipped` hears of rules that were not tried. */
export async function* affectedObjects(
  client: KubeClient,
  { live, desired }: Record<'live' | 'desired', CustomResourceDefinition>,
  changes: Change[],
  onSkipped: (rule: string) => void,
): AsyncGenerator<Affected> {
  const { group, names, scope } = live.spec;
  for (const version of live.spec.versions) {
    // A change to the whole CRD is told of each object once, in the storage version.
    const relevant = changes.filter(
      (change) => change.version === version.name || (!change.version && version.storage),
    );
    const next = versionOf(desired, version.name);
    if (relevant.length === 0 || !version.served || (!next && !live.status?.storedVersions?.includes(version.name)))
      continue;
    const kind = defineKind(
      `${group}/${version.name}`,
      names.kind,
      names.plural,
      scope === 'Cluster' ? scope : undefined,
    );
    for await (const page of client.pages(kind)) {
      for (const object of page.items) {
        const effects = next
          ? effectsOn(object, schemaOf(version), schemaOf(next), relevant, onSkipped)
          : [`may still be stored as ${version.name}`];
        if (effects.length > 0) yield { version: version.name, key: keyOf(object.metadata), effects };
      }
    }
  }
}

function effectsOn(
  object: AnyObject,
  from: JsonSchema,
  to: JsonSchema,
  changes: Change[],
  onSkipped: (rule: string) => void,
): string[] {
  const faultsOf = (schema: JsonSchema, value: unknown): string[] => {
    const { violations, skipped } = evaluateRules(schema, value);
    if (schema === to) skipped.forEach((rule) => onSkipped(rule));
    return [...validate(schema, value), ...violations].map(({ field, message }) =>
      field ? `${field}: ${message}` : message,
    );
  };
  const after = cloneJson(object);
  const lost = prune(to, after);
  applyDefaults(to, after);
  const faults = faultsOf(to, after);
  const known = new Set(faults.length > 0 ? faultsOf(from, object) : []);
  const defaulted = changes.filter(
    ({ effect, path }) => effect === 'default' && count(after, path) > count(object, path),
  );
  return [
    ...changes.filter(({ version }) => !version).map(formatChange),
    ...lost.map((path) => `${path}: has a value that would be dropped`),
    ...faults.filter((fault) => !known.has(fault)),
    ...defaulted.map(({ path }) =>
      formatChange({ effect: 'default', version: '', path, description: 'gets the default' }),
    ),
  ];
}

/** How many values there are at a path. */
function count(value: unknown, [step, ...rest]: SchemaPath): number {
  if (value === undefined || step === undefined) return value === undefined ? 0 : 1;
  if (step !== null) return isObject(value) ? count(own(value, step), rest) : 0;
  const elements = typeof value === 'object' && value !== null ? Object.values(value) : [];
  return elements.reduce<number>((sum, element) => sum + count(element, rest), 0);
}
