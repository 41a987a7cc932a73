import { Type } from 'class-transformer';
import { IsIn, IsInt, IsString, Max, Min } from 'class-validator';
import { CustomResource, Field, PrinterColumn, Resource, ResourceStatus, Scale, Spec, Status } from 'kindsmith';

export class Amounts {
  @Field({ type: 'quantity', required: false }) cpu?: string;
  @Field({ type: 'quantity', required: false }) memory?: string;
}

export class Resources {
  @Field({ required: false }) @Type(() => Amounts) requests?: Amounts;
  @Field({ required: false }) @Type(() => Amounts) limits?: Amounts;
}

export class VisitorAppSpec {
  @Field({ description: 'Number of pods.' })
  @PrinterColumn('Replicas')
  @Scale()
  @IsInt()
  @Min(0)
  replicas = 1;

  @Field({ description: 'A web server that serves /usr/share/nginx/html.' })
  @IsString()
  image = 'nginx:1.29';

  @Field({ description: 'The port on which the image listens, and that of the Service.' })
  @IsInt()
  @Min(1)
  @Max(65_535)
  port = 80;

  @Field({ description: 'What visitors read. A change rolls the pods.' })
  @IsString()
  visitorMessage = 'Welcome!';

  @Field({ description: 'CPU and memory of each pod.', required: false })
  @Type(() => Resources)
  resources?: Resources;
}

export class VisitorAppStatus extends ResourceStatus {
  @Scale()
  @IsInt()
  replicas?: number;

  @PrinterColumn('Ready')
  @IsInt()
  readyReplicas?: number;

  @PrinterColumn('Phase')
  @IsIn(['Pending', 'Running', 'Failed'])
  phase?: 'Pending' | 'Running' | 'Failed';
}

@CustomResource({ group: 'apps.example.com', version: 'v1' })
export class VisitorApp extends Resource {
  @Spec() spec!: VisitorAppSpec;
  @Status() status!: VisitorAppStatus;
}
