// What the test kit hides: the log, and a deletion that happens while the operator is down.
import { inspect } from 'node:util';
import { Controller, KubeClient, OnReconcile, Operator, Owns } from 'kindsmith';
import { ConfigMap, Namespace, Secret } from 'kindsmith/kinds';
import { boot } from '../../src/operator/boot.js';
import { MemoryApi } from '../../src/testing/memory/memory-api.js';
import { eventually } from '../support/eventually.js';
import { Rig } from './rig.js';

function setUp(controller) {
  const [transport, lines] = [new MemoryApi(), []];
  const record = (...line) => void lines.push(line);
  const logger = { debug: record, info: record, warn: record, error: record, child: () => logger };
  const { model } = new Operator({ name: 'rig', controllers: [controller] });
  const start = () => boot(model, { connection: { transport, namespace: 'default' }, logger });
  return { client: new KubeClient(transport), lines, start };
}

it('keeps out of the log a Secret that a handler read through the injected client', async () => {
  @Controller(Rig)
  class Careless {
    constructor(private readonly client: KubeClient) {}
    @OnReconcile() async connect(_, ctx) {
      const secret = await this.client.get(Secret, 'db');
      ctx.log.info(`Using ${atob(secret.data.password)}`, { secret });
      throw new Error('Refused', { cause: new Error(atob(secret.data.password)) });
    }
  }
  const { client, lines, start } = setUp(Careless);
  const runtime = await start();
  await client.create(Secret, { metadata: { name: 'db' }, data: { password: btoa('hunter2') } });
  await client.create(Rig, { metadata: { name: 'rig' }, spec: {} });
  await eventually(() => expect(lines.map(([message]) => message)).toContain('The pass failed'));
  await runtime.stop();
  const log = inspect(lines, { depth: null });
  expect(log).toContain('Using [redacted]');
  expect(log).not.toMatch(/hunter2|aHVudGVyMg/);
});

it.each([
  ['Orphan', ['far', 'near']],
  ['Background', []],
])('honours a %s delete that it did not see', async (propagation, left) => {
  @Controller(Rig)
  class Spread {
    @Owns(ConfigMap) maps() {
      return [{ metadata: { name: 'near' } }, { metadata: { name: 'far', namespace: 'far' } }];
    }
  }
  const { client, start } = setUp(Spread);
  const names = async () => (await client.list(ConfigMap)).map(({ metadata }) => metadata.name).sort();
  const first = await start();
  await client.create(Namespace, { metadata: { name: 'far' } });
  await client.create(Rig, { metadata: { name: 'rig' }, spec: {} });
  await eventually(async () => expect(await names()).toHaveLength(2));
  await first.stop();
  await client.delete(Rig, 'rig', { propagation });
  await eventually(async () => expect((await client.get(Rig, 'rig')).metadata.finalizers).toHaveLength(1));
  const second = await start();
  await eventually(async () => expect([await client.find(Rig, 'rig'), await names()]).toEqual([undefined, left]));
  await second.stop();
});
