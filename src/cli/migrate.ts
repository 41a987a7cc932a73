import { KubeClient } from '../../lib/client/kube-client.js';
import type { ConnectOptions } from '../../lib/client/options.js';
import { Clock } from '../../lib/clock.js';
import { migrate } from '../webhooks/migration.js';
import { loadEntry } from './load-entry.js';

export default async function migrateCommand(entry: string, options: ConnectOptions): Promise<void> {
  const { model } = await loadEntry(entry);
  const client = await KubeClient.connect(options);
  for (const crd of model.crds) {
    const onProgress = (done: number, total: number): void => {
      if (done % Math.max(100, Math.ceil(total / 100)) === 0) console.error(`${crd.name}: ${done} of ${total}`);
    };
    const { version, dropped, objects } = await migrate(crd, { client, clock: new Clock(), onProgress });
    const rewritten = objects > 0 || dropped.length > 0 ? `rewrote ${objects} objects; all are` : 'already';
    const removable = dropped.length > 0 ? ` ${dropped.join(' and ')} can now be removed.` : '';
    console.log(`${crd.name}: ${rewritten} stored as ${version}.${removable}`);
  }
}
