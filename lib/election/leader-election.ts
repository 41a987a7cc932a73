import { hasCode } from '../api/api-error.js';
import { keyOf } from '../api/kind.js';
import { Lease } from '../api/kinds.js';
import { microTime } from '../api/micro-time.js';
import type { KubeClient } from '../client/kube-client.js';
import type { Clock } from '../clock.js';
import { InputError, messageOf } from '../input-error.js';
import type { Logger } from '../logger.js';

// client-go's timings. The gap between the first two is the time that a last write has to land.
const LEASE_SECONDS = 15;
const RENEW_DEADLINE = 10_000;
const RETRY_PERIOD = 2_000;
/** Short enough that one hung request leaves time for another. */
const ATTEMPT_DEADLINE = 5_000;

export interface ElectionOptions {
  client: KubeClient;
  clock: Clock;
  log: Logger;
  name: string;
  namespace: string;
  /** Different for each process, also for two on one host. */
  identity: string;
}

/**
 * One term of leadership, held on a Lease. A term that has ended never resumes.
 *
 * @example
 * await election.acquire(signal);
 * while (election.leading) await work();
 */
export class LeaderElection {
  /** Resolves when the term ends other than by `release` or `abandon`. */
  readonly lost: Promise<void>;
  private declareLost!: () => void;
  private readonly term = new AbortController();
  private leadsUntil = -Infinity;
  private cancelExpiry: (() => void) | undefined;
  /** Our own last write, which spares a renewal the read. */
  private held: Lease | undefined;
  /** Whether we ever sent a claim. Its answer may have been lost. */
  private claimed = false;
  /** Another's claim, timed on our clock from when we saw it change, since clocks differ between hosts. */
  private rival: { version: string | undefined; identity: string; until: number } | undefined;

  constructor(private readonly options: ElectionOptions) {
    this.lost = new Promise((resolve) => (this.declareLost = resolve));
  }

  /** Reads the clock, because after a long pause other code can run before the timer that ends the term. */
  get leading(): boolean {
    return this.options.clock.monotonic() < this.leadsUntil;
  }

  /** Resolves once this process leads, and renews from then on. Rejects with the signal's reason. */
  async acquire(signal: AbortSignal, onStandby?: () => void): Promise<void> {
    const { clock, log, identity } = this.options;
    const lease = keyOf(this.options);
    const wanted = AbortSignal.any([signal, this.term.signal]);
    for (let first = true; ; first = false) {
      try {
        if (await this.claim(wanted)) break;
        if (first) log.info('Standing by while another replica leads', { lease, leader: this.rival?.identity });
      } catch (error) {
        wanted.throwIfAborted();
        if (first && hasCode(error, 403, 404, 422)) {
          throw new InputError(`Cannot use the Lease ${lease}. Mend that, or pass --no-leader-elect: ${error.message}`);
        }
        if (!hasCode(error, 409)) log.warn('Cannot reach the Lease', { lease, error: messageOf(error) });
      }
      if (first) onStandby?.();
      await clock.sleep(RETRY_PERIOD * (1 + Math.random() / 5), wanted);
    }
    log.info('Became the leader', { lease, identity });
    void this.renew();
  }

  /** Ends the term and lets a standby take over at once. Call it only when no more writes can follow. */
  async release(): Promise<void> {
    const { client, log, identity } = this.options;
    const ours = this.claimed && !this.term.signal.aborted;
    this.abandon();
    // A renewal that was under way can still land, and make the first try conflict.
    for (let tries = ours ? 2 : 0; tries > 0; tries--) {
      try {
        return await this.attempt(undefined, async (signal) => {
          const lease = await client.find(Lease, this.options, { signal });
          if (lease?.spec?.holderIdentity !== identity) return;
          const spec = { ...lease.spec, holderIdentity: '', leaseDurationSeconds: 1 };
          await client.update(Lease, { ...lease, spec }, { signal });
        });
      } catch (error) {
        if (!hasCode(error, 409))
          return log.warn('Cannot release the Lease, so it will expire', { error: messageOf(error) });
      }
    }
  }

