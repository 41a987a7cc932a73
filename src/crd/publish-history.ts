import { createHash } from 'node:crypto';
import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { canonicalJson } from '../schema/navigate.js';
import { breakingChanges, formatChange, type Change } from './compat.js';

/** Builds carry no version, so the CRD itself remembers which of them it has met. Both are lists of digests. */
const BUILDS = 'kindsmith.dev/published';
const RETIRED = 'kindsmith.dev/retired';

const BUILDS_REMEMBERED = 32;
/** An object's annotations may not pass 256 KiB. */
const RETIRED_REMEMBERED = 2000;

function digest(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('hex').slice(0, 12);
}

const fingerprint = ({ spec }: CustomResourceDefinition): string => digest([spec.names, spec.versions]);

function recorded(crd: CustomResourceDefinition, annotation: string): string[] {
  return crd.metadata.annotations?.[annotation]?.split(',').filter(Boolean) ?? [];
}

export function wasPublished(live: CustomResourceDefinition, desired: CustomResourceDefinition): boolean {
  return recorded(live, BUILDS).includes(fingerprint(desired));
}

/** Of the losses, those that the build that published `live` would not have had as well. */
export function unretired(live: CustomResourceDefinition, losses: Change[]): Change[] {
  const retired = new Set(recorded(live, RETIRED));
  return losses.filter((loss) => !retired.has(digest(formatChange(loss))));
}

/** The annotations which record that `desired` was published, as `next`, in the place of `live`. */
export function historyAfter(
  live: CustomResourceDefinition,
  desired: CustomResourceDefinition,
  next: CustomResourceDefinition,
): Record<string, string | null> {
  // A first publish records nothing, so that it equals the printed CRD. Its build is recorded when it is replaced.
  const builds = new Set([...recorded(live, BUILDS), fingerprint(live), fingerprint(desired)]);
  const retired = breakingChanges(next, desired)
    .filter(({ effect }) => effect === 'loss')
    .map((loss) => digest(formatChange(loss)));
  return {
    [BUILDS]: [...builds].slice(-BUILDS_REMEMBERED).join(','),
    [RETIRED]: retired.slice(0, RETIRED_REMEMBERED).join(',') || null,
  };
}
