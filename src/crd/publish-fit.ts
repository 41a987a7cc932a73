import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { InputError } from '../../lib/input-error.js';
import { formatChange, placeOf, versionChanges, versionOf, type Change } from './compat.js';
import type { Origin } from './publish-refusal.js';

export const APPLY_CRDS = 'Run `kindsmith crds ENTRY | kubectl apply --server-side --force-conflicts -f -`.';

export const REMOVE_VERSION =
  'Run a build that has every version. To remove one, run `kindsmith migrate ENTRY` with a build that has it ' +
  'and stores another, and then `kindsmith replace-crds ENTRY` with the build that lacks it.';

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

/** The first few, for a message of one line. With `origin`, each names its class and property. */
export function listOf(changes: Change[], format: (change: Change) => string = placeOf, origin?: Origin): string {
  const declared = (change: Change): string =>
    change.path.length > 0 && origin?.(change) ? ` (${origin(change)})` : '';
  const all = [...new Set(changes.map((change) => format(change) + declared(change)))];
  return all.slice(0, 5).join(', ') + (all.length > 5 ? ` and ${all.length - 5} more` : '');
}

export const convertsByWebhook = (crd: CustomResourceDefinition): boolean =>
  crd.spec.conversion?.strategy === 'Webhook';

export function assertSameShape(name: string, changes: Change[], origin: Origin): void {
  const reshaped = withEffect(changes, 'shape');
  if (reshaped.length === 0) return;
  const mend = reshaped[0]?.version
    ? 'Keep the type and add a field of another name, or add an API version with a converter.'
    : 'Keep it as it is, or declare a new kind with another plural and copy the objects over.';
  const list = listOf(reshaped, formatChange, origin);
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
      REMOVE_VERSION,
  );
}

/** Stops a build that has no converter for versions that only the live CRD's webhook keeps from erasing each other. */
export function assertConvertible({ metadata, spec: { versions } }: CustomResourceDefinition): void {
  const differences = versions.flatMap((a) =>
    versions.flatMap((b) => withEffect(versionChanges(a, b), 'loss', 'shape')),
  );
  if (differences.length === 0) return;
  throw new InputError(
    `CRD ${metadata.name} needs a conversion webhook, since its versions differ (${listOf(differences)}), ` +
      'and this build has no converter. Run a build that has one, or add @Converts methods.',
  );
}
