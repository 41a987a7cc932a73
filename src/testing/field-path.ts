import { isObject, own } from '../../lib/api/json.js';

/** The value at a dotted path such as `spec.selector`. */
export function valueAt(object: unknown, path: string): unknown {
  return path.split('.').reduce((value, key) => (isObject(value) ? own(value, key) : undefined), object);
}
