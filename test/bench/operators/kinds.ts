import { IsString } from 'class-validator';
import { Controller, CustomResource, Operator, Owns, Resource, ResourceStatus, Spec, Status } from 'kindsmith';
import type { Desired } from 'kindsmith';
import { ConfigMap } from 'kindsmith/kinds';

function controllerOf(kind: string) {
  class ThingSpec {
    @IsString() message!: string;
  }

  @CustomResource({ group: 'bench.example.com', version: 'v1', kind, plural: `${kind.toLowerCase()}s` })
  class Thing extends Resource {
    @Spec() spec!: ThingSpec;
    @Status() status!: ResourceStatus;
  }

  @Controller(Thing)
  class ThingController {
    @Owns(ConfigMap)
    config(thing: Thing): Desired<ConfigMap> {
      return { data: { message: thing.spec.message } };
    }
  }
  return Object.defineProperty(ThingController, 'name', { value: `${kind}Controller` });
}

const controllers = Array.from({ length: Number(process.env.BENCH_SIZE ?? 1) }, (_, index) =>
  controllerOf(`Thing${index}`),
);

export default new Operator({ name: 'kinds', controllers });
