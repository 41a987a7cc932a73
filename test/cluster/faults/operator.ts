import { randomUUID } from 'node:crypto';
import { IsInt, IsString } from 'class-validator';
import { Controller, CustomResource, OnFinalize, OnReconcile, Operator, Owns } from 'kindsmith';
import { Resource, ResourceStatus, Spec, Status } from 'kindsmith';
import { ConfigMap, Secret } from 'kindsmith/kinds';

class WidgetSpec {
  @IsInt() parts = 2;
  @IsString() text = 'first';
}

class WidgetStatus extends ResourceStatus {
  @IsString() text?: string;
}

@CustomResource({ group: 'faults.example.com', version: 'v1' })
export class Widget extends Resource {
  @Spec() spec!: WidgetSpec;
  @Status() status!: WidgetStatus;
}

/** A pass waits here for as long as a test has put a promise under its text. */
export const gates = new Map<string, Promise<void>>();

@Controller(Widget, { timeout: '20s' })
class WidgetController {
  @Owns(Secret, { createOnly: true })
  password() {
    return { stringData: { password: randomUUID() } };
  }

  @Owns(ConfigMap, { after: 'password' })
  async parts({ metadata, spec: { parts, text } }: Widget) {
    await gates.get(text);
    return Array.from({ length: parts }, (_, i) => ({ metadata: { name: `${metadata.name}-${i}` }, data: { text } }));
  }

  @OnReconcile()
  report({ spec, status }: Widget) {
    status.text = spec.text;
  }

  @OnFinalize()
  leave() {}
}

export default new Operator({ name: 'widgets', controllers: [WidgetController] });
