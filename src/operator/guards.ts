import { parseJson } from '../../lib/api/json.js';
import { intercept, isWrite, type Transport } from '../../lib/client/transport.js';
import { currentPass } from '../reconcile/current-pass.js';
import { isSecret } from '../reconcile/secrets.js';

/**
 * The transport of everything but the election. `mayWrite` throws once this process must not write, and `halted`
 * aborts then, so that a write that is still waiting for a connection is never sent either.
 */
export function guarded(inner: Transport, mayWrite: () => void, halted: AbortSignal): Transport {
  return intercept(inner, async (request) => {
    const pass = currentPass();
    if (isWrite(request)) {
      mayWrite();
      const ours = pass?.signal ?? halted;
      ours.throwIfAborted();
      request = {
        ...request,
        background: pass?.background,
        signal: request.signal && request.signal !== ours ? AbortSignal.any([request.signal, ours]) : ours,
      };
    }
    if (!pass || !isSecret(request.kind)) return inner.send(request);
    // A handler can also reach Secrets through the injected client.
    if (request.body) pass.secrets.track(request.kind, parseJson<object>(request.body));
    const text = await inner.send(request);
    const answer = parseJson<{ items?: object[] }>(text);
    for (const secret of answer.items ?? [answer]) pass.secrets.track(request.kind, secret);
    return text;
  });
}
