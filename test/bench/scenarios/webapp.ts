import { setTimeout as sleep } from 'node:timers/promises';
import { wireKind } from '../../../lib/api/kind.js';
import { ConfigMap } from '../../../lib/api/kinds.js';
import { inParallel } from '../cluster.js';
import { distantKubeconfig } from '../delay-proxy.js';
import { linear, percentile, relativeTo, repeat, timed, type Median, type Scenario } from '../scenario.js';
import { startWorkload } from '../workload.js';

const TUNED = 'go-tuned';
const speedUp = (peer: string, heading: string) => (median: Median) => 1 / relativeTo(peer, heading)(median);

export const converge: Scenario = {
  name: 'converge',
  about:
    'The operator starts on WebApps that exist already, and gives each a ConfigMap, a Deployment, a Service and a status.',
  unit: 'Objects',
  sizes: [1000],
  peers: [TUNED, 'floor', 'go-book', 'go-apply', 'client-node', 'kopf'],
  runs: 3,
  targets: [
    { text: 'Times as fast as tuned Go', value: speedUp(TUNED, 'Converge, s'), atLeast: 1 },
    { text: 'Times as fast as Go by the book', value: speedUp('go-book', 'Converge, s'), atLeast: 3 },
    { text: 'Times as fast as Go that applies each pass', value: speedUp('go-apply', 'Converge, s'), atLeast: 2 },
    { text: 'Times as fast as client-node', value: speedUp('client-node', 'Converge, s'), atLeast: 5 },
    { text: 'Writes an object', value: (median) => median('Writes') / median('size'), atMost: 4 },
    { text: 'Conflicts', value: (median) => median('409s'), atMost: 0 },
    { text: "CPU over tuned Go's", value: relativeTo(TUNED, 'Operator CPU, s'), atMost: 1.5 },
    { text: "Peak RSS over tuned Go's", value: relativeTo(TUNED, 'Peak RSS, MiB'), atMost: 2 },
    { text: "Start to first child over tuned Go's", value: relativeTo(TUNED, 'First child, ms'), atMost: 1 },
  ],
  async run(trial) {
    const { cluster, seed, start, handled, verify } = await startWorkload(trial);
    const apps = await seed(trial.size);
    const before = { ...(await cluster.requests()), cpu: cluster.serverCpuSeconds() };
    const seen = new AbortController();
    const firstChild = timed(() =>
      cluster.client
        .watch(ConfigMap, { namespace: 'default', signal: seen.signal }, () => seen.abort())
        .catch((error) => seen.signal.aborted || trial.fail(error)),
    );
    const operator = start();
    const seconds = await timed(() => handled(apps));
    await operator.idle();
    const serverCpu = cluster.serverCpuSeconds() - before.cpu;
    const { writes, conflicts } = await cluster.requests();
    const usage = operator.usage();
    await verify();
    return {
      'Converge, s': seconds,
      'First child, ms': 1000 * (await firstChild),
      Writes: writes - before.writes,
      '409s': conflicts - before.conflicts,
      ...usage,
      'Server CPU, s': serverCpu,
    };
  },
};

export const writes: Scenario = {
  name: 'writes',
  about: 'Write requests an object: to converge, in 3 s at rest, after a restart, and for a change of `message`.',
  unit: 'Objects',
  sizes: [100],
  peers: [TUNED, 'go-book', 'go-apply'],
  targets: Object.entries({ Converge: 4, 'At rest': 0, Restart: 0, Change: 2, '409s': 0 }).map(([text, atMost]) => ({
    text,
    value: (median) => median(text),
    atMost,
  })),
  async run(trial) {
    const { cluster, seed, start, handled, edit, verify } = await startWorkload(trial);
    const apps = await seed(trial.size);
    const first = await cluster.requests();
    let last = first;
    let operator = start();
    async function writesOf(work: () => Promise<unknown>): Promise<number> {
      const before = last.writes;
      await work();
      await operator.idle();
      last = await cluster.requests();
      return (last.writes - before) / trial.size;
    }
    const figures = {
      Converge: await writesOf(() => handled(apps)),
      'At rest': await writesOf(() => sleep(2000)),
      Restart: await writesOf(async () => {
        await operator.stop();
        operator = start();
      }),
      Change: await writesOf(async () => handled(await inParallel(apps.length, (index) => edit(apps[index]!)))),
    };
    await verify();
    return { ...figures, '409s': last.conflicts - first.conflicts };
  },
};

