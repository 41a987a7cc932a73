import { stringifyJson } from '../../lib/api/json.js';
import type { ConnectOptions } from '../../lib/client/options.js';
import { readFiles } from '../files/read-files.js';
import { checkConversions } from '../model/webhooks.js';
import { plan } from '../plan/planner.js';
import { describeParent, hasNews, summarize } from '../plan/report.js';
import { shardOf } from '../reconcile/sources.js';
import { loadEntry } from './load-entry.js';

interface Flags extends ConnectOptions {
  file?: string[];
  live?: boolean;
  namespace?: string[];
  selector?: string;
  json?: boolean;
}

export default async function planCommand(entry: string, flags: Flags): Promise<void> {
  // As with kubectl diff, 1 means that there are changes.
  process.exitCode = 2;
  const { file, live, kubeconfig, context, namespace: namespaces, selector } = flags;
  const { model } = await loadEntry(entry);
  checkConversions(model.crds, model.webhooks);
  const objects = file && (await Promise.all(file.map((path) => readFiles(path)))).flat().map(({ object }) => object);
  const offline = file && !live && kubeconfig === undefined && context === undefined;
  const connection = offline ? undefined : await (await import('../../lib/client/connect.js')).connect(flags);
  console.error(`Planning against ${connection?.server ?? 'the files alone; --live adds the cluster'}.`);

  const parents = await plan(model, { connection, objects, shard: shardOf({ namespaces, selector }) });
  const news = parents.filter(hasNews);
  process.stdout.write(flags.json ? `${stringifyJson({ parents: news })}\n` : news.map(describeParent).join(''));
  console.error(summarize(parents));
  if (news.every(({ errors }) => errors.length === 0)) {
    process.exitCode = Number(news.some(({ changes }) => changes.length > 0));
  }
}
