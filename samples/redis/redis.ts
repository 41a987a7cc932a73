import { IsIn, IsInt, IsString, Max, Min } from 'class-validator';
import { CustomResource, Field, Immutable, PrinterColumn, Resource, ResourceStatus, Spec, Status } from 'kindsmith';

export class RedisSpec {
  @Field({ description: 'One server, or a primary with replicas that take over when it fails.' })
  @PrinterColumn('Mode')
  @Immutable()
  @IsIn(['standalone', 'replication'])
  mode: 'standalone' | 'replication' = 'standalone';

  @Field({ description: 'Number of servers in replication mode, the primary included.' })
  @IsInt()
  @Min(1)
  replicas = 3;

  @Field({ description: 'The Redis image to run.' })
  @IsString()
  image = 'redis:8-alpine';

  @Field({ description: 'The port of each server, and of the Services.' })
  @Immutable()
  @IsInt()
  @Min(1)
  @Max(65_535)
  port = 6379;

  @Field({ description: 'The size of the volume of each server.', type: 'quantity' })
  @Immutable()
  storage = '1Gi';
}

export class RedisStatus extends ResourceStatus {
  @Field({ description: 'In replication mode, the pod that takes writes.' })
  @PrinterColumn('Primary')
  @IsString()
  primary?: string;
}

@CustomResource({ group: 'cache.example.com', version: 'v1', plural: 'redises' })
export class Redis extends Resource {
  @Spec() spec!: RedisSpec;
  @Status() status!: RedisStatus;
}
