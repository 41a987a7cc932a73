import { hasCode, unless } from '../../lib/api/api-error.js';
import { keyOf, resourceName, wireKind, type AnyObject, type Kind } from '../../lib/api/kind.js';
import { Lease } from '../../lib/api/kinds.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { OperatorModel } from '../model/types.js';

const ATTEMPTS = 10;

export interface ReleaseOptions {
  /** Empty for all. */
  namespaces: readonly string[];
  dryRun: boolean;
}

/** Removes the operator's finalizers, and no others, and gives each object that had one. */
export async function* releaseFinalizers(
  model: OperatorModel,
  client: KubeClient,
  { namespaces, dryRun }: ReleaseOptions,
): AsyncGenerator<AnyObject> {
  // By prefix, so that those of a controller that has since been renamed or removed go too.
  const isOurs = (finalizer: string): boolean => finalizer.startsWith(`${model.name}.kindsmith.dev/`);
  // The storage version comes last and wins: it needs no conversion webhook, which went with the operator.
  const handled = [...model.controllers, ...model.crds.map(({ storage }) => storage)];
  for (const kind of new Map(handled.map(({ kind }) => [resourceName(kind), wireKind(kind)])).values()) {
    if (namespaces.length > 0 && !kind.namespaced) continue;
    for (const namespace of namespaces.length > 0 ? namespaces : [undefined]) {
      for (const object of (await unless([404], client.list(kind, { namespace, metadataOnly: true }))) ?? []) {
        if (!object.metadata.finalizers?.some(isOurs)) continue;
        if (!dryRun) await release(client, kind, object, isOurs);
        yield object;
      }
    }
  }
}

async function release(
  client: KubeClient,
  kind: Kind<AnyObject>,
  listed: AnyObject,
  isOurs: (finalizer: string) => boolean,
): Promise<void> {
  for (let attempt = 1, live: AnyObject | undefined = listed; live; attempt++) {
    const { resourceVersion, finalizers = [] } = live.metadata;
    const patch = { metadata: { resourceVersion, finalizers: finalizers.filter((name) => !isOurs(name)) } };
    try {
      await client.patch(kind, live.metadata, patch);
      return;
    } catch (error) {
      if (!hasCode(error, 404, 409) || attempt === ATTEMPTS) throw error;
      live = await client.find(kind, listed.metadata);
    }
  }
}

/** The key of a Lease that one of the operator's shards still holds, if there is one. */
export async function heldLease(operator: string, client: KubeClient): Promise<string | undefined> {
  const ours = new RegExp(`^${operator}(-[0-9a-f]{10})?$`);
  const held = (await client.list(Lease)).find(({ metadata, spec = {} }) => {
    const expiry = Date.parse(spec.renewTime ?? '') + (spec.leaseDurationSeconds ?? 0) * 1000;
    return ours.test(metadata.name) && spec.holderIdentity && expiry > Date.now();
  });
  return held && keyOf(held.metadata);
}
