import { randomBytes } from 'node:crypto';
import { Controller, OnReconcile, Owns, requeueAfter, Watches } from 'kindsmith';
import type { Context, Desired, Requeue } from 'kindsmith';
import { ConfigMap, Pod, Secret, Service, StatefulSet } from 'kindsmith/kinds';
import { Failover } from './failover.js';
import { Redis } from './redis.js';

const APP = { 'app.kubernetes.io/name': 'redis' };

function labelsOf({ metadata }: Redis): Record<string, string> {
  return { ...APP, 'app.kubernetes.io/instance': metadata.name };
}

@Controller(Redis)
@Watches(Pod, { selector: APP })
export class RedisController {
  constructor(private readonly failover: Failover) {}

  @Owns(Secret, { createOnly: true })
  password(): Desired<Secret> {
    return { stringData: { password: randomBytes(24).toString('hex') } };
  }

  @Owns(ConfigMap)
  config({ spec }: Redis): Desired<ConfigMap> {
    const lines = [`port ${spec.port}`, 'appendonly yes'];
    // Each server starts as a replica of nobody, and takes no write until the operator promotes it.
    if (spec.mode === 'replication') lines.push('replicaof 127.0.0.1 0');
    return { data: { 'redis.conf': `${lines.join('\n')}\n` } };
  }

  @Owns(Service)
  headless(redis: Redis): Desired<Service> {
    const spec = { clusterIP: 'None', selector: labelsOf(redis), ports: [{ port: redis.spec.port }] };
    return { metadata: { name: `${redis.metadata.name}-headless` }, spec };
  }

  @Owns(Service)
  client({ metadata, spec, status }: Redis): Desired<Service> {
    const selector = { 'statefulset.kubernetes.io/pod-name': status.primary ?? `${metadata.name}-0` };
    return { spec: { selector, ports: [{ port: spec.port }] } };
  }

  @Owns(StatefulSet, { after: ['password', 'config'] })
  servers(redis: Redis, ctx: Context): Desired<StatefulSet> {
    const { mode, replicas, image, port, storage } = redis.spec;
    const { name } = redis.metadata;
    const labels = labelsOf(redis);
    const container = {
      name: 'redis',
      image,
      args: ['/etc/redis/redis.conf', '--requirepass', '$(PASSWORD)', '--masterauth', '$(PASSWORD)'],
      env: [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name, key: 'password' } } }],
      workingDir: '/data',
      readinessProbe: { tcpSocket: { port }, periodSeconds: 2 },
      volumeMounts: [
        { name: 'config', mountPath: '/etc/redis' },
        { name: 'data', mountPath: '/data' },
      ],
    };
    const annotations = { 'cache.example.com/config': ctx.checksum(ctx.child(ConfigMap), ctx.child(Secret)) };
    return {
      spec: {
        replicas: mode === 'standalone' ? 1 : replicas,
        serviceName: `${name}-headless`,
        podManagementPolicy: 'Parallel',
        selector: { matchLabels: labels },
        template: {
          metadata: { labels, annotations },
          spec: { containers: [container], volumes: [{ name: 'config', configMap: { name } }] },
        },
        volumeClaimTemplates: [
          {
            metadata: { name: 'data' },
            spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } },
          },
        ],
      },
    };
  }

  @OnReconcile()
  async keepPrimary(redis: Redis, ctx: Context): Promise<Requeue | undefined> {
    if (redis.spec.mode === 'standalone') return undefined;
    await this.failover.run(redis, await ctx.list(Pod, { selector: labelsOf(redis) }), ctx);
    // A server can change its role with no event in Kubernetes.
    return requeueAfter('10s');
  }
}
