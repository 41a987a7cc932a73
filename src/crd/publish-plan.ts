import { jsonEqual, type JsonObject } from '../../lib/api/json.js';
import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { mergePatchBetween } from '../../lib/api/merge-patch.js';
import { InputError } from '../../lib/input-error.js';
import { breakingChanges, formatChange, placeOf, type Change } from './compat.js';
import { APPLY_CRDS, assertConvertible, assertReadable, assertSameShape, convertsByWebhook } from './publish-fit.js';
import { listOf, managerOf, REMOVE_VERSION, withEffect } from './publish-fit.js';
import { historyAfter, unretired, wasPublished } from './publish-history.js';
import { upgraded, widened } from './publish-merge.js';
import type { Origin } from './publish-refusal.js';

type Crd = CustomResourceDefinition;

export interface Plan {
  /** A merge patch of the live CRD. Absent when nothing is to be written. */
  patch?: JsonObject | undefined;
  warning?: string | undefined;
}

interface Comparison {
  live: Crd;
  desired: Crd;
  /** What `desired` would break. */
  changes: Change[];
  /** What `desired` needs and `live` lacks. */
  missing: Change[];
}

/** Why the schemas of a CRD are not to be written, and what the user can do instead. */
interface Hold {
  why: string;
  mend: string;
}

/** What a build that wants `desired` does about `live`. Throws where it must not run against that CRD. */
export function planPublish(live: Crd, desired: Crd, write: boolean, origin: Origin): Plan {
  const same = sameSchemas(live, desired);
  const changes = same ? [] : breakingChanges(live, desired);
  const missing = same ? [] : withEffect(breakingChanges(desired, live), 'version', 'unserved', 'loss');
  const comparison = { live, desired, changes, missing };
  assertSameShape(live.metadata.name, changes, origin);
  assertReadable(live, desired);

  const hold = holdOn(comparison, write);
  if (!hold) return planWrite(comparison);
  assertFit(comparison, hold, origin);
  const difference = same ? '' : differenceOf(live, desired);
  const spec = write && convertsByWebhook(desired) ? conversionChange(live, desired) : undefined;
  return {
    patch: spec && { spec },
    warning: difference && `CRD ${live.metadata.name} is left as it is because ${hold.why}. ${difference}${hold.mend}`,
  };
}

function holdOn({ live, changes }: Comparison, write: boolean): Hold | undefined {
  const manager = managerOf(live);
  if (manager) return { why: `${manager} manages it`, mend: `Give ${manager} the output of \`kindsmith crds ENTRY\`.` };
  const unknown = listOf(withEffect(changes, 'version'));
  if (unknown) return { why: `this build does not know ${unknown}`, mend: REMOVE_VERSION };
  return write ? undefined : { why: 'publishing is turned off', mend: APPLY_CRDS };
}

/** The server would silently drop each field that the CRD lacks, so the build cannot run without them. */
function assertFit({ live, desired, changes, missing }: Comparison, { why, mend }: Hold, origin: Origin): void {
  const [has, wants] = [convertsByWebhook(live), convertsByWebhook(desired)];
  const lacks = listOf(missing, placeOf, origin) || (wants && !has && 'the conversion webhook');
  if (lacks)
    throw new InputError(`CRD ${live.metadata.name} lacks ${lacks}, and is not changed because ${why}. ${mend}`);
  if (has && !wants && withEffect(changes, 'version').length === 0) assertConvertible(live);
}

function planWrite({ live, desired, changes, missing }: Comparison): Plan {
  const same = sameSchemas(live, desired);
  // A build that lacks something of the last one's and brings nothing of its own is taken for an older one.
  const older = missing.length === 0 && unretired(live, withEffect(changes, 'loss')).length > 0;
  // Each build may tighten the schema once. After that it only widens it, so two builds never take turns.
  const first = !same && !older && !wasPublished(live, desired);
  const next = same || older ? live : { ...live, spec: (first ? upgraded : widened)(live, desired) };
  if (convertsByWebhook(live) && !convertsByWebhook(desired)) assertConvertible(next);

  const spec = { ...mergePatchBetween(live.spec, next.spec), ...conversionChange(live, desired) };
  const history = first && !sameSchemas(live, next) ? historyAfter(live, desired, next) : {};
  const own = older ? undefined : desired.metadata;
  const labels = additions(live.metadata.labels, own?.labels);
  const annotations = additions(live.metadata.annotations, { ...own?.annotations, ...history });

  const difference = same ? '' : differenceOf(next, desired);
  const verdict = older ? 'looks newer than this build, and is left in place' : "differs from this build's";
  const mend = "To make it exactly this build's, run `kindsmith replace-crds ENTRY`.";
  return {
    patch:
      Object.keys(spec).length > 0 || labels || annotations ? { metadata: { labels, annotations }, spec } : undefined,
    warning: difference && `CRD ${live.metadata.name} ${verdict}. ${difference}${mend}`,
  };
}

function sameSchemas({ spec: a }: Crd, { spec: b }: Crd): boolean {
  return a.scope === b.scope && jsonEqual(a.names, b.names) && jsonEqual(a.versions, b.versions);
}

/** Sentences on how the CRD that the cluster ends up with differs from this build's. */
function differenceOf(actual: Crd, desired: Crd): string {
  const [toDesired, toActual] = [breakingChanges(actual, desired), breakingChanges(desired, actual)];
  const parts = {
    'It keeps what this build lacks': listOf(withEffect(toDesired, 'loss', 'version')),
    'It is stricter, or has other defaults': listOf(withEffect(toActual, 'stricter', 'default'), formatChange),
    'It does not enforce': listOf(withEffect(toDesired, 'stricter'), formatChange),
  };
  return Object.entries(parts)
    .map(([lead, list]) => list && `${lead}: ${list}. `)
    .join('');
}

/** The entries that `current` does not have yet, where `null` asks for a key's removal. */
function additions(
  current: Record<string, string> = {},
  wanted: Record<string, string | null> = {},
): object | undefined {
  const entries = Object.entries(wanted).filter(([key, value]) => (current[key] ?? null) !== value);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The conversion settings say how to reach the replicas that run now, so every build that may write sets them. */
function conversionChange(live: Crd, desired: Crd): JsonObject | undefined {
  const [current, conversion] = [live, desired].map(({ spec }) => spec.conversion ?? { strategy: 'None' });
  if (!conversion?.webhook) return mergePatchBetween({ conversion: current }, { conversion });
  // Without a certificate authority of our own, someone else injects one.
  const caBundle = conversion.webhook.clientConfig?.caBundle ?? current?.webhook?.clientConfig?.caBundle;
  // Of a CRD that a tool manages, only the certificate authority is ours.
  const wanted = managerOf(live) ? current : conversion;
  const { service, url } = wanted?.webhook?.clientConfig ?? {};
  const clientConfig = { url, service: service && { port: 443, ...service }, caBundle };
  return mergePatchBetween(
    { conversion: current },
    { conversion: { ...wanted, webhook: { ...wanted?.webhook, clientConfig } } },
  );
}
