import pMap from 'p-map';
import { hasCode, unless } from '../../lib/api/api-error.js';
import { keyOf, wireKind, type AnyObject, type Kind, type ObjectMeta } from '../../lib/api/kind.js';
import { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { applyMergePatch } from '../../lib/api/merge-patch.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { Clock } from '../../lib/clock.js';
import { InputError, messageOf } from '../../lib/input-error.js';
import type { CrdModel } from '../model/resource-types.js';

const WORKERS = 16;
/** API servers go on storing in the former version for a moment after a CRD changes. */
const CRD_SETTLING = 5_000;
/** Past this many, the fault is not in single objects. */
const MOST_FAILURES = 20;

export interface MigrationOptions {
  client: KubeClient;
  clock: Clock;
  onProgress(done: number, total: number): void;
}

export interface Migration {
  /** The storage version. */
  version: string;
  /** The versions that `storedVersions` no longer lists. */
  dropped: string[];
  objects: number;
}

/**
 * Has the API server store every object of a kind anew, and only then takes the other versions out of
 * `storedVersions`. No request carries an object's content, so none can undo someone else's write.
 */
export async function migrate(model: CrdModel, options: MigrationOptions): Promise<Migration> {
  const { client, clock } = options;
  const { version } = model.storage.kind;
  const crd = await storingCrd(model, client);
  const dropped = (crd.status?.storedVersions ?? []).filter((stored) => stored !== version);
  if (dropped.length > 0) await clock.sleep(timeToSettle(crd, clock));

  const kind = wireKind(
    (model.storage.served ? model.storage : (model.versions.find((v) => v.served) ?? model.storage)).kind,
  );
  const pending: ObjectMeta[] = [];
  try {
    // All are listed first, because a list's continuation would expire during a long migration.
    for await (const { items } of client.pages(kind, { metadataOnly: true })) {
      for (const { metadata } of items) {
        const { name, namespace, resourceVersion } = metadata;
        const managedFields = relabelled(metadata, kind.apiVersion);
        if (managedFields) pending.push({ name, namespace, resourceVersion, managedFields });
        else if (dropped.length > 0) pending.push({ name, namespace });
      }
    }
  } catch (error) {
    throw new InputError(`Cannot list ${model.name}: ${messageOf(error)}. Is the operator running to convert them?`);
  }
  await rewriteAll(kind, pending, options);
  if (dropped.length > 0) await trim(crd, version, client);
  return { version, dropped, objects: pending.length };
}

async function storingCrd({ name, storage }: CrdModel, client: KubeClient): Promise<CustomResourceDefinition> {
  const crd = await client.find(CustomResourceDefinition, name);
  if (!crd) throw new InputError(`CRD ${name} is not installed, so there is nothing to migrate.`);
  const stored = crd.spec.versions.find((version) => version.storage)?.name;
  if (stored === storage.kind.version) return crd;
  throw new InputError(
    `CRD ${name} stores ${stored}, but this build stores ${storage.kind.version}. Deploy this build and its CRD first.`,
  );
}

function timeToSettle({ metadata }: CustomResourceDefinition, clock: Clock): number {
  const times = (metadata.managedFields ?? []).map(({ time }) => Date.parse(time ?? '') || 0);
  const age = clock.now().getTime() - Math.max(0, ...times);
  return Math.min(CRD_SETTLING, Math.max(0, CRD_SETTLING - age));
}

async function rewriteAll(kind: Kind<AnyObject>, pending: ObjectMeta[], options: MigrationOptions): Promise<void> {
  const failures: string[] = [];
  let done = 0;
  const work = async (metadata: ObjectMeta): Promise<void> => {
    if (failures.length >= MOST_FAILURES) return;
    try {
      await unless([404], rewrite(kind, metadata, options.client));
      options.onProgress(++done, pending.length);
    } catch (error) {
      failures.push(`\n  ${keyOf(metadata)}: ${messageOf(error)}`);
    }
  };
  await pMap(pending, work, { concurrency: WORKERS });
  if (failures.length === 0) return;
  throw new InputError(
    `${pending.length - done} of ${pending.length} ${kind.plural} are not migrated, so storedVersions is unchanged. ` +
      `Mend these and run the command again:${failures.sort().join('')}`,
  );
}

/** A patch that changes nothing still has the server write an object that it would now encode otherwise. */
async function rewrite(kind: Kind<AnyObject>, key: ObjectMeta, client: KubeClient): Promise<void> {
  for (let { resourceVersion, managedFields } = key; ;) {
    const patch = managedFields ? { metadata: { resourceVersion, managedFields } } : {};
    if (await unless([409], client.patch(kind, key, patch, { fieldManager: 'kindsmith-migrate' }))) return;
    const { metadata } = await client.get(kind, key);
    [resourceVersion, managedFields] = [metadata.resourceVersion, relabelled(metadata, kind.apiVersion)];
  }
}

/**
 * The `managedFields` with every entry in `apiVersion`, or undefined if they are already. The API server refuses every
 * server-side apply to an object that has an entry in a version that was removed.
 */
function relabelled({ managedFields = [] }: ObjectMeta, apiVersion: string): ObjectMeta['managedFields'] {
  if (managedFields.every((entry) => entry.apiVersion === apiVersion)) return undefined;
  const entries = new Map<string, (typeof managedFields)[number]>();
  for (const entry of managedFields) {
    const owner = JSON.stringify([entry.manager, entry.operation, entry.subresource]);
    entries.set(owner, applyMergePatch(entries.get(owner), { ...entry, apiVersion }) as typeof entry);
  }
  return [...entries.values()];
}

async function trim(before: CustomResourceDefinition, version: string, client: KubeClient): Promise<void> {
  const { name, uid, generation } = before.metadata;
  try {
    // With another generation, the storage version may have been another for a while.
    await client.patchStatus(CustomResourceDefinition, name, [
      { op: 'test', path: '/metadata/uid', value: uid },
      { op: 'test', path: '/metadata/generation', value: generation },
      { op: 'replace', path: '/status/storedVersions', value: [version] },
    ]);
  } catch (error) {
    if (!hasCode(error, 422)) throw error;
    throw new InputError(`CRD ${name} changed during the migration, so storedVersions is unchanged. Run it again.`);
  }
}
