import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { mergePatchBetween } from '../../lib/api/merge-patch.js';
import { InputError } from '../../lib/input-error.js';
import { versionOf } from './compat.js';
import { convertsByWebhook, managerOf } from './publish-fit.js';
import { historyAfter } from './publish-history.js';

/** The merge patch that makes `live` exactly `desired`, dropping what boot would keep. Absent if it is that already. */
export function planReplacement(live: CustomResourceDefinition, desired: CustomResourceDefinition): object | undefined {
  const { name, resourceVersion } = live.metadata;
  // Only a running operator knows its webhook's address and certificate.
  const conversion = convertsByWebhook(desired) ? live.spec.conversion : desired.spec.conversion;
  const spec = mergePatchBetween(live.spec, { ...desired.spec, conversion });
  if (!spec) return undefined;

  const manager = managerOf(live);
  if (manager) throw new InputError(`${manager} manages CRD ${name}. Give it the output of \`kindsmith crds ENTRY\`.`);
  if (convertsByWebhook(desired) && !convertsByWebhook(live)) {
    throw new InputError(`CRD ${name} has no conversion webhook yet. Run this build once, so that it sets one up.`);
  }
  const stored = live.status?.storedVersions?.find((version) => !versionOf(desired, version));
  if (stored) {
    throw new InputError(
      `CRD ${name} may still have objects stored as ${stored}. ` +
        `Run \`kindsmith migrate ENTRY\` with a build that has ${stored} and stores another version.`,
    );
  }
  return { metadata: { resourceVersion, annotations: historyAfter(live, desired, desired) }, spec };
}
