// What does not depend on the backend, or holds only in memory.
import { Controller, findCondition, KubeClient, OnFinalize, OnReconcile, Owns, Permission } from 'kindsmith';
import { defineKind, requeueAfter } from 'kindsmith';
import { ConfigMap, Deployment, Job, Secret } from 'kindsmith/kinds';
import { TestCluster } from 'kindsmith/testing';
import { operatorOf, Site, site } from './site.js';

class Greeter {
  async greet() {
    return 'real';
  }
}

@Controller(Site, { timeout: '30s' })
class Greeting {
  constructor(readonly greeter: Greeter) {}

  @OnReconcile()
  async note({ status }) {
    const answer = await this.greeter.greet();
    if (typeof answer !== 'string') return answer;
    status.note = answer;
  }
}

const greeting = operatorOf(Greeting);

async function greetedBy(greet, options = {}) {
  const cluster = await TestCluster.start(greeting, {
    providers: [{ provide: Greeter, useValue: { greet } }],
    ...options,
  });
  await cluster.apply(Site, site('a'));
  return cluster;
}

describe('providers', () => {
  it('replace a dependency by value, class or factory, each for its own cluster', async () => {
    class Fake {
      greet = () => 'class';
    }
    const notes = [
      [{ provide: Greeter, useValue: { greet: () => 'value' } }],
      [{ provide: Greeter, useClass: Fake }],
      [{ provide: Greeter, useFactory: () => ({ greet: () => 'factory' }) }],
      [],
    ].map(async (providers) => {
      await using cluster = await TestCluster.start(greeting, { providers });
      await cluster.apply(Site, site('a'));
      await cluster.settle();
      return (await cluster.get(Site, 'a')).status.note;
    });
    expect(await Promise.all(notes)).toEqual(['value', 'class', 'factory', 'real']);
  });
});

describe('settle', () => {
  it('waits for a handler that does real work', async () => {
    await using cluster = await greetedBy(() => new Promise((resolve) => setTimeout(resolve, 30, 'slow')));
    await cluster.settle();
    expect((await cluster.get(Site, 'a')).status.note).toBe('slow');
  });

  it('gives up on a stuck handler, which advance then times out', async () => {
    await using cluster = await greetedBy(() => new Promise(() => {}), { patience: '50ms' });
    await expect(cluster.settle()).rejects.toThrow('nothing has happened for 50 ms');
    await expect(cluster.advance('31s')).rejects.toThrow('timed out after 30s');
  });

  it('reports a loop that writes nothing', async () => {
    await using cluster = await greetedBy(() => requeueAfter(0));
    await expect(cluster.settle()).rejects.toThrow('look for requeueAfter(0)');
  });

  it('does not take a long advance for a loop', async () => {
    let passes = 0;
    await using cluster = await greetedBy(() => (passes++, requeueAfter('10s')));
    await cluster.advance('1h');
    expect(passes).toBe(361);
  });

  it('is not failed, through advance, by an error that a retry overcame', async () => {
    let failures = 2;
    await using cluster = await greetedBy(() => (failures-- > 0 ? Promise.reject(new Error('Flaky.')) : 'at last'));
    await cluster.advance('1s');
    expect(findCondition(await cluster.get(Site, 'a'), 'Ready').status).toBe('True');
  });
});

