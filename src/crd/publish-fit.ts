import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { InputError } from '../../lib/input-error.js';
import { formatChange, placeOf, versionChanges, versionOf, type Change } from './compat.js';

/** The deliberate way to make a CRD exactly what the code says. */
export const REPLACE_COMMAND = '`kindsmith crds ENTRY | kubectl apply --server-side --force-conflicts -f -`';

const MANAGER_MARKS = {
  'meta.helm.sh/release-name': 'Helm',
  'kustomize.toolkit.fluxcd.io/name': 'Flux',
  'argocd.argoproj.io/tracking-id': 'Argo CD',
  'argocd.argoproj.io/instance': 'Argo CD',
  'olm.managed': 'OLM',
};

/** The tool that keeps this CRD as its own files say, and so would undo a write or fail on it. */
export function managerOf({ metadata }: CustomResourceDefinition): string | undefined {
  const marks = { ...metadata.labels, ...metadata.annotations };
  const marked = Object.entries(MANAGER_MARKS).find(([mark]) => marks[mark] !== undefined)?.[1];
  if (marked) return marked;
  if (marks['app.kubernetes.io/managed-by'] === 'Helm') return 'Helm';
  // Argo CD marks no CRD as its own.
  return metadata.managedFields?.some(({ manager }) => manager?.startsWith('argocd-')) ? 'Argo CD' : undefined;
}

export function withEffect(changes: Change[], ...effects: Change['effect'][]): Change[] {
  return changes.filter(({ effect }) => effects.includes(effect));
}

/** The first few, for a message of one line. */
export function listOf(changes: Change[], format: (change: Change) => string = placeOf): string {
  const all = [...new Set(changes.map(format))];
  return all.slice(0, 5).join(', ') + (all.length > 5 ? ` and ${all.length - 5} more` : '');
}

export const convertsByWebhook = (crd: CustomResourceDefinition): boolean =>
  crd.spec.conversion?.strategy === 'Webhook';

export function assertSameShape(name: string, changes: Change[], origin: (change: Change) => string): void {
  const reshaped = withEffect(changes, 'shape');
  if (reshaped.length === 0) return;
  const mend = reshaped[0]?.version
    ? 'Keep the type and add a field of another name, or add an API version with a converter.'
    : 'Keep it as it is, or declare a new kind with another plural and copy the objects over.';
  const list = listOf(reshaped, (change) => formatChange(change) + origin(change));
  throw new InputError(`CRD ${name} in the cluster has objects of another shape: ${list}. ${mend}`);
}

/** Stops a build that cannot read or safely write the objects that are stored in a version that it does not know. */
export function assertReadable(live: CustomResourceDefinition, desired: CustomResourceDefinition): void {
  const unknown = live.spec.versions.filter(({ name }) => !versionOf(desired, name));
  const stored = unknown.find(({ name, storage }) => storage || live.status?.storedVersions?.includes(name));
  if (!stored) return;
  const differs = desired.spec.versions.some(({ name }) => {
    const known = versionOf(live, name);
    return known && withEffect(versionChanges(stored, known), 'loss', 'shape').length > 0;
  });
  if (!convertsByWebhook(live) && !differs) return;
  throw new InputError(
    `CRD ${live.metadata.name} stores objects as ${stored.name}, which this build does not know and cannot convert. ` +
      `Run a build that has ${stored.name}. To do without it, give that build another storage version, ` +
      `run \`kindsmith migrate ENTRY\`, and then remove ${stored.name} as docs/publishing.md describes.`,
  );
}

/** Stops a build that has no converter for versions that only the live CRD's webhook keeps from erasing each other. */
export function assertConvertible(live: CustomResourceDefinition, next: CustomResourceDefinition): void {
  const { versions } = next.spec;
  const differences = versions.flatMap((a) =>
    versions.flatMap((b) => withEffect(versionChanges(a, b), 'loss', 'shape')),
  );
  if (differences.length === 0) return;
  throw new InputError(
    `CRD ${live.metadata.name} needs a conversion webhook, since its versions differ (${listOf(differences)}), ` +
      'and this build has no converter. Run a build that has one, or add @Converts methods.',
  );
}
