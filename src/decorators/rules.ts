import type { ValidationRule } from '../schema/json-schema.js';
import { recording, type ClassOrPropertyDecorator } from './declaration.js';
import type { Class } from './resource-options.js';

type GroupDecorator<Member extends string> = (target: Class<{ [K in Member]?: unknown }>) => void;

/**
 * A CEL rule that the API server checks. `self` is the value of the property, or the object of the class.
 *
 * @example
 * @Rule('self.min <= self.max', { message: 'min must not exceed max' })
 * class Range {}
 */
export function Rule(rule: string, options: Omit<ValidationRule, 'rule'> = {}): ClassOrPropertyDecorator {
  return recording({ decorator: 'Rule', rule: { rule, ...options } });
}

/**
 * The API server refuses to change, set or remove the value once the object exists.
 *
 * @example
 * @Immutable() @IsString() storageClass!: string;
 */
export function Immutable(options: { message?: string } = {}): ClassOrPropertyDecorator {
  return recording({ decorator: 'Immutable', message: options.message });
}

/**
 * Exactly one of these properties must be set.
 *
 * @example
 * @ExactlyOneOf('git', 'image')
 * class Source {}
 */
export function ExactlyOneOf<Member extends string>(...members: Member[]): GroupDecorator<Member> {
  return recording({ decorator: 'ExactlyOneOf', members });
}

/**
 * No more than one of these properties may be set.
 *
 * @example
 * @AtMostOneOf('minAvailable', 'maxUnavailable')
 * class Budget {}
 */
export function AtMostOneOf<Member extends string>(...members: Member[]): GroupDecorator<Member> {
  return recording({ decorator: 'AtMostOneOf', members });
}

/**
 * One or more of these properties must be set.
 *
 * @example
 * @AtLeastOneOf('email', 'webhook')
 * class Receiver {}
 */
export function AtLeastOneOf<Member extends string>(...members: Member[]): GroupDecorator<Member> {
  return recording({ decorator: 'AtLeastOneOf', members });
}