export const unrelated: Scenario = {
  name: 'unrelated',
  about: "200 WebApps converge in a cluster that also holds other people's ConfigMaps of 4 KB.",
  unit: 'ConfigMaps',
  sizes: [0, 5000],
  peers: [TUNED],
  targets: [
    {
      text: 'Peak RSS with them over that without',
      value: (median) => median('Peak RSS, MiB') / median('Peak RSS, MiB', { size: 'smallest' }),
      atMost: 1.05,
    },
  ],
  async run(trial) {
    const { cluster, seed, start, handled, verify } = await startWorkload(trial);
    await cluster.seed(wireKind(ConfigMap), trial.size, { data: { text: 'x'.repeat(4096) } });
    const apps = await seed(200);
    const operator = start();
    await handled(apps);
    await operator.idle();
    await verify();
    return operator.usage();
  },
};

export const latency: Scenario = {
  name: 'latency',
  about:
    'From creating a WebApp to seeing its status, one at a time, with the operator 20 ms from the server and back.',
  unit: 'Objects',
  sizes: [50],
  peers: [TUNED],
  targets: [{ text: 'Times as fast as tuned Go', value: speedUp(TUNED, 'Median, ms'), atLeast: 1.6 }],
  async run(trial) {
    const { cluster, seed, start, handled, verify } = await startWorkload(trial);
    start(await distantKubeconfig(trial, cluster.config, 20));
    await handled(await seed(5, { prefix: 'warm' }));
    const seconds = await repeat(trial.size, (index) =>
      timed(async () => handled(await seed(1, { prefix: `app-${index}` }))),
    );
    await verify();
    return { 'Median, ms': 1000 * percentile(seconds, 50), 'p90, ms': 1000 * percentile(seconds, 90) };
  },
};

export const scale: Scenario = {
  name: 'scale',
  about: 'While WebApps converge, another is edited four times a second. Idle figures are with that one alone.',
  unit: 'Objects',
  sizes: [1000, 10_000],
  peers: [TUNED],
  targets: [
    linear('Converge, s'),
    linear('RSS over idle, MiB'),
    {
      text: 'p99 of an edit over the idle median',
      value: (median) => median('Edit p99, ms') / median('Idle edit, ms'),
      atMost: 10,
    },
  ],
  async run(trial) {
    const { seed, start, handled, editLatency, verify } = await startWorkload(trial);
    const probe = (await seed(1, { prefix: 'probe' }))[0]!;
    const alone = start();
    await handled([probe]);
    const idle = await repeat(30, () => sleep(20).then(() => editLatency(probe)));
    const idleMiB = alone.usage()['Peak RSS, MiB'];
    await alone.stop();

    const apps = await seed(trial.size);
    const operator = start();
    let seconds: number | undefined;
    void timed(() => handled(apps)).then((taken) => (seconds = taken));
    await handled(apps.slice(0, 1));
    const busy: number[] = [];
    while (seconds === undefined) busy.push(await editLatency(probe).finally(() => sleep(250)));
    await operator.idle();
    const usage = operator.usage();
    await verify();
    return {
      'Converge, s': seconds,
      ...usage,
      'RSS over idle, MiB': usage['Peak RSS, MiB'] - idleMiB,
      'Idle edit, ms': percentile(idle, 50),
      'Edit median, ms': percentile(busy, 50),
      'Edit p99, ms': percentile(busy, 99),
    };
  },
};

export const restart: Scenario = {
  name: 'restart',
  about: 'The operator starts again on WebApps that it has converged, one of which was edited meanwhile.',
  unit: 'Objects',
  sizes: [20_000],
  peers: [TUNED],
  targets: [{ text: "Peak RSS over tuned Go's", value: relativeTo(TUNED, 'Peak RSS, MiB'), atMost: 0.5 }],
  async run(trial) {
    const { cluster, seed, start, handled, edit } = await startWorkload(trial);
    const apps = await seed(trial.size);
    const first = start();
    await handled(apps);
    await first.stop();
    const edited = await edit(apps.at(-1)!);
    const before = await cluster.requests();
    const operator = start();
    const seconds = await timed(() => handled([edited]));
    await operator.idle();
    const { writes } = await cluster.requests();
    return { 'Start to that edit, s': seconds, Writes: writes - before.writes, ...operator.usage() };
  },
};

export const large: Scenario = {
  name: 'large',
  about: '50 WebApps converge, each with a `message` of this size, which its ConfigMap holds too.',
  unit: 'KB',
  sizes: [50, 500],
  peers: [TUNED],
  targets: [linear('Converge, s'), linear('Operator CPU, s')],
  async run(trial) {
    const { seed, start, handled, verify } = await startWorkload(trial);
    const apps = await seed(50, { message: 'key: "a value 1234"\n'.repeat(trial.size * 50) });
    const operator = start();
    const seconds = await timed(() => handled(apps));
    await operator.idle();
    await verify();
    return { 'Converge, s': seconds, ...operator.usage() };
  },
};
