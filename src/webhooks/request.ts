import type { Violation } from '../schema/json-schema.js';

export type Operation = 'CREATE' | 'UPDATE' | 'DELETE';

/**
 * The third argument of a validator or a mutator.
 *
 * @example
 * check(cache: Cache, old: Cache | undefined, request: AdmissionRequest): void {
 *   if (cache.spec.size === 1) request.warn('One replica is not highly available.');
 * }
 */
export interface AdmissionRequest {
  readonly operation: Operation;
  /** Who asks. */
  readonly user: { username: string; groups: string[]; uid?: string; extra?: Record<string, string[]> };
  /** Nothing will be stored, so the handler must have no side effect. */
  readonly dryRun: boolean;
  readonly subresource: string | undefined;
  /** Aborts when the handler's time is up. */
  readonly signal: AbortSignal;
  /** Shows a warning to the client, whether or not the write is allowed. */
  warn(message: string): void;
}

/**
 * Thrown by a validator or a mutator to refuse a write. With fields, clients show it as they show a schema violation.
 *
 * @example
 * throw new Denied('must be odd', { field: 'spec.size' });
 * throw new Denied([{ field: 'spec.min', message: 'is above spec.max' }, { field: 'spec.image', message: 'has no tag' }]);
 */
export class Denied extends Error {
  override name = 'Denied';
  readonly violations: readonly Violation[];

  constructor(reason: string | readonly Violation[], { field }: { field?: string } = {}) {
    const violations = typeof reason !== 'string' ? reason : field === undefined ? [] : [{ field, message: reason }];
    super(
      violations.map((one) => `${one.field}: ${one.message}`).join(', ') ||
        (typeof reason === 'string' ? reason : 'denied'),
    );
    this.violations = violations;
  }
}
