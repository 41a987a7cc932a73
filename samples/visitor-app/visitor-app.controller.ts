import { Controller, findCondition, OnReconcile, Owns, type Context, type Desired } from 'kindsmith';
import { ConfigMap, Deployment, Service } from 'kindsmith/kinds';
import { VisitorApp } from './visitor-app.js';

function labelsOf({ metadata }: VisitorApp): Record<string, string> {
  return { 'app.kubernetes.io/name': 'visitor-app', 'app.kubernetes.io/instance': metadata.name };
}

@Controller(VisitorApp)
export class VisitorAppController {
  @Owns(ConfigMap)
  page({ spec }: VisitorApp): Desired<ConfigMap> {
    const text = spec.visitorMessage.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    return { data: { 'index.html': `<!doctype html><meta charset="utf-8"><h1>${text}</h1>\n` } };
  }

  @Owns(Deployment, { after: 'page' })
  deployment(app: VisitorApp, ctx: Context): Desired<Deployment> {
    const { replicas, image, port, resources } = app.spec;
    const labels = labelsOf(app);
    const container = {
      name: 'web',
      image,
      ports: [{ name: 'http', containerPort: port }],
      resources: { requests: { ...resources?.requests }, limits: { ...resources?.limits } },
      readinessProbe: { httpGet: { port: 'http' } },
      volumeMounts: [{ name: 'page', mountPath: '/usr/share/nginx/html' }],
    };
    return {
      spec: {
        replicas,
        selector: { matchLabels: labels },
        template: {
          metadata: { labels, annotations: { 'apps.example.com/page': ctx.checksum(ctx.child(ConfigMap)) } },
          spec: { containers: [container], volumes: [{ name: 'page', configMap: { name: app.metadata.name } }] },
        },
      },
    };
  }

  @Owns(Service)
  service(app: VisitorApp): Desired<Service> {
    return { spec: { selector: labelsOf(app), ports: [{ name: 'http', port: app.spec.port, targetPort: 'http' }] } };
  }

  @OnReconcile()
  report({ spec, status }: VisitorApp, ctx: Context): void {
    const deployment = ctx.child(Deployment);
    const stuck = deployment && findCondition(deployment, 'Progressing')?.status === 'False';
    status.replicas = deployment?.status?.replicas ?? 0;
    status.readyReplicas = deployment?.status?.readyReplicas ?? 0;
    status.phase = stuck ? 'Failed' : deployment && status.readyReplicas >= spec.replicas ? 'Running' : 'Pending';
  }
}
