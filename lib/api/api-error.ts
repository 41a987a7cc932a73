/** One field that the API server found fault with. */
export interface StatusCause {
  reason?: string;
  message?: string;
  field?: string;
}

/** The body of a refusal. */
export interface ApiStatus {
  code: number;
  reason?: string;
  message?: string;
  details?: { name?: string; kind?: string; causes?: StatusCause[]; retryAfterSeconds?: number };
}

/**
 * A refusal by the API server.
 *
 * @example
 * if (error instanceof ApiError && error.reason === 'AlreadyExists') return;
 */
export class ApiError extends Error {
  override name = 'ApiError';
  /** The HTTP status, such as 404. */
  readonly code: number;
  /** The server's word for it, such as `NotFound`, `Conflict`, `AlreadyExists` or `Invalid`. */
  readonly reason: string;
  readonly causes: StatusCause[];
  readonly retryAfterSeconds: number | undefined;

  constructor(status: ApiStatus) {
    super(status.message ?? `The API server answered ${status.code}.`);
    this.code = status.code;
    this.reason = status.reason ?? 'Unknown';
    this.causes = status.details?.causes ?? [];
    this.retryAfterSeconds = status.details?.retryAfterSeconds;
  }
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

/** Gives `undefined` where the request is refused with one of `codes`. */
export async function unless<T>(codes: number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}
