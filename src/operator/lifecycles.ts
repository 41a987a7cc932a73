import { InputError, messageOf } from '../../lib/input-error.js';
import type { Logger } from '../../lib/logger.js';
import type { Lifecycle } from './provider.js';

/** Runs start hooks once each, and the stop hooks of whatever has started, in reverse. */
export class Lifecycles {
  private readonly started = new Set<Lifecycle>();

  constructor(private readonly log: Logger) {}

  async start(instances: readonly unknown[]): Promise<void> {
    for (const instance of instances as (Lifecycle | null | undefined)[]) {
      if (!instance || this.started.has(instance)) continue;
      try {
        if (typeof instance.onStart === 'function') await instance.onStart();
      } catch (error) {
        throw new InputError(`${instance.constructor.name}.onStart failed: ${messageOf(error)}`, { cause: error });
      }
      this.started.add(instance);
    }
  }

  /** Stops all but `spared`. One hook that throws does not keep the others from running. */
  async stop(spared: readonly unknown[] = []): Promise<void> {
    for (const instance of [...this.started].reverse()) {
      if (spared.includes(instance)) continue;
      this.started.delete(instance);
      try {
        if (typeof instance.onStop === 'function') await instance.onStop();
      } catch (error) {
        this.log.error(`${instance.constructor.name}.onStop failed`, { error });
      }
    }
  }
}
