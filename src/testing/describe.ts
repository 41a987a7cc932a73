// How the test kit words writes and differences in its errors.
import { stringifyJson } from '../../lib/api/json.js';
import { keyOf, type AnyObject } from '../../lib/api/kind.js';
import { formatPath } from '../schema/navigate.js';
import type { Difference } from './differences.js';
import type { Verb } from './faults.js';

const LONGEST_VALUE = 300;

/** One write request of the operator. */
export interface Write {
  verb: Verb;
  /** Such as `Deployment`. */
  kind: string;
  namespace?: string | undefined;
  /** Empty where the server was to generate it. */
  name: string;
  subresource?: string | undefined;
  /** The HTTP status, if the request failed. */
  refused?: number;
}

export function describeWrite(write: Write): string {
  return `${write.verb} ${write.kind} ${keyOf(write)}${write.subresource ? ` (${write.subresource})` : ''}`;
}

export function describeValue(value: unknown): string {
  const text = value === undefined ? 'absent' : stringifyJson(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}...` : text;
}

export function describeDifference({ path, from, to }: Difference, secret: boolean): string {
  if (secret) return `${formatPath(path)} (its values are withheld)`;
  return `${formatPath(path)} (${describeValue(from)}, then ${describeValue(to)})`;
}

/** An object without what changes at every write. */
export function substanceOf(object: AnyObject): AnyObject {
  const { resourceVersion: _version, generation: _generation, managedFields: _managers, ...metadata } = object.metadata;
  return { ...object, metadata };
}
