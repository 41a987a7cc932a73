import { Clock, Context, Controller, KubeClient, Logger, Metrics, OnReconcile, Operator, Trigger } from 'kindsmith';
import { ConfigMap } from 'kindsmith/kinds';
import { TestCluster } from 'kindsmith/testing';
import { inject, injectable, singleton } from 'tsyringe';
import { Rig } from '../reconcile/rig.js';

const clusters = [];
afterEach(() => Promise.all(clusters.splice(0).map((cluster) => cluster.stop())));

async function start(controller, providers = []) {
  const cluster = await TestCluster.start(new Operator({ name: 'injection', controllers: [controller], providers }));
  clusters.push(cluster);
  return cluster;
}

it("injects the framework's own services", async () => {
  @Controller(Rig)
  class Needy {
    constructor(
      readonly client: KubeClient,
      readonly log: Logger,
      readonly clock: Clock,
      readonly metrics: Metrics,
      readonly trigger: Trigger,
    ) {}
  }
  const cluster = await start(Needy);
  const { client, log, clock, metrics, trigger } = cluster.resolve(Needy);
  expect([client instanceof KubeClient, clock.now()]).toEqual([true, cluster.now()]);
  expect([typeof log.info, typeof metrics.counter, typeof trigger.wake]).toEqual(['function', 'function', 'function']);
  expect(() => trigger.wake(ConfigMap)).toThrow('No controller of this operator handles ConfigMap.');
});

it('shares between two operators only what is a @singleton', async () => {
  class Own {}
  @singleton()
  class Shared {}
  @Controller(Rig)
  class Both {
    constructor(
      readonly own: Own,
      readonly shared: Shared,
    ) {}
  }
  const [a, b] = [(await start(Both)).resolve(Both), (await start(Both)).resolve(Both)];
  expect([a.own === b.own, a.shared === b.shared]).toEqual([false, true]);
});

it('makes what injects Context, or has the scope pass, for each pass, and disposes of it', async () => {
  const seen = [];
  @injectable()
  class Session {
    constructor(readonly ctx: Context) {}
    dispose = () => void seen.push('disposed');
  }
  let tickets = 0;
  @Controller(Rig)
  class PerPass {
    constructor(
      readonly session: Session,
      @inject('ticket') readonly ticket: number,
    ) {}
    @OnReconcile() run(_, ctx) {
      seen.push([this.session.ctx === ctx, this.ticket]);
    }
  }
  const cluster = await start(PerPass, [{ provide: 'ticket', useFactory: () => ++tickets, scope: 'pass' }]);
  for (const turn of [1, 2]) {
    await cluster.apply(Rig, { metadata: { name: 'rig' }, spec: { turn } });
    await cluster.settle();
  }
  expect(seen).toEqual([[true, 1], 'disposed', [true, 2], 'disposed']);
});

it('runs start hooks in dependency order and stop hooks in reverse, past one that throws', async () => {
  const calls = [];
  class Pool {
    onStart = async () => void calls.push('start pool');
    onStop = () => void calls.push('stop pool');
  }
  @Controller(Rig)
  class User {
    constructor(readonly pool: Pool) {}
    onStart = () => void calls.push('start user');
    onStop() {
      calls.push('stop user');
      throw new Error('untidy');
    }
  }
  await start(User);
  await clusters.pop().stop();
  expect(calls).toEqual(['start pool', 'start user', 'stop user', 'stop pool']);
});

it('stops the boot, naming the class, on what it cannot make or start', async () => {
  @Controller(Rig)
  class Tokened {
    constructor(@inject('region') readonly region: string) {}
  }
  @Controller(Rig)
  class Untyped {
    constructor(readonly options: { a: 1 }) {}
  }
  @Controller(Rig)
  class Failing {
    onStart = () => Promise.reject(new Error('no route'));
  }
  await expect(start(Tokened)).rejects.toThrow('Tokened, constructor parameter 1: nothing provides "region".');
  await expect(start(Untyped)).rejects.toThrow('Untyped, constructor parameter 1: its type is not a class');
  await expect(start(Failing)).rejects.toThrow('Failing.onStart failed: no route');
});
