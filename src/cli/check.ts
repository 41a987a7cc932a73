import { resourceName } from '../../lib/api/kind.js';
import { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import type { ConnectOptions } from '../../lib/client/options.js';
import { affectedObjects } from '../crd/compat-objects.js';
import { breakingChanges, formatChange, type Change } from '../crd/compat.js';
import { readCrds } from '../files/read-crds.js';
import { loadEntry } from './load-entry.js';

const OBJECTS_SHOWN = 50;

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export default async function check(entry: string, options: ConnectOptions & { against?: string }): Promise<void> {
  const operator = await loadEntry(entry);
  const client = options.against === undefined ? await KubeClient.connect(options) : undefined;
  const saved = options.against === undefined ? [] : await readCrds(options.against);
  let total = 0;
  const report = (name: string, lines: string[]): void => {
    if (lines.length > 0) process.exitCode = 1;
    total += lines.length;
    console.log(
      [`${name}: ${lines.length > 0 ? counted(lines.length, 'breaking change') : 'compatible'}`, ...lines].join('\n  '),
    );
  };

  for (const desired of operator.crds()) {
    const { name } = desired.metadata;
    const live = client
      ? await client.find(CustomResourceDefinition, name)
      : saved.find((crd) => crd.metadata.name === name);
    if (!live) {
      console.log(`${name}: new`);
      continue;
    }
    const changes = breakingChanges(live, desired);
    report(name, changes.map(formatChange));
    if (client && changes.length > 0) await reportObjects(client, { live, desired }, changes);
  }
  const known = new Set(operator.model.resources.map(({ kind }) => resourceName(kind)));
  for (const { metadata } of saved) {
    if (!known.has(metadata.name)) report(metadata.name, ['kind is removed']);
  }
  console.log(total > 0 ? `${counted(total, 'breaking change')}.` : 'No breaking changes.');
  client?.close();
}

async function reportObjects(
  client: KubeClient,
  crds: Record<'live' | 'desired', CustomResourceDefinition>,
  changes: Change[],
): Promise<void> {
  const skipped = new Set<string>();
  const keys = new Set<string>();
  for await (const { version, key, effects } of affectedObjects(client, crds, changes, (rule) => skipped.add(rule))) {
    if (keys.add(key).size > OBJECTS_SHOWN) continue;
    console.log([`  ${crds.live.spec.names.kind} ${key} (${version})`, ...effects].join('\n    '));
  }
  const shown = keys.size > OBJECTS_SHOWN ? `, of which the first ${OBJECTS_SHOWN} are shown` : '';
  console.log(`  Affects ${counted(keys.size, 'stored object')}${shown}.`);
  for (const rule of skipped) console.log(`  Only the API server can evaluate the rule ${JSON.stringify(rule)}.`);
}
