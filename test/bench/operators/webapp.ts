import { IsInt, IsString, Min } from 'class-validator';
import { Controller, CustomResource, OnReconcile, Operator, Owns, Resource, ResourceStatus } from 'kindsmith';
import { Spec, Status, type Context, type Desired } from 'kindsmith';
import { ConfigMap, Deployment, Service } from 'kindsmith/kinds';

export class WebAppSpec {
  @IsString()
  image!: string;

  @IsInt()
  @Min(0)
  replicas = 1;

  @IsString()
  message!: string;
}

export class WebAppStatus extends ResourceStatus {
  @IsInt()
  readyReplicas?: number;
}

@CustomResource({ group: 'bench.example.com', version: 'v1' })
export class WebApp extends Resource {
  @Spec() spec!: WebAppSpec;
  @Status() status!: WebAppStatus;
}

@Controller(WebApp)
export class WebAppController {
  @Owns(ConfigMap)
  config(app: WebApp): Desired<ConfigMap> {
    return { data: { message: app.spec.message } };
  }

  @Owns(Deployment)
  deployment(app: WebApp): Desired<Deployment> {
    const { name } = app.metadata;
    const containers = [{ name: 'app', image: app.spec.image, envFrom: [{ configMapRef: { name } }] }];
    return {
      spec: {
        replicas: app.spec.replicas,
        selector: { matchLabels: { app: name } },
        template: { metadata: { labels: { app: name } }, spec: { containers } },
      },
    };
  }

  @Owns(Service)
  service(app: WebApp): Desired<Service> {
    return {
      spec: { clusterIP: 'None', selector: { app: app.metadata.name }, ports: [{ port: 80, targetPort: 8080 }] },
    };
  }

  @OnReconcile()
  report(app: WebApp, ctx: Context): void {
    app.status.readyReplicas = ctx.child(Deployment)?.status?.readyReplicas ?? 0;
  }
}

export default new Operator({ name: 'webapp', controllers: [WebAppController] });
