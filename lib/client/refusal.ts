import { ApiError } from '../api/api-error.js';
import { keyOf, resourceName } from '../api/kind.js';
import type { ApiRequest } from './transport.js';

/** Rewords a refusal where the server's own words would leak a secret or leave the fix unsaid. */
export function explainRefusal(error: unknown, request: ApiRequest): unknown {
  if (!(error instanceof ApiError)) return error;
  const { verb, kind, subresource, namespace, name = '' } = request;
  const { code, reason } = error;
  if (code === 403 && /cannot \w+ resource/.test(error.message)) {
    // An apply to an absent object also needs `create`, so the verb is the server's, not the request's.
    const missing = /cannot (\w+) resource/.exec(error.message)?.[1] ?? verb;
    const resource = resourceName(kind) + (subresource ? `/${subresource}` : '');
    const options = subresource ? `, { subresource: '${subresource}' }` : '';
    const message =
      `Missing permission to ${missing} ${resource}${namespace ? ` in namespace ${namespace}` : ''}. ` +
      `Add @Permission(${kind.kind}, ['${missing}']${options}) to the class that makes this call, ` +
      `or apply the current manifests. (${error.message})`;
    return new ApiError({ code, reason, message });
  }
  // The server echoes the values that it refuses, and so may a webhook.
  if (resourceName(kind) !== 'secrets' || request.body === undefined || [401, 404, 409, 429].includes(code))
    return error;
  const causes = error.causes.map(({ field = '', reason = 'Invalid' }) => ({ field, reason }));
  const fields = causes.map((cause) => `${cause.field}: ${cause.reason}`).join(', ') || reason;
  const message = `Secret ${keyOf({ namespace, name })} was refused with ${code} (${fields}). Its values are withheld.`;
  return new ApiError({ code, reason, message, details: { causes } });
}
