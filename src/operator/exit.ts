import { InputError, messageOf } from '../../lib/input-error.js';

/** Ends the process when `work` does: a user's code may have left a timer or a connection open. */
export async function exitAfter(work: Promise<unknown>): Promise<never> {
  try {
    await work;
  } catch (error) {
    // A refusal by the server or the system has a code, and a stack that would tell the user nothing.
    const expected = error instanceof InputError || (error as { code?: unknown } | undefined)?.code !== undefined;
    console.error(expected ? `error: ${messageOf(error)}` : error);
    process.exitCode ||= 1;
  }
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  process.exit();
}
