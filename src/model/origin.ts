import type { Shape, ValueModel } from './field-types.js';
import type { ResourceModel } from './resource-types.js';

/**
 * `Class.property` for a path of JSON keys, in which lists and maps take no step. A path that goes on inside a
 * value that has no class gives the last property that has one.
 */
export function originOf(resource: ResourceModel, path: readonly string[]): string {
  let origin = resource.type.name;
  let shape: Shape | undefined = resource.shape;
  for (const key of path) {
    const field = shape?.fields.find(({ name }) => name === key);
    if (!field) break;
    origin = field.origin;
    shape = innerShape(field);
  }
  return origin;
}

function innerShape({ shape, element }: ValueModel): Shape | undefined {
  return element ? innerShape(element) : shape;
}
