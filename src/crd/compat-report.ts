import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import { counted } from '../terminal.js';
import { affectedObjects } from './compat-objects.js';
import { breakingChanges, formatChange } from './compat.js';

const OBJECTS_SHOWN = 50;

/**
 * Prints the breaking changes from `live` to `desired` and, with a client, the stored objects that they affect. Gives
 * how many there are of each.
 */
export async function reportChanges(
  live: CustomResourceDefinition,
  desired: CustomResourceDefinition,
  client: KubeClient | undefined,
): Promise<{ changes: number; objects: number }> {
  const changes = breakingChanges(live, desired);
  console.log(
    `${live.metadata.name}: ${changes.length > 0 ? counted(changes.length, 'breaking change') : 'compatible'}`,
  );
  for (const change of changes) console.log(`  ${formatChange(change)}`);
  if (!client || changes.length === 0) return { changes: changes.length, objects: 0 };

  const skipped = new Set<string>();
  const keys = new Set<string>();
  for await (const { version, key, effects } of affectedObjects(client, { live, desired }, changes, (rule) =>
    skipped.add(rule),
  )) {
    if (keys.add(key).size > OBJECTS_SHOWN) continue;
    console.log([`  ${live.spec.names.kind} ${key} (${version})`, ...effects].join('\n    '));
  }
  const shown = keys.size > OBJECTS_SHOWN ? `, of which the first ${OBJECTS_SHOWN} are shown` : '';
  console.log(`  Affects ${counted(keys.size, 'stored object')}${shown}.`);
  for (const rule of skipped) console.log(`  Only the API server can evaluate the rule ${JSON.stringify(rule)}.`);
  return { changes: changes.length, objects: keys.size };
}
