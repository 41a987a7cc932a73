import { resourceName } from '../../lib/api/kind.js';
import { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import type { ConnectOptions } from '../../lib/client/options.js';
import { reportChanges } from '../crd/compat-report.js';
import { readCrds } from '../files/read-crds.js';
import { counted } from '../terminal.js';
import { loadEntry } from './load-entry.js';

export default async function check(entry: string, options: ConnectOptions & { against?: string }): Promise<void> {
  const operator = await loadEntry(entry);
  const client = options.against === undefined ? await KubeClient.connect(options) : undefined;
  const saved = options.against === undefined ? [] : await readCrds(options.against);
  let total = 0;

  for (const desired of operator.crds()) {
    const { name } = desired.metadata;
    const former = client
      ? await client.find(CustomResourceDefinition, name)
      : saved.find((crd) => crd.metadata.name === name);
    if (former) total += (await reportChanges(former, desired, client)).changes;
    else console.log(`${name}: new`);
  }
  const known = new Set(operator.model.resources.map(({ kind }) => resourceName(kind)));
  for (const { metadata } of saved.filter((crd) => !known.has(crd.metadata.name))) {
    console.log(`${metadata.name}: kind is removed`);
    total++;
  }
  console.log(total > 0 ? `${counted(total, 'breaking change')}.` : 'No breaking changes.');
  if (total > 0) process.exitCode = 1;
}
