import { ApiError } from '../../lib/api/api-error.js';
import { keyOf, resourceName, type Kind } from '../../lib/api/kind.js';
import { explainRefusal } from '../../lib/client/refusal.js';
import type { ApiRequest } from '../../lib/client/transport.js';
import type { PassReport } from '../operator/options.js';
import { LABELS } from '../reconcile/marks.js';
import type { Write } from './describe.js';
import { Faults, verbOf } from './faults.js';
import { HotLoopDetector } from './hot-loop.js';
import { Unsupported } from './memory/refusals.js';

/** What `explore` makes happen at one write. */
export type Mishap = 'crash before' | 'crash after' | 'failure of';

/** What an operator has done in one test, across its restarts. */
export class Journal {
  readonly writes: Write[] = [];
  /** The kinds that the operator or the test has written to, booting apart. */
  readonly kinds = new Map<string, Kind>();
  readonly faults = new Faults();
  readonly loops = new HotLoopDetector();
  /** Goes up with every request and every pass. */
  activity = 0;
  inFlight = 0;
  /** The Event objects that the operator has written, oldest first. */
  readonly eventNames = new Set<string>();
  /** Asked at each write of an operator that has booted. */
  mishapAt: ((write: Write) => Mishap | undefined) | undefined;
  /** Set once a mishap has happened. From then on an error counts only if no retry overcomes it. */
  shaken = false;
  /** Set once the operator must not go on. */
  hotLoop: Error | undefined;
  /** The objects whose last pass will be tried again: it lost a race, or met a failure that the test made. */
  private readonly retrying = new Map<string, 'conflict' | 'fault'>();
  /** What fails the test even if a handler catches it. */
  private breach: unknown;
  private errors: { subject: string; error: unknown; overcome: boolean }[] = [];
  private readonly unresolved = new Map<string, Journal['errors']>();

  /** The test has written something. */
  prompted(kind: Kind): void {
    this.activity++;
    this.loops.reset();
    this.touched(kind);
  }

  booting(): void {
    this.activity++;
    this.loops.reset();
    this.retrying.clear();
    this.hotLoop = undefined;
  }

  /** Whether the outcome of some pass is still open, through no fault of the test's making. */
  owesRetry(allowErrors: boolean): boolean {
    if (this.hotLoop) return false;
    if (this.shaken) return this.retrying.size > 0 || (!allowErrors && this.unresolved.size > 0);
    return [...this.retrying.values()].includes('conflict');
  }

  touched(kind: Kind): void {
    if (!this.kinds.has(resourceName(kind))) this.kinds.set(resourceName(kind), kind);
  }

  sending(request: ApiRequest): Write {
    const { kind, namespace, name = '', subresource } = request;
    const write = { verb: verbOf(request), kind: kind.kind, namespace, name, ...(subresource && { subresource }) };
    this.writes.push(write);
    if (kind.kind === 'Event') this.eventNames.add(name);
    return write;
  }

  refused(request: ApiRequest, error: unknown): void {
    const denied = error instanceof ApiError && error.code === 403 && /cannot \w+ resource/.test(error.message);
    // Finalizing looks for children beyond the operator's namespaces, and takes a refusal to mean that there are none.
    if (denied && request.query?.labelSelector?.startsWith(LABELS.parentUid)) return;
    if (denied || error instanceof Unsupported) this.breach ??= explainRefusal(error, request);
  }

  passed(report: PassReport): void {
    const { controller, kind, outcome, error } = report;
    const subject = `${kind.kind} ${keyOf(report)} (controller ${controller})`;
    this.activity++;
    this.hotLoop ??= this.loops.passed(subject);
    this.retrying.delete(subject);
    if (outcome === 'conflict') this.retrying.set(subject, 'conflict');
    else if (outcome !== 'failed' && outcome !== 'permanent') {
      for (const entry of this.unresolved.get(subject) ?? []) entry.overcome = true;
      this.unresolved.delete(subject);
    } else if (!this.faults.excuses(error)) {
      const entry = { subject, error, overcome: false };
      this.errors.push(entry);
      if (!this.unresolved.get(subject)?.push(entry)) this.unresolved.set(subject, [entry]);
    } else if (outcome === 'failed') this.retrying.set(subject, 'fault');
  }

  /** Throws a missing permission, or a request that the backend cannot serve, that no call has reported yet. */
  throwBreach(): void {
    const { breach } = this;
    this.breach = undefined;
    if (breach) throw breach;
  }

  /** Throws the first thing that went wrong since the last call. `lasting` passes over what a retry has overcome. */
  throwErrors(which: 'any' | 'lasting' | 'none'): void {
    const first = this.errors.find(({ overcome }) => which === 'any' || !overcome);
    this.errors = [];
    this.unresolved.clear();
    this.throwBreach();
    if (this.hotLoop) throw this.hotLoop;
    if (first && which !== 'none') throw first.error;
  }
}
