import { CustomResource, Resource, Spec, Status } from 'kindsmith';
import { resourceModel } from '../../src/model/resource.js';

/** The model of a kind that has these classes as its spec and status. */
export function modelOf(spec, status?) {
  @CustomResource({ group: 'example.com', version: 'v1' })
  class Thing extends Resource {}
  Spec(spec)(Thing.prototype, 'spec');
  if (status) Status(status)(Thing.prototype, 'status');
  return resourceModel(Thing);
}

export const schemaOf = (spec) => modelOf(spec).schema.properties.spec;

/** A class `Sample` whose one property, `value`, has these decorators. */
export function classWith(...decorators) {
  class Sample {}
  for (const decorate of decorators) decorate(Sample.prototype, 'value');
  return Sample;
}

export const fieldWith = (...decorators) => schemaOf(classWith(...decorators)).properties.value;

export const thing = (spec, rest = {}) => ({
  apiVersion: 'example.com/v1',
  kind: 'Thing',
  metadata: { name: 'a' },
  spec,
  ...rest,
});

/** The paths of the fields that the model finds invalid. */
export const faultsOf = async (model, spec) => (await model.validate(thing(spec))).map(({ field }) => field);
