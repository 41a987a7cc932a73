import { IsInt, IsString, Min } from 'class-validator';
import { CustomResource, Field, PrinterColumn, Resource, ResourceStatus, Spec, Status } from 'kindsmith';

export class HelloAppSpec {
  @Field({ description: 'Container image to run.' })
  @IsString()
  image!: string;

  @Field({ description: 'Number of pods.' })
  @IsInt()
  @Min(0)
  size = 1;
}

export class HelloAppStatus extends ResourceStatus {
  @PrinterColumn('Available')
  @IsInt()
  readyReplicas?: number;
}

@CustomResource({ group: 'apps.example.com', version: 'v1' })
export class HelloApp extends Resource {
  @Spec() spec!: HelloAppSpec;
  @Status() status!: HelloAppStatus;
}
