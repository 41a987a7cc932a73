import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { hasCode, unless } from '../../lib/api/api-error.js';
import { keyOf, type KubeObject } from '../../lib/api/kind.js';
import { EventsV1Event as Event } from '../../lib/api/kinds.js';
import { microTime } from '../../lib/api/micro-time.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { Clock } from '../../lib/clock.js';
import { messageOf } from '../../lib/input-error.js';
import type { Logger } from '../../lib/logger.js';
import { Recent } from '../../lib/recent.js';
import { outsidePass } from './current-pass.js';

// client-go's allowance for one object.
const BURST = 25;
const REFILL = 5 * 60_000;
const REMEMBERED = 4096;
const MOST_UNSENT = 10_000;
const SENDERS = 4;
// The API server's limits, in bytes.
const LONGEST_NOTE = 1024;
const LONGEST_WORD = 128;

export interface Occurrence {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

/** One Event object, which stands for every repeat of an occurrence. */
interface Series extends Occurrence {
  key: { name: string; namespace: string };
  regarding: Record<string, string | undefined>;
  first: Date;
  last: Date;
  count: number;
  stored: boolean;
  sending: boolean;
}

/** Sends Events in the background. They are a courtesy: one that cannot be sent is logged, and fails no pass. */
export class EventRecorder {
  private readonly series = new Recent<string, Series>(REMEMBERED);
  private readonly allowances = new Recent<string, { left: number; at: number }>(REMEMBERED);
  private readonly unsent = new Set<Series>();
  private readonly senders = new Set<Promise<void>>();

  constructor(private readonly options: { client: KubeClient; clock: Clock; log: Logger; component: string }) {}

  get busy(): boolean {
    return this.senders.size > 0;
  }

  record(about: KubeObject, { type, reason, message }: Occurrence): void {
    // Each type has its own allowance, so that chatter cannot silence a warning.
    const subject = `${about.metadata.uid ?? `${about.kind} ${keyOf(about.metadata)}`} ${type}`;
    const occurrence = { type, reason: cut(reason || 'Unknown', LONGEST_WORD), message: cut(message, LONGEST_NOTE) };
    const id = `${subject} ${occurrence.reason} ${occurrence.message}`;
    const series = this.series.get(id) ?? this.begin(about, occurrence);
    this.series.set(id, series);
    // A repeat that is not sent now is still counted, and shows in the next one that is.
    series.count++;
    series.last = this.options.clock.now();
    if (this.unsent.has(series) || this.unsent.size >= MOST_UNSENT || !this.allow(subject)) return;
    this.unsent.add(series);
    if (series.sending || this.senders.size >= SENDERS) return;
    const sender: Promise<void> = outsidePass(() => this.drain(() => this.senders.delete(sender)));
    this.senders.add(sender);
  }

  /** Resolves once everything recorded has been sent or given up. */
  async flush(): Promise<void> {
    while (this.busy) await Promise.all(this.senders);
  }

  private begin({ apiVersion, kind, metadata }: KubeObject, occurrence: Occurrence): Series {
    const { name, namespace, uid } = metadata;
    const now = this.options.clock.now();
    // Some kinds allow names that an Event may not have, such as `system:viewer`.
    const stem = /^[a-z\d]+([.-][a-z\d]+)*/.exec(name.slice(0, 200))?.[0] ?? 'event';
    // The server takes Events about cluster-scoped objects only in `default` or `kube-system`.
    const key = { name: `${stem}.${randomBytes(8).toString('hex')}`, namespace: namespace || 'default' };
    const regarding = { apiVersion, kind, name, namespace, uid };
    return { ...occurrence, key, regarding, first: now, last: now, count: 0, stored: false, sending: false };
  }

  private allow(subject: string): boolean {
    const at = this.options.clock.monotonic();
    const before = this.allowances.get(subject) ?? { left: BURST, at };
    const left = Math.min(BURST, before.left + (at - before.at) / REFILL);
    if (left >= 1) this.allowances.set(subject, { left: left - 1, at });
    return left >= 1;
  }

  /** `retire` runs in the same tick as the last look at the queue, so that nothing slips in between. */
  private async drain(retire: () => void): Promise<void> {
    for (const series of this.unsent) {
      // Its own sender comes back to it, which keeps the counts in order.
      if (series.sending) continue;
      series.sending = true;
      while (this.unsent.delete(series)) await this.send(series).catch((error: unknown) => this.giveUp(series, error));
      series.sending = false;
    }
    retire();
  }

  private async send(event: Series): Promise<void> {
    const { client, component } = this.options;
    const { key, type, reason, regarding, count } = event;
    const series = count > 1 ? { count, lastObservedTime: microTime(event.last) } : undefined;
    // The server deletes an Event after an hour.
    if (event.stored && (await unless([404], client.patch(Event, key, { series })))) return;
    const created = client.create(Event, {
      metadata: key,
      eventTime: microTime(event.first),
      type,
      reason,
      action: reason,
      note: event.message,
      regarding,
      series,
      reportingController: component,
      reportingInstance: cut(`${component}-${hostname()}`, LONGEST_WORD),
    });
    // A conflict is an earlier create of ours whose answer was lost.
    await unless([409], created);
    event.stored = true;
  }

  private giveUp({ regarding, reason }: Series, error: unknown): void {
    // A namespace that is going or gone takes no new object, and nobody is left to read one.
    const expected = hasCode(error, 404) || /being terminated/.test(messageOf(error));
    const fields = { about: `${regarding.kind} ${regarding.name}`, reason, error: messageOf(error) };
    this.options.log[expected ? 'debug' : 'warn']('Cannot record an Event', fields);
  }
}

/** At most `bytes` of UTF-8, ending on a whole character. */
function cut(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const kept = new Uint8Array(bytes - '...'.length);
  // Decoded again, since a slice would keep the whole text in memory.
  return `${new TextDecoder().decode(kept.subarray(0, new TextEncoder().encodeInto(text, kept).written))}...`;
}
