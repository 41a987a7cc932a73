import { unless } from '../../lib/api/api-error.js';
import { wireKind } from '../../lib/api/kind.js';
import { controls, LABELS } from './marks.js';
import type { Pass } from './pass.js';

/**
 * Brings the children that another shard made into our cache, where they can be pruned. Those that are still wanted are
 * found by name anyway, so the search is needed only where the spec has changed since that shard last saw it.
 */
export async function takeOverChildren({ parent, memory, owner, client, model, surroundings }: Pass): Promise<void> {
  const { observedGeneration } = (parent.wire.status ?? {}) as { observedGeneration?: number };
  const { generation, namespace } = owner.metadata;
  memory.moved ||= memory.lastOutcome === undefined && (observedGeneration ?? generation) !== generation;
  if (!memory.moved) return;
  const selector = `${LABELS.operator}=${owner.operator},${LABELS.shard}!=${owner.shard}`;
  for (const { kind } of surroundings.sources.children.values()) {
    const others = await unless([404], client.list(wireKind(kind), { namespace, selector, metadataOnly: true }));
    for (const { metadata } of others?.filter((other) => controls(owner, other)) ?? []) {
      const patch = { metadata: { uid: metadata.uid, labels: { [LABELS.shard]: owner.shard } } };
      await client.patch(wireKind(kind), metadata, patch, { fieldManager: model.fieldManager });
    }
  }
  memory.moved = false;
}
