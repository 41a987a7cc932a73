import { keyOf } from '../../lib/api/kind.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import type { ConnectOptions } from '../../lib/client/options.js';
import { InputError } from '../../lib/input-error.js';
import { heldLease, releaseFinalizers } from '../deploy/release.js';
import { counted } from '../terminal.js';
import { loadEntry } from './load-entry.js';

interface Flags extends ConnectOptions {
  namespace?: string[];
  dryRun?: boolean;
  force?: boolean;
}

export default async function release(entry: string, flags: Flags): Promise<void> {
  const { namespace: namespaces = [], dryRun = false, force } = flags;
  if (namespaces.includes('')) throw new InputError('--namespace is empty. Name one, or leave it out for all.');
  const { model } = await loadEntry(entry);
  const client = await KubeClient.connect(flags);
  const lease = force || dryRun ? undefined : await heldLease(model.name, client);
  if (lease) {
    throw new InputError(
      `${model.name} is still running: it holds the Lease ${lease}. Let it clean up, stop it first, or pass --force.`,
    );
  }
  let count = 0;
  for await (const { kind, metadata } of releaseFinalizers(model, client, { namespaces, dryRun })) {
    console.log(`${kind} ${keyOf(metadata)}`);
    count++;
  }
  console.error(`${dryRun ? 'Would release' : 'Released'} ${counted(count, 'object')}.`);
}
