import { Controller, OnReconcile, Owns, type Context, type Desired } from 'kindsmith';
import { Deployment } from 'kindsmith/kinds';
import { Nginx } from './nginx.js';

@Controller(Nginx)
export class NginxController {
  @Owns(Deployment)
  deployment({ metadata, spec }: Nginx): Desired<Deployment> {
    const labels = { 'app.kubernetes.io/name': 'nginx', 'app.kubernetes.io/instance': metadata.name };
    const container = { name: 'nginx', image: spec.image, ports: [{ name: 'http', containerPort: 80 }] };
    return {
      spec: {
        replicas: spec.replicas,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [container] } },
      },
    };
  }

  @OnReconcile()
  report({ spec, status }: Nginx, ctx: Context): void {
    const ready = ctx.child(Deployment)?.status?.readyReplicas ?? 0;
    status.reason = ready >= spec.replicas ? 'Available' : 'Progressing';
    status.message = `${ready} of ${spec.replicas} pods are ready.`;
  }
}
