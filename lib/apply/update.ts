import { ApiError } from '../api/api-error.js';
import type { AnyObject, Kind } from '../api/kind.js';
import { applyMergePatch } from '../api/merge-patch.js';
import type { KubeClient } from '../client/kube-client.js';

export interface UpdateOptions {
  fieldManager: string;
  /** Whether `desired` may lack a field that was written before. */
  reshaped: boolean;
}

/**
 * Makes `live` as desired, by server-side apply, and only if it is still the version that we saw. The `uid` alone would
 * not do: the apply could restore an owner reference that an orphaning delete has just removed.
 */
export async function applyOver(
  client: KubeClient,
  kind: Kind<AnyObject>,
  live: AnyObject,
  desired: AnyObject,
  { fieldManager, reshaped }: UpdateOptions,
): Promise<AnyObject> {
  const { uid, resourceVersion } = (reshaped ? await claimCreated(client, kind, live, fieldManager) : live).metadata;
  return client.apply(kind, { ...desired, metadata: { ...desired.metadata, uid, resourceVersion } }, { fieldManager });
}

/**
 * We create by POST, which costs the server half as much as apply, but an apply removes only the fields that an
 * earlier apply set. So before the first removal, the fields of our POST are recorded as applied.
 */
async function claimCreated(
  client: KubeClient,
  kind: Kind<AnyObject>,
  live: AnyObject,
  manager: string,
): Promise<AnyObject> {
  const { resourceVersion, managedFields = [] } = (await client.get(kind, live.metadata)).metadata;
  if (resourceVersion !== live.metadata.resourceVersion) {
    throw new ApiError({ code: 409, reason: 'Conflict', message: `${kind.kind} ${live.metadata.name} has changed.` });
  }
  const ours = managedFields.filter((entry) => entry.manager === manager && !entry.subresource);
  const created = ours.find(({ operation }) => operation === 'Update');
  if (!created) return live;
  const fieldsV1 = ours.reduce<unknown>((all, entry) => applyMergePatch(all, entry.fieldsV1), {});
  const value = [
    ...managedFields.filter((entry) => !ours.includes(entry)),
    { ...created, operation: 'Apply', fieldsV1 },
  ];
  return client.patch(
    kind,
    live.metadata,
    [
      // A stale version here is refused as a conflict, where a failed `test` would be a 422.
      { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion },
      { op: 'replace', path: '/metadata/managedFields', value },
    ],
    { fieldManager: manager },
  );
}
