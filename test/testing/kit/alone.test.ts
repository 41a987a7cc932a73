import { Context, Controller, findCondition, KubeClient, OnReconcile, Owns } from 'kindsmith';
import { ConfigMap, Deployment, Secret } from 'kindsmith/kinds';
import { build, resolve, TestContext } from 'kindsmith/testing';
import { namesOf, operatorOf, Site, site, SiteSpec } from './site.js';

class Greeter {
  greet() {
    return 'real';
  }
}

@Controller(Site)
class Pages {
  constructor(
    readonly greeter: Greeter,
    readonly client: KubeClient,
    readonly ctx: Context,
  ) {}

  @Owns(ConfigMap)
  page({ spec }) {
    return { data: { text: `${this.greeter.greet()} ${spec.text}` } };
  }

  @OnReconcile()
  announce() {
    this.ctx.event('Normal', 'Served', 'Up.');
  }
}

const operator = operatorOf(Pages);

describe('resolve', () => {
  it('injects the real dependencies, or those that replace them', () => {
    const providers = [{ provide: Greeter, useValue: { greet: () => 'fake' } }];
    const object = build(Site, site('a'));
    expect(resolve(operator, Pages, { providers }).page(object).data.text).toBe('fake hello');
    expect(resolve(operator, Pages).page(object).data.text).toBe('real hello');
  });

  it('injects the given Context', () => {
    const context = new TestContext(build(Site, site('a')));
    resolve(operator, Pages, { context }).announce();
    expect(context.events).toEqual([{ type: 'Normal', reason: 'Served', message: 'Up.' }]);
  });

  it('says that there is no cluster behind the client', async () => {
    await expect(resolve(operator, Pages).client.list(ConfigMap)).rejects.toThrow('no cluster behind this KubeClient');
  });
});

describe('build', () => {
  it('gives an instance with defaults, status and metadata', () => {
    const object = build(Site, site('a', { size: 3 }));
    expect(object.spec).toBeInstanceOf(SiteSpec);
    expect(object).toMatchObject({ metadata: { namespace: 'default' }, spec: { text: 'hello', size: 3 }, status: {} });
  });
});

describe('TestContext', () => {
  const parent = () => build(Site, site('a'));

  it('gives copies of the children and objects that it was given', async () => {
    const ctx = new TestContext(parent())
      .withChild(Deployment, { status: { readyReplicas: 2 } })
      .withObject(Secret, { metadata: { name: 'login', labels: { use: 'db' } }, stringData: { user: 'me' } })
      .withObject(Secret, { metadata: { name: 'far', namespace: 'other' } });
    ctx.child(Deployment).status.readyReplicas = 9;
    expect(ctx.child(Deployment, 'a').status.readyReplicas).toBe(2);
    expect(ctx.child(Deployment, 'b')).toBeUndefined();
    expect(ctx.children(Secret)).toEqual([]);
    const login = await ctx.get(Secret, 'login');
    expect(login.data).toEqual({ user: 'bWU=' });
    expect(ctx.checksum(login)).toBe(ctx.checksum(await ctx.get(Secret, 'login')));
    expect(await ctx.get(Secret, 'far')).toBeUndefined();
    expect(namesOf(await ctx.list(Secret, { allNamespaces: true }))).toEqual(['login', 'far']);
    expect(await ctx.list(Secret, { selector: { use: 'web' } })).toEqual([]);
  });

  it('notes writes, and shows them to later reads', async () => {
    const ctx = new TestContext(parent());
    await ctx.apply(ConfigMap, { data: { a: '1' } });
    await ctx.patch(ConfigMap, 'a', { data: { b: '2' } });
    await ctx.patch(ConfigMap, 'a', [{ op: 'remove', path: '/data/a' }]);
    expect(ctx.child(ConfigMap).data).toEqual({ b: '2' });
    expect(ctx.applied).toMatchObject([{ kind: 'ConfigMap', metadata: { name: 'a' }, data: { a: '1' } }]);
    expect(ctx.patches).toHaveLength(2);
    await expect(ctx.patch(ConfigMap, 'absent', {})).rejects.toMatchObject({ code: 404 });
  });

  it('sets conditions on the parent, under the rules of a pass', async () => {
    const object = parent();
    const ctx = new TestContext(object);
    await ctx.saveStatus();
    ctx.setCondition({ type: 'Synced', status: true, reason: 'Done' });
    expect(findCondition(object, 'Synced')).toMatchObject({ status: 'True', observedGeneration: 1 });
    expect(findCondition({ status: ctx.savedStatuses[0] }, 'Synced')).toBeUndefined();
    expect(() => ctx.setCondition({ type: 'Synced', status: true, reason: 'not one word' })).toThrow('UpperCamelCase');
  });
});
