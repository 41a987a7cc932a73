import { STATUS_CODES } from 'node:http';
import { ApiError } from '../../lib/api/api-error.js';
import { resourceName, type Kind } from '../../lib/api/kind.js';
import { isWrite, type ApiRequest } from '../../lib/client/transport.js';

export type Verb = Exclude<ApiRequest['verb'], 'watch'> | 'apply';

/** Which of the operator's requests fail, and how. */
export interface Failure {
  /** Default: any write. */
  verb?: Verb;
  name?: string;
  /** Such as `status`. Default: any or none. */
  subresource?: string;
  /** The HTTP status. Default: 500. */
  code?: number;
  /** Default: 1. */
  times?: number;
}

export function verbOf({ verb, patchType }: ApiRequest): Verb {
  return patchType === 'apply' ? 'apply' : (verb as Verb);
}

/** The failures that a test has asked for. */
export class Faults {
  private readonly planned: (Failure & { resource: string; times: number })[] = [];
  private readonly thrown = new Set<ApiError>();

  plan(kind: Kind, failure: Failure): void {
    this.planned.push({ ...failure, resource: resourceName(kind), times: failure.times ?? 1 });
  }

  /** Throws if `request` is one that should fail. */
  check(request: ApiRequest): void {
    const failure = this.planned.find(
      ({ resource, verb, name = request.name, subresource = request.subresource, times }) =>
        times > 0 &&
        resource === resourceName(request.kind) &&
        (verb ? verb === verbOf(request) : isWrite(request)) &&
        name === request.name &&
        subresource === request.subresource,
    );
    if (!failure) return;
    failure.times--;
    this.fail(failure.code);
  }

  fail(code = 500): never {
    const reason = code === 500 ? 'InternalError' : code === 422 ? 'Invalid' : STATUS_CODES[code]?.replaceAll(' ', '');
    const error = new ApiError({ code, reason, message: `The test made this request fail with ${code}.` });
    this.thrown.add(error);
    throw error;
  }

  /** Whether a pass that threw `error` did so because of a failure made here. */
  excuses(error: unknown): boolean {
    const { message = '', cause, errors = [] } = (error ?? {}) as Partial<AggregateError>;
    for (const made of this.thrown) {
      // The client rewords whatever is said about a Secret.
      if (message.includes(made.message) || message.includes(`refused with ${made.code} (${made.reason})`)) return true;
    }
    return [cause ?? [], errors].flat().some((inner) => this.excuses(inner));
  }
}
