import { IsInt, IsString } from 'class-validator';
import { Controller, CustomResource, Operator, Owns, Resource, ResourceStatus, Spec, Status } from 'kindsmith';
import type { Desired } from 'kindsmith';
import { ConfigMap } from 'kindsmith/kinds';

class FleetSpec {
  @IsInt() members!: number;
  @IsString() message!: string;
}

@CustomResource({ group: 'bench.example.com', version: 'v1' })
class Fleet extends Resource {
  @Spec() spec!: FleetSpec;
  @Status() status!: ResourceStatus;
}

@Controller(Fleet)
class FleetController {
  @Owns(ConfigMap)
  members({ metadata, spec }: Fleet): Desired<ConfigMap>[] {
    return Array.from({ length: spec.members }, (_, index) => ({
      metadata: { name: `${metadata.name}-${index}` },
      data: { message: spec.message },
    }));
  }
}

export default new Operator({ name: 'fleet', controllers: [FleetController] });