describe('permissions', () => {
  const reading = (name) => {
    @Controller(Site)
    @Permission(Secret, ['get'], { resourceNames: ['login'] })
    class Reader {
      constructor(readonly client: KubeClient) {}

      @OnReconcile()
      read() {
        return this.client.find(Secret, { name, namespace: 'default' });
      }
    }
    return TestCluster.start(operatorOf(Reader));
  };

  it('allow what is declared, and no other name', async () => {
    await using allowed = await reading('login');
    await using refused = await reading('other');
    for (const cluster of [allowed, refused]) await cluster.apply(Site, site('a'));
    await allowed.settle();
    await expect(refused.settle()).rejects.toThrow("@Permission(Secret, ['get'])");
  });

  it('fail the stop, if nothing has reported them', async () => {
    const cluster = await reading('other');
    await cluster
      .resolve(KubeClient)
      .list(ConfigMap)
      .catch(() => {});
    await expect(cluster.stop()).rejects.toThrow("@Permission(ConfigMap, ['list'])");
  });

  it('let an operator of one namespace finalize', async () => {
    @Controller(Site)
    @Owns(ConfigMap)
    class Local {
      @OnFinalize()
      release() {}
    }
    await using cluster = await TestCluster.start(operatorOf(Local), { namespaces: ['default'] });
    await cluster.apply(Site, site('a'));
    await cluster.settle();
    await cluster.delete(Site, 'a');
    await cluster.settle();
    expect(await cluster.list(Site)).toEqual([]);
  });
});

describe('TestCluster', () => {
  it('marks every workload ready, and refuses a kind that it cannot', async () => {
    await using cluster = await TestCluster.start(greeting);
    const template = { metadata: { labels: { a: 'b' } }, spec: { containers: [{ name: 'a', image: 'a' }] } };
    await cluster.apply(Deployment, {
      metadata: { name: 'a' },
      spec: { selector: { matchLabels: { a: 'b' } }, template },
    });
    await cluster.apply(Job, { metadata: { name: 'a' }, spec: { template } });
    await cluster.apply(Site, site('a'));
    await cluster.markReady();
    expect((await cluster.get(Deployment, 'a')).status.readyReplicas).toBe(1);
    expect((await cluster.get(Job, 'a')).status.succeeded).toBe(1);
    await expect(cluster.markReady(Site, 'a')).rejects.toThrow('Use setStatus');
  });

  it('holds objects to the schema of a CRD that it is given', async () => {
    const Gauge = defineKind('kit.example.org/v1', 'Gauge', 'gauges');
    const openAPIV3Schema = { type: 'object', properties: { level: { type: 'integer' } } };
    const spec = {
      group: Gauge.group,
      scope: 'Namespaced',
      names: { kind: 'Gauge', plural: 'gauges' },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    };
    await using cluster = await TestCluster.start(greeting, {
      crds: [{ metadata: { name: 'gauges.kit.example.org' }, spec }],
    });
    await expect(cluster.client.create(Gauge, { metadata: { name: 'a' }, level: 'high' })).rejects.toThrow('level');
  });

  it('starts at the given time', async () => {
    await using cluster = await greetedBy(() => 'hi', { now: new Date('2030-01-01T00:00:00Z') });
    expect((await cluster.get(Site, 'a')).metadata.creationTimestamp).toBe('2030-01-01T00:00:00Z');
  });

  it('refuses what it cannot do faithfully, naming the real backend', async () => {
    await using cluster = await TestCluster.start(greeting);
    await expect(cluster.client.patch(Deployment, 'a', {}, { subresource: 'scale' })).rejects.toThrow(
      "{ backend: 'real' }",
    );
  });

  it('refuses a misspelt option, a wrong operator, and use after stop', async () => {
    await expect(TestCluster.start(greeting, { provider: [] })).rejects.toThrow('There is no option provider.');
    await expect(TestCluster.start(greeting, { backend: 'kind' })).rejects.toThrow('There is no backend kind.');
    await expect(TestCluster.start(Greeting)).rejects.toThrow('This is not an Operator.');
    const cluster = await TestCluster.start(greeting);
    await Promise.all([cluster.stop(), cluster.stop()]);
    await expect(cluster.settle()).rejects.toThrow('has been stopped');
    await expect(cluster.list(Site)).rejects.toThrow('has been stopped');
  });

  it('passes on the error of a start hook', async () => {
    const useValue = { onStart: () => Promise.reject(new Error('No database.')) };
    await expect(TestCluster.start(greeting, { providers: [{ provide: Greeter, useValue }] })).rejects.toThrow(
      'No database.',
    );
  });
});
