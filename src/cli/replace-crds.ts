import { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import type { ConnectOptions } from '../../lib/client/options.js';
import { InputError } from '../../lib/input-error.js';
import { reportChanges } from '../crd/compat-report.js';
import { planReplacement } from '../crd/publish-replace.js';
import { counted } from '../terminal.js';
import { loadEntry } from './load-entry.js';

export default async function replaceCrds(entry: string, options: ConnectOptions & { force?: boolean }): Promise<void> {
  const operator = await loadEntry(entry);
  const client = await KubeClient.connect(options);
  const patches = new Map<string, object>();
  let affected = 0;
  for (const desired of operator.crds()) {
    const { name } = desired.metadata;
    const live = await client.find(CustomResourceDefinition, name);
    const patch = live && planReplacement(live, desired);
    if (!patch) {
      console.log(`${name}: ${live ? 'unchanged' : 'not installed; the operator creates it'}`);
      continue;
    }
    affected += (await reportChanges(live, desired, client)).objects;
    patches.set(name, patch);
  }
  if (affected > 0 && !options.force) {
    throw new InputError(
      `Nothing was replaced, since that affects ${counted(affected, 'stored object')}. Update them first, or pass --force.`,
    );
  }
  // A dry run first, so that one refusal leaves every CRD as it was.
  for (const dryRun of [true, false]) {
    for (const [name, patch] of patches) {
      await client.patch(CustomResourceDefinition, name, patch, { fieldManager: operator.name, dryRun });
      if (!dryRun) console.log(`Replaced CRD ${name}.`);
    }
  }
}
