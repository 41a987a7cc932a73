/**
 * A mistake that the user can mend. The message is one line that says where, what and how, so commands print it
 * without a stack trace.
 */
export class InputError extends Error {
  override name = 'InputError';
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  // Not `instanceof Error`: under jest, Node's own errors come from another realm.
  const message = (error as { message?: unknown } | null | undefined)?.message;
  return typeof message === 'string' && message !== '' ? message : String(error);
}
