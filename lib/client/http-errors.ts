import type { IncomingMessage } from 'node:http';
import { ApiError, type ApiStatus } from '../api/api-error.js';
import { InputError, messageOf } from '../input-error.js';

/** The API server gave no complete answer. A write may or may not have been stored. */
export class ConnectionError extends InputError {
  override name = 'ConnectionError';

  constructor(server: string, cause: unknown) {
    const code = (cause as { code?: string }).code ?? '';
    const fix = /CERT|SIGNATURE|SSL|TLS/.test(code)
      ? "Check the kubeconfig's server, certificate authority and client certificate."
      : 'Check that the cluster is running and that the kubeconfig and context are the right ones.';
    // A name with several addresses fails with an AggregateError, which has no message.
    const what = messageOf((cause as Partial<AggregateError>).errors?.[0] ?? cause).split('\n')[0];
    super(`Cannot reach the API server at ${server}: ${what}. ${fix}`, { cause });
  }
}

/** The error for an answer outside 2xx, whose body is a `Status` unless a proxy or a bare handler wrote it. */
export function refusalOf({ statusCode: code = 0, statusMessage, headers }: IncomingMessage, body: string): ApiError {
  const status = parseStatus(body) ?? {
    reason: code === 404 ? 'NotFound' : undefined,
    message: `The API server answered ${code}: ${body.slice(0, 200).replace(/\s+/g, ' ').trim() || statusMessage}`,
  };
  if (code === 401)
    status.message = "The API server refused the credentials (401). Log in again, or check the kubeconfig's user.";
  const retryAfterSeconds = /^\d+$/.test(headers['retry-after'] ?? '') ? Number(headers['retry-after']) : undefined;
  return new ApiError({ ...status, code, details: { retryAfterSeconds, ...status.details } });
}

function parseStatus(body: string): Partial<ApiStatus> | undefined {
  try {
    const status = JSON.parse(body) as ApiStatus & { kind?: string };
    return status.kind === 'Status' ? status : undefined;
  } catch {
    return undefined;
  }
}
