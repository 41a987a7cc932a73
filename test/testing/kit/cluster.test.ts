// One operator, and the same expectations of it on both backends.
import { Clock, Controller, Denied, findCondition, KubeClient, OnFinalize, OnMutate, OnReconcile } from 'kindsmith';
import { OnValidate, Owns, requeueAfter, Trigger } from 'kindsmith';
import { ConfigMap, Namespace, Secret, Service } from 'kindsmith/kinds';
import { TestCluster } from 'kindsmith/testing';
import { BACKENDS, namesOf, operatorOf, Site, site } from './site.js';

const BOOM = new TypeError('The handler is broken.');

class Ledger {
  lines = [];
  calm = false;

  onStart() {
    this.lines.push('start');
  }

  onStop() {
    this.lines.push('stop');
  }
}

@Controller(Site)
class Sites {
  private drawn = 0;

  constructor(
    readonly ledger: Ledger,
    readonly client: KubeClient,
    readonly clock: Clock,
    readonly trigger: Trigger,
  ) {}

  @Owns(ConfigMap)
  page({ spec }) {
    return { data: { text: spec.text, ...(spec.mode === 'loop' && { drawn: String(++this.drawn) }) } };
  }

  @OnReconcile()
  async act({ metadata, spec, status }, ctx) {
    if (spec.mode === 'throw') throw BOOM;
    if (spec.mode === 'snoop') await this.client.find(Secret, { name: 'x', namespace: 'default' }).catch(() => {});
    if (spec.mode === 'loop' && !this.ledger.calm) this.trigger.wake(Site, metadata);
    if (spec.mode === 'nap') await this.clock.sleep('10s');
    if (spec.mode === 'tell') ctx.event('Normal', 'Told', spec.text);
    if (spec.mode !== 'tick') return undefined;
    status.note = this.clock.now().toISOString();
    return requeueAfter('30m');
  }

  @OnFinalize()
  release({ metadata }) {
    this.ledger.lines.push(`release ${metadata.name}`);
  }
}

class Admission {
  @OnMutate(Site)
  trim({ spec }) {
    spec.text = spec.text.trim();
  }

  @OnValidate(Site)
  check({ spec }) {
    if (spec.text === 'rude') throw new Denied('Be polite.');
  }
}

const operator = operatorOf(Sites, { webhooks: [Admission] });

