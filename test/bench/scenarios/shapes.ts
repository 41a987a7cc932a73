import assert from 'node:assert/strict';
import { defineKind } from '../../../lib/api/kind.js';
import { ConfigMap, CustomResourceDefinition, Secret } from '../../../lib/api/kinds.js';
import { inParallel, isServed, startCluster, type Cluster } from '../cluster.js';
import { built } from '../project.js';
import { linear, timed, type Scenario } from '../scenario.js';

const kindNamed = (kind: string) => defineKind('bench.example.com/v1', kind, `${kind.toLowerCase()}s`);

async function assertMessages({ client }: Cluster, count: number, message?: string): Promise<void> {
  const messages = (await client.list(ConfigMap, { namespace: 'default' })).map(({ data }) => data?.message);
  assert.deepEqual(messages, Array(count).fill(message));
}

export const children: Scenario = {
  name: 'children',
  about: 'One parent makes its ConfigMaps, changes them all, gains one more, and drops them all.',
  unit: 'Children',
  sizes: [50, 500],
  targets: [linear('Create, s'), linear('Change, s'), linear('Prune, s')],
  async run(trial) {
    const [Fleet, command] = [kindNamed('Fleet'), await built('fleet.ts', trial.nodeFlags)];
    const cluster = await startCluster(trial);
    await cluster.install('fleet.ts');
    const { handled } = await cluster.observe(Fleet);
    const operator = cluster.launch(command);
    async function change(members: number, message: string): Promise<number> {
      const fleet = { metadata: { name: 'fleet' }, spec: { members, message } };
      const seconds = await timed(async () => handled([await cluster.client.apply(Fleet, fleet)]));
      await assertMessages(cluster, members, message);
      return seconds;
    }
    await change(0, 'start');
    return {
      'Create, s': await change(trial.size, 'hello'),
      'Change, s': await change(trial.size, 'changed'),
      'One more, s': await change(trial.size + 1, 'changed'),
      'Prune, s': await change(0, 'changed'),
      ...operator.usage(),
    };
  },
};

export const kinds: Scenario = {
  name: 'kinds',
  about: 'One operator publishes its kinds and handles an object of each. Then it starts again, on an edit of each.',
  unit: 'Kinds',
  sizes: [10, 100],
  targets: [linear('First start, s'), linear('Restart, s')],
  async run(trial) {
    const command = await built('kinds.ts', trial.nodeFlags);
    const cluster = await startCluster(trial);
    const things = Array.from({ length: trial.size }, (_, index) => kindNamed(`Thing${index}`));
    const put = (index: number, message: string) =>
      cluster.client.apply(things[index]!, { metadata: { name: `thing-${index}` }, spec: { message } });
    const observers: Awaited<ReturnType<Cluster['observe']>>[] = [];

    const crds = await cluster.observe(CustomResourceDefinition);
    const first = cluster.launch(command);
    const firstStart = await timed(() =>
      inParallel(trial.size, async (index) => {
        const { plural, group } = things[index]!;
        await crds.until([{ metadata: { name: `${plural}.${group}` } }], isServed);
        observers[index] = await cluster.observe(things[index]!);
        await observers[index].handled([await put(index, 'hello')]);
      }),
    );
    await first.stop();

    const edited = await inParallel(trial.size, (index) => put(index, 'changed'));
    const second = cluster.launch(command);
    const restart = await timed(() => Promise.all(edited.map((thing, index) => observers[index]!.handled([thing]))));
    await assertMessages(cluster, trial.size, 'changed');
    return { 'First start, s': firstStart, 'Restart, s': restart, ...second.usage() };
  },
};

export const accounts: Scenario = {
  name: 'secret-finalize',
  about: 'Parents that have a finalizer all read one watched Secret. It changes, and then they are all deleted.',
  unit: 'Parents',
  sizes: [500, 5000],
  targets: [linear('Secret change, s'), linear('Finalize, s')],
  async run(trial) {
    const [Account, command] = [kindNamed('Account'), await built('account.ts', trial.nodeFlags)];
    const cluster = await startCluster(trial);
    const { client } = cluster;
    await cluster.install('account.ts');
    const { until } = await cluster.observe(Account);
    const all = await cluster.seed(Account, trial.size, { spec: { secret: 'shared' } });
    async function rotate(password: string): Promise<void> {
      const { metadata } = await client.apply(Secret, { metadata: { name: 'shared' }, stringData: { password } });
      await until(all, (now) => now.status?.secretVersion === metadata.resourceVersion);
    }
    const created = rotate('first');
    const operator = cluster.launch(command);
    const converge = await timed(() => created);
    const change = await timed(() => rotate('second'));
    await until(all, (now) => now.metadata.finalizers.length === 1);
    const finalize = await timed(async () => {
      await inParallel(all.length, (index) => client.delete(Account, all[index]!.metadata.name));
      await until(all, (_, type) => type === 'DELETED');
    });
    return { 'Converge, s': converge, 'Secret change, s': change, 'Finalize, s': finalize, ...operator.usage() };
  },
};
