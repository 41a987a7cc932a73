import { ApiError } from '../../../lib/api/api-error.js';
import { resourceName, type Kind } from '../../../lib/api/kind.js';
import { InputError } from '../../../lib/input-error.js';
import type { Violation } from '../../schema/json-schema.js';

/** Something that the in-memory API cannot do as a real server would. */
export class Unsupported extends InputError {
  constructor(what: string) {
    super(`The in-memory API leaves out ${what}. Start this test's cluster with { backend: 'real' }.`);
  }
}

export function refusal(code: number, reason: string, message: string): ApiError {
  return new ApiError({ code, reason, message });
}

export function badRequest(message: string): ApiError {
  return refusal(400, 'BadRequest', message);
}

export function notFound(kind: Kind, name: string | undefined): ApiError {
  return refusal(404, 'NotFound', `${resourceName(kind)} "${name}" not found`);
}

export function conflict(kind: Kind, name: string | undefined, why: string): ApiError {
  return refusal(409, 'Conflict', `Operation cannot be fulfilled on ${resourceName(kind)} "${name}": ${why}`);
}

export function invalid(kind: Kind, name: string | undefined, violations: readonly Violation[]): ApiError {
  const faults = violations.map(({ field, message }) => `${field}: ${message}`).join(', ');
  const subject = `${kind.kind}${kind.group && `.${kind.group}`} "${name ?? ''}"`;
  return new ApiError({
    code: 422,
    reason: 'Invalid',
    message: `${subject} is invalid: ${violations.length > 1 ? `[${faults}]` : faults}`,
    details: { causes: violations.map((violation) => ({ reason: 'FieldValueInvalid', ...violation })) },
  });
}
