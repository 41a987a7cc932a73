import { Controller, OnReconcile, Owns, type Context, type Desired } from 'kindsmith';
import { Deployment } from 'kindsmith/kinds';
import { HelloApp } from './hello-app.js';
import { ImageResolver } from './image-resolver.js';

@Controller(HelloApp)
export class HelloAppController {
  constructor(private readonly images: ImageResolver) {}

  @Owns(Deployment)
  async deployment(app: HelloApp): Promise<Desired<Deployment>> {
    const labels = { app: app.metadata.name };
    const image = await this.images.resolve(app.spec.image);
    return {
      spec: {
        replicas: app.spec.size,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [{ name: 'app', image }] } },
      },
    };
  }

  @OnReconcile()
  report(app: HelloApp, ctx: Context): void {
    app.status.readyReplicas = ctx.child(Deployment)?.status?.readyReplicas ?? 0;
  }
}
