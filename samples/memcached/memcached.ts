import { IsInt, IsOptional, IsString, Max, Min } from 'class-validator';
import { CustomResource, Field, PrinterColumn, Resource, ResourceStatus, Spec, Status } from 'kindsmith';

export class MemcachedSpec {
  @Field({ description: 'Number of memcached pods.' })
  @PrinterColumn('Size')
  @IsInt()
  @Min(0)
  size = 1;

  @Field({ description: 'The memcached image to run.' })
  @IsString()
  image = 'memcached:1.6-alpine';

  @Field({ description: 'Memory for items in each pod, in MiB.' })
  @IsInt()
  @Min(16)
  @Max(65_536)
  cacheMiB = 64;

  @Field({ description: 'Memory limit of each pod, in MiB. Default: a quarter more than cacheMiB.' })
  @IsOptional()
  @IsInt()
  limitMiB?: number;
}

export class MemcachedStatus extends ResourceStatus {
  @Field({ description: 'Names of the memcached pods.' })
  @IsString({ each: true })
  pods?: string[];
}

@CustomResource({ group: 'cache.example.com', version: 'v1', plural: 'memcacheds', storage: true })
export class Memcached extends Resource {
  @Spec() spec!: MemcachedSpec;
  @Status() status!: MemcachedStatus;
}
