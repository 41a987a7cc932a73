// A user's tests of the hello-app sample. Prints, as JSON, the seconds that each run of the named test took.
import assert from 'node:assert/strict';
import { Deployment } from 'kindsmith/kinds';
import { explore, TestCluster } from 'kindsmith/testing';
import { HelloApp } from './hello-app/hello-app.js';
import operator from './hello-app/operator.js';

const size = Number(process.env.BENCH_SIZE);

async function applyAll(cluster: TestCluster): Promise<void> {
  for (let index = 0; index < size; index++) {
    await cluster.apply(HelloApp, { metadata: { name: `web-${index}` }, spec: { image: 'nginx:1.27', size: 3 } });
  }
}

const tests: Record<string, () => Promise<void>> = {
  async settle() {
    const cluster = await TestCluster.start(operator);
    await applyAll(cluster);
    await cluster.settle();
    assert.equal((await cluster.list(Deployment)).length, size);
    await cluster.stop();
  },
  async explore() {
    assert.ok((await explore(operator, applyAll)).runs > size);
  },
};

const [name, times] = process.argv.slice(2);
const seconds: number[] = [];
while (seconds.length < Number(times)) {
  const start = performance.now();
  await tests[name!]!();
  seconds.push((performance.now() - start) / 1000);
}
console.log(JSON.stringify(seconds));
