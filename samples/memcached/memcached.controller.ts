import { Controller, OnFinalize, OnReconcile, Owns, Watches, type Context, type Desired } from 'kindsmith';
import { Deployment, Pod } from 'kindsmith/kinds';
import { Memcached } from './memcached.js';

const APP = { 'app.kubernetes.io/name': 'memcached' };

function labelsOf({ metadata }: Memcached): Record<string, string> {
  return { ...APP, 'app.kubernetes.io/instance': metadata.name };
}

@Controller(Memcached)
@Watches(Pod, { selector: APP })
export class MemcachedController {
  @Owns(Deployment)
  deployment(cache: Memcached): Desired<Deployment> {
    const { size, image, cacheMiB, limitMiB } = cache.spec;
    const labels = labelsOf(cache);
    const container = {
      name: 'memcached',
      image,
      args: [`--memory-limit=${cacheMiB}`],
      ports: [{ name: 'memcached', containerPort: 11211 }],
      // An object that was stored before the mutator came has no limit.
      resources: limitMiB ? { limits: { memory: `${limitMiB}Mi` } } : {},
    };
    return {
      spec: {
        replicas: size,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [container] } },
      },
    };
  }

  @OnReconcile()
  async report(cache: Memcached, ctx: Context): Promise<void> {
    const pods = await ctx.list(Pod, { selector: labelsOf(cache) });
    cache.status.pods = pods.map((pod) => pod.metadata.name);
  }

  @OnFinalize()
  announce({ spec }: Memcached, ctx: Context): void {
    ctx.event('Warning', 'Deleting', `The cache is being deleted, with the items in its ${spec.size} pods.`);
  }
}
