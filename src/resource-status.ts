import type { Condition } from '../lib/api/conditions.js';
import { Field } from './decorators/field.js';
import { OWN_PATTERNS } from './schema/own-patterns.js';

/**
 * A status with the standard `conditions` and `observedGeneration`, which the controller keeps up to date.
 *
 * @example
 * class HelloAppStatus extends ResourceStatus {
 *   @IsInt() readyReplicas?: number;
 * }
 */
export class ResourceStatus {
  @Field({
    description: 'The latest observations of the state of this object.',
    required: false,
    listMapKeys: ['type'],
    items: {
      type: 'object',
      required: ['lastTransitionTime', 'message', 'reason', 'status', 'type'],
      properties: {
        lastTransitionTime: { description: 'When the status last changed.', type: 'string', format: 'date-time' },
        message: { description: 'Details, for people.', type: 'string', maxLength: 32_768 },
        observedGeneration: {
          description: 'The generation that this condition describes.',
          type: 'integer',
          format: 'int64',
          minimum: 0,
        },
        reason: {
          description: 'The cause, as one CamelCase word, for programs.',
          type: 'string',
          minLength: 1,
          maxLength: 1024,
          pattern: OWN_PATTERNS.reason,
        },
        status: { description: 'Whether the condition holds.', type: 'string', enum: ['True', 'False', 'Unknown'] },
        type: {
          description: 'The name of the condition: Ready, or example.com/Ready.',
          type: 'string',
          maxLength: 316,
          pattern: OWN_PATTERNS.conditionType,
        },
      },
    },
  })
  conditions?: Condition[];

  @Field({
    description: 'The generation that this status describes.',
    required: false,
    type: 'integer',
    format: 'int64',
  })
  observedGeneration?: number;
}
