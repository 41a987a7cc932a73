import { recording, type ClassOrPropertyDecorator } from './declaration.js';
import type { FieldOptions } from './resource-options.js';

/**
 * Says what class-validator cannot. On a class, it holds for every field of that class's type.
 *
 * @example
 * @Field({ description: 'Extra labels.', values: 'string' })
 * labels: Record<string, string> = {};
 */
export function Field(options: FieldOptions = {}): ClassOrPropertyDecorator {
  return recording({ decorator: 'Field', options });
}
