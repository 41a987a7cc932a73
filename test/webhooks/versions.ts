import { Converts, CustomResource, Field, Operator, Resource, Spec } from 'kindsmith';
import { Conversion } from '../../src/webhooks/conversion.js';

/** One version of the kind Widget. `fields` has the options of `@Field` for each field of its spec. */
export function widgetClass(version, fields, options = {}) {
  class WidgetSpec {}
  for (const [name, field] of Object.entries(fields)) Field({ required: false, ...field })(WidgetSpec.prototype, name);
  @CustomResource({ group: 'example.com', version, kind: 'Widget', ...options })
  class Widget extends Resource {
    @Spec(() => WidgetSpec) spec;
  }
  return Widget;
}

/** A class for `webhooks` with one method for each `[decorator, function]`. */
export function webhookClass(methods) {
  class Hooks {}
  for (const [name, [decorate, method]] of Object.entries(methods)) {
    Hooks.prototype[name] = method;
    decorate(Hooks.prototype, name);
  }
  return Hooks;
}

const same = (spec) => spec;

/** Widget as `v1` and as `v2`, which is stored. `up` and `down` convert the spec. */
export function twoVersions({ v1, v2, up = same, down = same, group = 'example.com' }) {
  const [Old, New] = [widgetClass('v1', v1, { group }), widgetClass('v2', v2, { group, storage: true })];
  const Hooks = webhookClass({
    up: [Converts(Old, New), ({ spec }) => ({ spec: up(spec) })],
    down: [Converts(New, Old), ({ spec }) => ({ spec: down(spec) })],
  });
  const operator = new Operator({ name: group.split('.')[0], webhooks: [Hooks] });
  const conversion = new Conversion(operator.model, () => new Hooks());
  const convert = (object, version) => conversion.convert(object, `${group}/${version}`);
  return { Old, New, Hooks, operator, convert };
}

export const widget = (version, spec, metadata = {}) => ({
  apiVersion: `example.com/${version}`,
  kind: 'Widget',
  metadata: { name: 'a', namespace: 'shop', ...metadata },
  spec,
});

export const TEXT = { type: 'string' };
export const WHOLE = { type: 'integer' };
export const listOf = (properties, options = {}) => ({ items: { type: 'object', properties }, ...options });
