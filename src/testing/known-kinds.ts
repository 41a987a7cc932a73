import { defineKind, type Kind } from '../../lib/api/kind.js';
import * as kinds from '../../lib/api/kinds.js';

export const builtInKinds: readonly Kind[] = Object.values(kinds);

const builtInGroups = new Set(builtInKinds.map(({ group }) => group));

export function isBuiltIn(kind: Kind): boolean {
  return builtInGroups.has(kind.group);
}

/** One kind for each version of a CRD, in the CRD's order. */
export function kindsDefinedBy({ spec }: kinds.CustomResourceDefinition): Kind[] {
  const scope = spec.scope === 'Cluster' ? 'Cluster' : 'Namespaced';
  return spec.versions.map(({ name }) =>
    defineKind(`${spec.group}/${name}`, spec.names.kind, spec.names.plural, scope),
  );
}