  /** Ends the term without a request, as a killed process would. */
  abandon(): void {
    this.leadsUntil = -Infinity;
    this.cancelExpiry?.();
    this.term.abort();
  }

  private async renew(): Promise<void> {
    const { clock, log } = this.options;
    const { signal } = this.term;
    while (!signal.aborted) {
      try {
        await clock.sleep(RETRY_PERIOD, signal);
        if (!this.leading || !(await this.claim(signal))) this.lose();
      } catch (error) {
        if (!signal.aborted) log.warn('Cannot renew the Lease', { error: messageOf(error) });
      }
    }
  }

  private lose(): void {
    if (this.term.signal.aborted) return;
    this.abandon();
    this.declareLost();
  }

  /** Takes or renews the Lease. Gives false when it is someone else's, or when the answer came too late to count. */
  private async claim(wanted: AbortSignal): Promise<boolean> {
    const { clock } = this.options;
    const renewing = this.leading;
    // A rival counts from when it sees our write, which is never before we began it.
    const deadline = clock.monotonic() + RENEW_DEADLINE;
    this.held = await this.attempt(wanted, (signal) => this.write(signal));
    wanted.throwIfAborted();
    const left = deadline - clock.monotonic();
    if (!this.held || left <= 0 || (renewing && !this.leading)) return false;
    this.leadsUntil = deadline;
    this.cancelExpiry?.();
    this.cancelExpiry = clock.after(left, () => this.lose());
    return true;
  }

  private async write(signal: AbortSignal): Promise<Lease | undefined> {
    const { client, clock, name, namespace, identity } = this.options;
    const held = this.held;
    this.held = undefined;
    const lease = held ?? (await client.find(Lease, this.options, { signal }));
    if (this.isRivals(lease)) return undefined;
    const now = microTime(clock.now());
    const before = lease?.spec;
    const takeover = before?.holderIdentity !== identity && {
      holderIdentity: identity,
      acquireTime: now,
      leaseTransitions: lease ? (before?.leaseTransitions ?? 0) + 1 : 0,
    };
    const spec = { ...before, ...takeover, leaseDurationSeconds: LEASE_SECONDS, renewTime: now };
    this.claimed = true;
    if (!lease) return client.create(Lease, { metadata: { name, namespace }, spec }, { signal });
    try {
      return await client.update(Lease, { ...lease, spec }, { signal });
    } catch (error) {
      // Someone changed the Lease. If they took it, the sooner we know the better.
      if (held && hasCode(error, 404, 409)) return this.write(signal);
      throw error;
    }
  }

  private isRivals(lease: Lease | undefined): boolean {
    const now = this.options.clock.monotonic();
    const version = lease?.metadata.resourceVersion;
    // The holder of a Lease that was deleted does not know yet, and goes on leading.
    const identity = lease ? lease.spec?.holderIdentity : this.rival?.identity;
    if (!identity || identity === this.options.identity) this.rival = undefined;
    else if (!this.rival || this.rival.version !== version)
      this.rival = { version, identity, until: now + (lease?.spec?.leaseDurationSeconds ?? LEASE_SECONDS) * 1000 };
    return this.rival !== undefined && now < this.rival.until;
  }

  private async attempt<T>(wanted: AbortSignal | undefined, requests: (signal: AbortSignal) => Promise<T>): Promise<T> {
    wanted?.throwIfAborted();
    // Not `AbortSignal.any`, which leaves a trace on the long-lived signal for every attempt.
    const attempt = new AbortController();
    const abort = (): void => attempt.abort(wanted?.reason ?? new Error('The API server did not answer in time.'));
    const cancel = this.options.clock.after(ATTEMPT_DEADLINE, abort);
    wanted?.addEventListener('abort', abort);
    try {
      return await requests(attempt.signal);
    } finally {
      cancel();
      wanted?.removeEventListener('abort', abort);
    }
  }
}
