// A kind for the kit's own tests, and the shortest way to an operator for it.
import { IsInt, IsOptional, IsString, Min } from 'class-validator';
import { CustomResource, Operator, Resource, ResourceStatus, Spec, Status } from 'kindsmith';

export class SiteSpec {
  @IsString()
  text = 'hello';

  @IsInt()
  @Min(0)
  size = 1;

  @IsOptional()
  @IsString()
  mode?: string;
}

export class SiteStatus extends ResourceStatus {
  @IsString()
  note?: string;

  @IsInt()
  passes?: number;
}

@CustomResource({ group: 'kit.example.com', version: 'v1' })
export class Site extends Resource {
  @Spec() spec!: SiteSpec;
  @Status() status!: SiteStatus;
}

export const BACKENDS = ['memory', 'real'] as const;

export const operatorOf = (controller, more = {}) => new Operator({ name: 'kit', controllers: [controller], ...more });

export const site = (name, spec = {}) => ({ metadata: { name }, spec });

export const namesOf = (objects) => objects.map(({ metadata }) => metadata.name);
