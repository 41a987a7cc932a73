import { exitAfter } from './exit.js';
import { addRunFlags, startOptionsOf, type RunFlags } from './flags.js';
import { keepHeapSmall } from './heap.js';
import type { StartOptions } from './options.js';

/** An `Operator`, which imports this module. */
interface Runnable {
  readonly name: string;
  start(options: StartOptions): Promise<{ stopped: Promise<void> }>;
  stop(): Promise<void>;
}

/** Runs until SIGTERM or SIGINT, and resolves after a clean shutdown. A second signal ends the process at once. */
export async function runProcess(operator: Runnable, options: StartOptions): Promise<void> {
  let signalled = false;
  const onSignal = (): void => {
    if (signalled) process.exit(1);
    signalled = true;
    void operator.stop();
  };
  process.on('SIGTERM', onSignal).on('SIGINT', onSignal);
  // An operator with no controller has no watch to keep the process alive.
  const alive = setInterval(() => {}, 2 ** 30);
  try {
    keepHeapSmall();
    const { stopped } = await operator.start(options);
    await stopped;
  } catch (error) {
    if (!signalled) throw error;
  } finally {
    clearInterval(alive);
    process.off('SIGTERM', onSignal).off('SIGINT', onSignal);
  }
}

export async function runWithFlags(operator: Runnable, argv: readonly string[]): Promise<void> {
  const { Command } = await import('commander');
  const flags = addRunFlags(new Command(operator.name)).parse(argv, { from: 'user' }).opts<RunFlags>();
  await exitAfter(runProcess(operator, startOptionsOf(flags)));
}
