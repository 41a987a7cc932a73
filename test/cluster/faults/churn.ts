// npm run churn -- [MINUTES]: creates, edits and deletes objects under the built operator, and prints its memory. Linux.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { defineKind } from '../../../lib/api/kind.js';
import { Secret } from '../../../lib/api/kinds.js';
import { KubeClient } from '../../../lib/client/kube-client.js';
import { startControlPlane } from '../../../src/testing/control-plane/control-plane.js';
import { eventually } from '../../support/eventually.js';
import { outputOf, runCli, start } from '../../support/run.js';

const Widget = defineKind('faults.example.com/v1', 'Widget', 'widgets');
const minutes = Number(process.argv[2] ?? 10);
const folder = mkdtempSync(join(tmpdir(), 'churn-'));
const bundle = join(folder, 'operator.js');
await outputOf(runCli(['build', 'test/cluster/faults/operator.ts', `--out=${bundle}`]));
const plane = await startControlPlane({ controllers: false });
const client = await KubeClient.connect({ kubeconfig: plane.kubeconfig });
const { child, ended } = start(process.execPath, [bundle, `--kubeconfig=${plane.kubeconfig}`, '--log-level=warn']);
await eventually(() => client.list(Widget));

async function live(name: string): Promise<void> {
  for (const parts of [2, 0]) {
    const { metadata } = await client.apply(Widget, { metadata: { name }, spec: { parts } });
    while ((await client.get(Widget, name)).status?.observedGeneration !== metadata.generation) await sleep(200);
  }
  await client.delete(Widget, name);
  // The garbage collector would fall ever further behind.
  await client.delete(Secret, name);
}

let objects = 0;
for (let minute = 1; minute <= minutes; minute++) {
  const until = Date.now() + 60_000;
  const names = function* () {
    while (Date.now() < until) yield `w${objects++}`;
  };
  await pMap(names(), live, { concurrency: 16 });
  const kib = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))![1];
  console.log(`minute ${minute}: ${objects} objects so far, RSS ${Math.round(Number(kib) / 1024)} MiB`);
}
child.kill();
console.log((await ended).stderr);
client.close();
await plane.stop();
rmSync(folder, { recursive: true });
