import { IsInt, IsString, Min } from 'class-validator';
import { CustomResource, Field, Resource, ResourceStatus, Spec, Status } from 'kindsmith';

export class MemcachedSpecV1alpha1 {
  @Field({ description: 'Number of memcached pods.' })
  @IsInt()
  @Min(0)
  replicas = 1;
}

export class MemcachedStatusV1alpha1 extends ResourceStatus {
  @Field({ description: 'Names of the memcached pods.' })
  @IsString({ each: true })
  nodes?: string[];
}

@CustomResource({
  group: 'cache.example.com',
  version: 'v1alpha1',
  kind: 'Memcached',
  plural: 'memcacheds',
  deprecated: true,
})
export class MemcachedV1alpha1 extends Resource {
  @Spec() spec!: MemcachedSpecV1alpha1;
  @Status() status!: MemcachedStatusV1alpha1;
}
