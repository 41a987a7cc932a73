import { hasCode } from '../api/api-error.js';
import { resourceName, type AnyObject, type Kind } from '../api/kind.js';
import type { KubeClient } from '../client/kube-client.js';
import type { ListOptions } from '../client/options.js';
import type { Clock } from '../clock.js';
import { InputError, messageOf } from '../input-error.js';
import type { Logger } from '../logger.js';
import { backoff } from '../queue/backoff.js';
import type { Replica } from './replica.js';

/** The server sends a bookmark each minute, so a watch that is silent for longer has probably died unnoticed. */
const SILENCE = 75_000;
const WATCH_SECONDS = 290;
/** A watch that lasted this long was healthy, and is resumed without a pause. */
const HEALTHY = 5_000;
/** How often to look for a kind that is not served. */
const ABSENT_POLL = 5_000;

export interface FollowOptions {
  client: KubeClient;
  kind: Kind<AnyObject>;
  query: Pick<ListOptions, 'selector' | 'metadataOnly'>;
  optional: boolean;
  clock: Clock;
  log: Logger;
  /** Hears, after each list, whether the server has the kind. */
  onServed(served: boolean): void;
}

/** Lists and then watches into a replica, until stopped: it resumes where it can, and lists again where it must. */
export class Follower {
  /** Resolves after the first list. Rejects, and ends the follower, where trying again could not help. */
  readonly synced: Promise<void>;
  private stopped = false;
  /** Ends the current request or pause. */
  private step = new AbortController();

  constructor(
    readonly replica: Replica,
    private readonly options: FollowOptions,
  ) {
    this.synced = new Promise((resolve, reject) => void this.follow(resolve).then(resolve, reject));
  }

  /** Cuts a pause short. */
  retry(): void {
    this.step.abort();
  }

  stop(): void {
    this.stopped = true;
    this.step.abort();
  }

  private async follow(onSynced: () => void): Promise<void> {
    const { clock, log, kind, optional } = this.options;
    let state: 'unsynced' | 'stale' | 'current' = 'unsynced';
    let failures = 0;
    while (!this.stopped) {
      let watchedSince = Infinity;
      try {
        if (state !== 'current') await this.list();
        state = 'current';
        onSynced();
        watchedSince = clock.monotonic();
        if (!this.stopped) await this.watch();
      } catch (error) {
        if (this.stopped) return;
        if (hasCode(error, 404) && optional) {
          state = 'stale';
          await this.replica.relist([]);
          this.options.onServed(false);
          onSynced();
          await this.pause(ABSENT_POLL);
          continue;
        }
        if (state === 'unsynced' && (error instanceof InputError || hasCode(error, 400, 401, 403, 404))) {
          throw hasCode(error, 404) ? notServed(kind) : error;
        }
        // 410: our version is too old to resume from. 504: it is too new, as after a restore of etcd.
        if (state === 'current' && hasCode(error, 404, 410, 504)) state = 'stale';
        const fields = { resource: resourceName(kind), namespace: this.replica.namespace, error: messageOf(error) };
        log[hasCode(error, 410) || this.step.signal.aborted ? 'debug' : 'warn']('Watch interrupted', fields);
      }
      failures = clock.monotonic() - watchedSince >= HEALTHY ? 0 : failures + 1;
      if (failures > 0) await this.pause(backoff(failures, 250, 30_000));
    }
  }

  private async list(): Promise<void> {
    const { client, kind, query } = this.options;
    const { signal } = (this.step = new AbortController());
    await this.replica.relist(client.pages(kind, { ...query, namespace: this.replica.namespace, signal }));
    this.options.onServed(true);
  }

  private async watch(): Promise<void> {
    const { client, kind, query, clock } = this.options;
    const { replica } = this;
    const step = (this.step = new AbortController());
    let heard = clock.monotonic();
    const listen = (): void => {
      const left = heard + SILENCE - clock.monotonic();
      if (left > 0) cancel = clock.after(left, listen);
      else step.abort(new Error('The watch fell silent.'));
    };
    let cancel = clock.after(SILENCE, listen);
    const onBookmark = (version: string): void => {
      heard = clock.monotonic();
      replica.position = version;
    };
    const { namespace, position: resourceVersion } = replica;
    const options = { ...query, namespace, resourceVersion, timeoutSeconds: WATCH_SECONDS, onBookmark };
    try {
      await client.watch(kind, { ...options, signal: step.signal }, (event) => {
        heard = clock.monotonic();
        replica.observe(event);
      });
    } finally {
      cancel();
    }
  }

  private async pause(delay: number): Promise<void> {
    if (this.stopped) return;
    this.step = new AbortController();
    await this.options.clock.sleep(delay, this.step.signal).catch(() => {});
  }
}

function notServed({ kind, apiVersion }: Kind): InputError {
  return new InputError(
    `The cluster does not serve ${kind} in ${apiVersion}. Install its CRD, or mark the kind { optional: true }.`,
  );
}
