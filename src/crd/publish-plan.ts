import { jsonEqual, type JsonObject } from '../../lib/api/json.js';
import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { mergePatchBetween } from '../../lib/api/merge-patch.js';
import { InputError } from '../../lib/input-error.js';
import { breakingChanges, formatChange, placeOf, type Change } from './compat.js';
import { assertConvertible, assertReadable, assertSameShape, convertsByWebhook, listOf } from './publish-fit.js';
import { managerOf, REPLACE_COMMAND, withEffect } from './publish-fit.js';
import { historyAfter, unretired, wasPublished } from './publish-history.js';
import { upgraded, widened } from './publish-merge.js';
import type { Origin } from './publish-refusal.js';

type Crd = CustomResourceDefinition;

export interface Plan {
  /** A merge patch of the live CRD. Absent when nothing is to be written. */
  patch?: JsonObject | undefined;
  warnings: string[];
}

export interface PlanOptions {
  write: boolean;
  origin: Origin;
}

/** What a build that wants `desired` does about `live`. Throws where it must not run against that CRD. */
export function planPublish(live: Crd, desired: Crd, { write, origin }: PlanOptions): Plan {
  const { name } = live.metadata;
  const declaredAt = (change: Change): string => (origin(change) ? ` (${origin(change)})` : '');
  const same = live.spec.scope === desired.spec.scope && sameSchemas(live, desired);
  const changes = same ? [] : breakingChanges(live, desired);
  const needs = same ? [] : breakingChanges(desired, live);
  const missing = withEffect(needs, 'version', 'unserved', 'loss');
  const unknownVersions = withEffect(changes, 'version');
  assertSameShape(name, changes, declaredAt);
  assertReadable(live, desired);

  const manager = managerOf(live);
  const hold = !write
    ? { why: 'publishing is turned off', mend: `Apply this build's CRD first: ${REPLACE_COMMAND}.` }
    : manager
      ? { why: `${manager} manages it`, mend: `Give ${manager} the output of \`kindsmith crds ENTRY\`.` }
      : unknownVersions.length > 0
        ? {
            why: `it has ${listOf(unknownVersions)}, which this build does not know`,
            mend: 'Run a build that has every version, or remove the version as docs/publishing.md describes.',
          }
        : undefined;

  if (hold) {
    const lacks = missing.length > 0 ? listOf(missing, (change) => placeOf(change) + declaredAt(change)) : undefined;
    const gap =
      lacks ?? (convertsByWebhook(desired) && !convertsByWebhook(live) ? 'the conversion webhook' : undefined);
    if (gap) throw new InputError(`CRD ${name} lacks ${gap}, and is not changed because ${hold.why}. ${hold.mend}`);
    if (unknownVersions.length === 0 && convertsByWebhook(live) && !convertsByWebhook(desired))
      assertConvertible(live, live);
    const differences = unknownVersions.length + changes.length + needs.length > 0;
    return {
      patch: write && convertsByWebhook(desired) ? conversionPatch(live, desired, manager !== undefined) : undefined,
      warnings: differences
        ? [`CRD ${name} is left as it is because ${hold.why}. ${differenceOf(live, desired)}${hold.mend}`]
        : [],
    };
  }

  // A build that lacks something of the last one's and brings nothing of its own is taken for an older one.
  const older = missing.length === 0 && unretired(live, withEffect(changes, 'loss')).length > 0;
  const first = !same && !older && !wasPublished(live, desired);
  const next = same || older ? live : { ...live, spec: (first ? upgraded : widened)(live, desired) };
  const conversion = convertsByWebhook(live) && !convertsByWebhook(desired);
  if (conversion) assertConvertible(live, next);

  const spec = {
    ...mergePatchBetween(live.spec, next.spec),
    ...(conversionPatch(live, desired, false)?.spec as object),
  };
  const history = first && !sameSchemas(live, next) ? historyAfter(live, desired, next) : {};
  const metadata = {
    labels: older ? undefined : additions(live.metadata.labels, desired.metadata.labels),
    annotations: older
      ? undefined
      : additions(live.metadata.annotations, { ...desired.metadata.annotations, ...history }),
  };
  const changed = Object.keys(spec).length > 0 || metadata.labels || metadata.annotations;
  const difference = same ? '' : differenceOf(next, desired);
  const verdict = older ? 'is newer than this build, and is left in place' : "is not quite this build's";
  return {
    patch: changed ? { metadata, spec } : undefined,
    warnings: difference
      ? [
          `CRD ${name} ${verdict}. ${difference}To make it exactly this build's, see what \`kindsmith check ENTRY\` says and then run ${REPLACE_COMMAND}.`,
        ]
      : [],
  };
}

function sameSchemas({ spec: a }: Crd, { spec: b }: Crd): boolean {
  return jsonEqual(a.names, b.names) && jsonEqual(a.versions, b.versions);
}

/** Sentences on how the CRD that the cluster ends up with differs from this build's. */
function differenceOf(actual: Crd, desired: Crd): string {
  const [toDesired, toActual] = [breakingChanges(actual, desired), breakingChanges(desired, actual)];
  const parts: [string, string][] = [
    ['It keeps what this build lacks', listOf(withEffect(toDesired, 'loss'))],
    ['It is stricter or defaults otherwise', listOf(withEffect(toActual, 'stricter', 'default'), formatChange)],
    ['It does not enforce', listOf(withEffect(toDesired, 'stricter'), formatChange)],
  ];
  return parts.map(([lead, list]) => (list ? `${lead}: ${list}. ` : '')).join('');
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
function conversionPatch(live: Crd, desired: Crd, trustOnly: boolean): JsonObject | undefined {
  const current = live.spec.conversion ?? { strategy: 'None' };
  let wanted = desired.spec.conversion ?? { strategy: 'None' };
  if (wanted.webhook) {
    const { service, ...config } = wanted.webhook.clientConfig ?? {};
    // Without a certificate authority of our own, someone else injects one.
    const caBundle = config.caBundle ?? current.webhook?.clientConfig?.caBundle;
    const address = trustOnly
      ? current.webhook?.clientConfig
      : { ...config, service: service && { port: 443, ...service } };
    wanted = {
      ...wanted,
      webhook: { ...(trustOnly ? current : wanted).webhook!, clientConfig: { ...address, caBundle } },
    };
  }
  return mergePatchBetween({ spec: { conversion: current } }, { spec: { conversion: wanted } });
}
