import { ApiError } from '../../lib/api/api-error.js';
import { intercept, isWrite, type ApiRequest, type Transport } from '../../lib/client/transport.js';
import type { Clock } from '../../lib/clock.js';
import { boot } from '../operator/boot.js';
import type { BootOptions, Runtime } from '../operator/options.js';
import { currentPass } from '../reconcile/current-pass.js';
import { OPERATOR_NAMESPACE, type Launch } from './backend.js';
import type { Journal } from './journal.js';
import { BackgroundClock, ProcessClock } from './process-clocks.js';

/** What a request of a dead process gives: no `catch` or `finally` of a handler runs after a crash. */
const never = (): Promise<never> => new Promise(() => {});

/** One life of an operator under test, from boot to stop or crash. The journal hears of all that it does. */
export class OperatorProcess {
  /** Absent until it has booted. */
  runtime: Runtime | undefined;
  private readonly clock: ProcessClock;
  private readonly background = new BackgroundClock();
  private readonly interrupt = new AbortController();

  constructor(
    private readonly journal: Journal,
    time: Clock,
    private readonly onCrash: () => void,
  ) {
    this.clock = new ProcessClock(time);
  }

  get dead(): boolean {
    return this.clock.dead;
  }

  /** Whether it has work that needs no time to go by. */
  get working(): boolean {
    return !this.dead && (this.runtime?.active ?? 0) > this.clock.sleepers;
  }

  async start({ model, transport, options }: Launch, own: BootOptions): Promise<void> {
    this.runtime = await boot(model, {
      ...own,
      ...options,
      providers: [...(options?.providers ?? []), ...(own.providers ?? [])],
      connection: { transport: this.tapped(transport), namespace: OPERATOR_NAMESPACE },
      clock: this.clock,
      watchClock: this.background,
      leaderElect: false,
      signal: this.interrupt.signal,
      onPass: (report) => {
        this.journal.passed(report);
        // A loop that never leaves the microtask queue would not even let the test time out.
        if (this.journal.hotLoop) void this.stop();
      },
    });
  }

  /** Starts no further pass, and resolves once those in flight and the stop hooks are done. */
  async stop(): Promise<void> {
    this.interrupt.abort();
    await this.runtime?.stop();
    this.clock.dead = true;
  }

  /** Ends the grace that a shutdown is giving to a pass or a hook. */
  hurry(): void {
    this.background.hurry();
  }

  kill(): void {
    this.clock.dead = true;
    this.interrupt.abort();
    this.runtime?.kill();
  }

  private tapped(inner: Transport): Transport {
    const { journal } = this;
    const tapped = intercept(inner, async (request) => {
      if (this.dead) return never();
      request.signal?.throwIfAborted();
      journal.activity++;
      journal.inFlight++;
      try {
        const answer = await (isWrite(request) ? this.write(inner, request) : this.read(inner, request));
        if (!this.dead) return answer;
      } catch (error) {
        journal.refused(request, error);
        if (!this.dead) throw error;
      } finally {
        journal.inFlight--;
      }
      return never();
    });
    tapped.watch = (request, onLine) =>
      inner.watch(request, onLine).catch((error: unknown) => {
        journal.refused(request, error);
        throw error;
      });
    return tapped;
  }

  private read(inner: Transport, request: ApiRequest): Promise<string> {
    if (request.query?.dryRun === undefined) this.journal.faults.check(request);
    return inner.send(request);
  }

  private async write(inner: Transport, request: ApiRequest): Promise<string> {
    const { journal } = this;
    const write = journal.sending(request);
    const booting = !this.runtime && !currentPass();
    if (!booting) journal.touched(request.kind);
    const mishap = booting ? undefined : journal.mishapAt?.(write);
    try {
      if (mishap === 'crash before') return '';
      if (mishap === 'failure of') journal.faults.fail();
      journal.faults.check(request);
      // Without its signal, since a write that is given up half-way could be stored after the test has looked.
      const answer = await inner.send({ ...request, signal: undefined });
      journal.loops.wrote(write, answer);
      return answer;
    } catch (error) {
      if (error instanceof ApiError) write.refused = error.code;
      throw error;
    } finally {
      if (mishap && mishap !== 'failure of') this.onCrash();
    }
  }
}
