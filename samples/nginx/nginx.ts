import { IsInt, IsString, Min } from 'class-validator';
import { CustomResource, Field, PrinterColumn, Resource, ResourceStatus, Spec, Status } from 'kindsmith';

export class NginxSpec {
  @Field({ description: 'The nginx image to run.' })
  @PrinterColumn('Image')
  @IsString()
  image = 'nginx:1.29';

  @Field({ description: 'Number of nginx pods.' })
  @PrinterColumn('Replicas')
  @IsInt()
  @Min(0)
  replicas = 1;
}

export class NginxStatus extends ResourceStatus {
  @Field({ description: 'The state in one word: Progressing or Available.' })
  @PrinterColumn('Reason')
  @IsString()
  reason?: string;

  @Field({ description: 'The state in a sentence.' })
  @PrinterColumn('Message')
  @IsString()
  message?: string;
}

@CustomResource({ group: 'web.example.com', version: 'v1', plural: 'nginxes', shortNames: ['ng'] })
export class Nginx extends Resource {
  @Spec() spec!: NginxSpec;
  @Status() status!: NginxStatus;
}