describe.each(BACKENDS)('TestCluster (%s)', (backend) => {
  const ledger = new Ledger();
  let cluster: TestCluster;
  const readyOf = async (name) => findCondition(await cluster.get(Site, name), 'Ready');
  const settled = async (name, spec?) => {
    await cluster.apply(Site, site(name, spec));
    await cluster.settle();
  };

  beforeAll(async () => {
    cluster = await TestCluster.start(operator, { backend, providers: [{ provide: Ledger, useValue: ledger }] });
  });

  afterEach(async () => {
    for (const { metadata } of await cluster.list(Site)) await cluster.delete(Site, metadata);
    await cluster.settle();
    cluster.clearWrites();
    ledger.lines = [];
  });

  afterAll(() => cluster.stop());

  it('starts empty', async () => {
    expect([await cluster.list(ConfigMap), await cluster.list(Service), cluster.writes]).toEqual([[], [], []]);
  });

  it("lists the operator's writes", async () => {
    await settled('a');
    expect(cluster.writes).toEqual([
      { verb: 'patch', kind: 'Site', namespace: 'default', name: 'a' },
      { verb: 'create', kind: 'ConfigMap', namespace: 'default', name: 'a' },
      { verb: 'update', kind: 'Site', namespace: 'default', name: 'a', subresource: 'status' },
    ]);
  });

  it('runs finalizers and collects children, for an object and for a namespace', async () => {
    await cluster.apply(Namespace, { metadata: { name: 'kit-doomed' } });
    await cluster.apply(Site, { metadata: { name: 'far', namespace: 'kit-doomed' }, spec: {} });
    await settled('near');
    await cluster.delete(Site, 'near');
    await cluster.settle();
    expect(namesOf(await cluster.list(ConfigMap))).toEqual(['far']);
    await cluster.delete(Namespace, 'kit-doomed');
    await cluster.settle();
    expect([await cluster.list(ConfigMap), await cluster.find(Namespace, 'kit-doomed')]).toEqual([[], undefined]);
    expect(new Set(ledger.lines)).toEqual(new Set(['release near', 'release far']));
    await expect(cluster.delete(Site, 'near')).rejects.toMatchObject({ code: 404 });
  });

  it('calls the webhooks', async () => {
    expect((await cluster.apply(Site, site('a', { text: ' hi ' }))).spec.text).toBe('hi');
    await expect(cluster.apply(Site, site('b', { text: 'rude' }))).rejects.toThrow('denied the request: Be polite.');
  });

  it("fails with the handler's own error, once, unless errors are allowed", async () => {
    await expect(settled('a', { mode: 'throw' })).rejects.toBe(BOOM);
    await cluster.settle();
    await expect(cluster.advance('20ms')).rejects.toBe(BOOM);
    await cluster.advance('100ms', { allowErrors: true });
    expect(await readyOf('a')).toMatchObject({ status: 'False', message: BOOM.message });
  });

  it('fails on a missing permission, even one that the handler hides, with the line to add', async () => {
    await expect(settled('a', { mode: 'snoop' })).rejects.toThrow("Add @Permission(Secret, ['get']) to the class");
  });

  it('reports a hot loop with the field that keeps changing, and goes on after a restart', async () => {
    await expect(settled('a', { mode: 'loop' })).rejects.toThrow(
      /^Hot loop: Site default\/a .* ConfigMap default\/a keeps changing at data\.drawn \("\d+", then "\d+"\)/,
    );
    ledger.calm = true;
    await cluster.restart();
    await settled('a');
    expect((await cluster.get(ConfigMap, 'a')).data).toEqual({ text: 'hello' });
  });

  it('fires timers only when time is advanced', async () => {
    const start = cluster.now().getTime();
    const noted = async () => Date.parse((await cluster.get(Site, 'a')).status.note) - start;
    await settled('a', { mode: 'tick' });
    await cluster.advance('29m');
    expect(await noted()).toBe(0);
    await cluster.advance('1h');
    expect(await noted()).toBe(3_600_000);
  });

  it('settles while a handler sleeps on the Clock', async () => {
    await settled('a', { mode: 'nap' });
    expect(await readyOf('a')).toBeUndefined();
    await cluster.advance('10s');
    expect((await readyOf('a')).status).toBe('True');
  });

  it('fails a write on request, and retries it as time goes by', async () => {
    cluster.failNext(ConfigMap, { times: 3, code: 503 });
    await settled('a');
    expect(await cluster.find(ConfigMap, 'a')).toBeUndefined();
    await cluster.advance('1s');
    const attempts = cluster.writes.filter(({ kind }) => kind === 'ConfigMap');
    expect(attempts.map(({ refused }) => refused)).toEqual([503, 503, 503, undefined]);
  });

  it('settles through a lost race', async () => {
    cluster.failNext(ConfigMap, { code: 409 });
    await settled('a');
    expect((await readyOf('a')).status).toBe('True');
  });

  it('restarts with the stop hooks, or crashes without, and nothing is written', async () => {
    await settled('a');
    cluster.clearWrites();
    await cluster.restart();
    await cluster.restart({ crash: true });
    await cluster.settle();
    expect(ledger.lines).toEqual(['stop', 'start', 'start']);
    expect(cluster.writes.filter(({ kind }) => kind === 'Site' || kind === 'ConfigMap')).toEqual([]);
  });

  it('gives the Events of one object in order', async () => {
    await settled('other', { mode: 'tell' });
    await settled('told', { mode: 'tell', text: 'one' });
    await settled('told', { mode: 'tell', text: 'two' });
    await settled('told', { mode: 'tell', text: 'two', size: 2 });
    expect(await cluster.events(Site, 'told')).toMatchObject([
      { type: 'Normal', reason: 'Told', message: 'one', count: 1, kind: 'Site', name: 'told' },
      { message: 'two', count: 2 },
    ]);
  });
});
