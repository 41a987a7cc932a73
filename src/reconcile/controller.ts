import { SpanStatusCode, trace } from '@opentelemetry/api';
import { keyOf, type AnyObject, type Kind, type ObjectKey } from '../../lib/api/kind.js';
import type { Change } from '../../lib/cache/store.js';
import { messageOf } from '../../lib/input-error.js';
import { backoff } from '../../lib/queue/backoff.js';
import { WorkQueue, type Lane } from '../../lib/queue/work-queue.js';
import type { ControllerMeter, PassResult, RuntimeMetrics } from '../operator/metrics.js';
import type { PassReport } from '../operator/options.js';
import { conclude, type Conclusion } from './conclude.js';
import { outsidePass, passStorage } from './current-pass.js';
import { identityOf } from './desired.js';
import type { ChildEvent } from './family.js';
import { parentKeyOf } from './marks.js';
import { Memory } from './memory.js';
import { Pass, type Surroundings } from './pass.js';
import { reconcile, type Findings } from './reconcile.js';
import { handles, isNews, parentKeys, wasEdited } from './waking.js';
import type { Interest, Watched } from './watched.js';

const tracer = trace.getTracer('kindsmith');

interface Running {
  readonly pass: Pass;
  /** Changes that came meanwhile. Whether they were the pass's own writes is known only when it ends. */
  readonly childEvents: ChildEvent[];
  readonly parentVersions: (string | undefined)[];
  /** Ends the wait for the handlers. */
  interrupt?: (reason: Error) => void;
}

/** One running controller: it turns changes into passes, and the end of a pass into the time of the next. */
export class RunningController {
  readonly queue: WorkQueue;
  private readonly meter: ControllerMeter;
  private readonly memories = new Map<string, Memory>();
  private readonly running = new Map<string, Running>();
  private killed = false;

  constructor(
    private readonly surroundings: Surroundings,
    metrics: RuntimeMetrics,
    private readonly onPass: ((report: PassReport) => void) | undefined,
  ) {
    const { model, sources, clock } = surroundings;
    const { name, concurrency } = model;
    this.meter = metrics.controller(name, { depth: () => this.queue.depth, workers: concurrency });
    this.queue = new WorkQueue({
      concurrency,
      clock,
      work: (key, waited, lane) => outsidePass(() => this.work(key, waited, lane)),
      onAdd: () => this.meter.added(),
    });
    sources.parents.store.onChange((change) => this.onParent(change));
    for (const informer of sources.children.values()) {
      informer.store.onChange((change) => this.onChild(informer.kind, change));
      informer.onServed(() => this.wake());
    }
    for (const watched of sources.watched) watched.informer.store.onChange((change) => this.onWatched(watched, change));
  }

  get kind(): Kind {
    return this.surroundings.model.kind;
  }

  /** Asks for a pass over one object, those of one name, or all. */
  wake(key?: ObjectKey): void {
    const { store } = this.surroundings.sources.parents;
    const text = typeof key === 'object' ? keyOf(this.kind.namespaced ? key : { name: key.name }) : key;
    if (text !== undefined && (text.includes('/') || !this.kind.namespaced)) return this.enqueue(text);
    for (const known of store.keys()) {
      if (text === undefined || known.endsWith(`/${text}`))
        this.queue.add(known, text === undefined ? 'backlog' : 'live');
    }
  }

  /** Starts no more passes, and lets those in flight neither write nor report. */
  kill(reason: Error): void {
    this.killed = true;
    this.queue.close();
    for (const running of this.running.values()) running.interrupt?.(reason);
  }

  private enqueue(key: string): void {
    if (this.surroundings.sources.parents.store.has(key)) this.queue.add(key);
  }

  private onParent({ key, before, after, initial }: Change): void {
    if (!after) return this.queue.withdraw(key) ? this.forget(key) : this.queue.add(key);
    if (after.metadata.finalizers?.includes('orphan')) this.memoryOf(key, after.metadata.uid).orphaning = true;
    if (!isNews(this.surroundings.model, before, after)) return;
    const running = this.running.get(key);
    // Our status write can only be told from news where every change counts as news.
    if (running && before && !this.surroundings.model.reportsStatus)
      running.parentVersions.push(after.metadata.resourceVersion);
    else this.queue.add(key, initial && !wasEdited(after) ? 'backlog' : 'live');
  }

  private onChild(kind: Kind, { key, before, after, initial }: Change): void {
    if (initial) return;
    const { operator, model } = this.surroundings;
    const [was, is] = [before, after].map((child) => child && parentKeyOf(child, operator, model.name));
    if (was !== undefined && was !== is)
      this.noteChild(was, { id: identityOf(kind, key), uid: before?.metadata.uid, version: undefined });
    if (is !== undefined)
      this.noteChild(is, {
        id: identityOf(kind, key),
        uid: after?.metadata.uid,
        version: after?.metadata.resourceVersion,
      });
  }

  private noteChild(parent: string, event: ChildEvent): void {
    const running = this.running.get(parent);
    if (running) running.childEvents.push(event);
    else this.enqueue(parent);
  }

  private onWatched(watched: Watched, change: Change): void {
    if (change.initial) return;
    for (const key of watched.readersOf(change)) this.enqueue(key);
    if (watched.model.method === undefined) return;
    for (const object of [change.before, change.after]) if (object) void outsidePass(() => this.map(watched, object));
  }

  private async map({ model: { kind, method = '' } }: Watched, wire: AnyObject): Promise<void> {
    const { container, model, log } = this.surroundings;
    try {
      const copy = structuredClone(wire);
      const handlers = container.outsidePass(model.type) as Record<string, (object: unknown) => unknown>;
      const named = handlers[method]!(kind.decode?.(copy) ?? copy);
      for (const key of parentKeys(model, named instanceof Promise ? await named : named, wire)) this.enqueue(key);
    } catch (error) {
      // Nobody knows whom the change concerned, and no change may go without its pass.
      const detail = kind.kind === 'Secret' ? undefined : error;
      log.error(`${model.type.name}.${method} failed, so every object is woken`, {
        object: keyOf(wire.metadata),
        error: detail,
      });
      this.wake();
    }
  }

  private async work(key: string, waited: number, lane: Lane): Promise<void> {
    const { model, clock, log } = this.surroundings;
    const began = clock.monotonic();
    this.meter.started(waited / 1000);
    let conclusion: Conclusion;
    try {
      conclusion = await this.visit(key, lane);
    } catch (error) {
      log.error('The pass failed', { controller: model.name, object: key, error });
      const setbacks = (this.memories.get(key) ?? { setbacks: 0 }).setbacks++;
      conclusion = { outcome: 'failed', error, retryAfter: backoff(setbacks + 1, 5, 300_000) };
    }
    const { outcome, error, retryAfter } = conclusion;
    this.meter.finished(resultOf(conclusion), (clock.monotonic() - began) / 1000);
    if (this.killed) return;
    if (retryAfter !== undefined) this.queue.addAfter(key, retryAfter);
    if (outcome === 'failed' || outcome === 'conflict') this.meter.retried();
    const [name = '', namespace] = key.split('/').reverse();
    this.onPass?.({ controller: model.name, kind: model.kind, namespace, name, outcome, error });
  }

  private async visit(key: string, lane: Lane): Promise<Conclusion> {
    const { parents } = this.surroundings.sources;
    if (this.memories.get(key)?.unsure) await parents.refresh(key);
    if (this.killed) return { outcome: 'gone' };
    const wire = parents.store.get(key);
    const pass = wire && new Pass(this.surroundings, key, wire, (uid) => this.memoryOf(key, uid), lane === 'backlog');
    if (!pass || !handles(pass.model, pass.parent.instance)) {
      this.forget(key);
      return { outcome: 'gone' };
    }
    const running: Running = { pass, childEvents: [], parentVersions: [] };
    const attributes = { 'k8s.kind': pass.model.kind.kind, 'k8s.object': key };
    this.running.set(key, running);
    // A root, or it would hang under whichever pass happened to set it off.
    return tracer.startActiveSpan(`reconcile ${pass.model.name}`, { attributes, root: true }, async (span) => {
      try {
        const findings = await this.withinDeadline(running);
        const conclusion: Conclusion = this.killed ? { outcome: 'gone' } : await conclude(pass, findings);
        span.setAttribute('kindsmith.outcome', conclusion.outcome);
        if (conclusion.error !== undefined)
          span.setStatus({ code: SpanStatusCode.ERROR, message: pass.secrets.scrub(messageOf(conclusion.error)) });
        return conclusion;
      } finally {
        span.end();
        this.finish(running);
      }
    });
  }

  /** Whatever the handlers do, this ends in time. Those that overrun go on by themselves, unable to write. */
  private withinDeadline(running: Running): Promise<Findings> {
    const { pass } = running;
    const { timeout } = pass.model;
    return new Promise((resolve) => {
      const fail = (error: unknown): void => end({ problems: [error], unready: [] });
      const end = (findings: Findings): void => {
        cancel();
        resolve(findings);
      };
      running.interrupt = (reason) => {
        pass.abort(reason);
        fail(reason);
      };
      const cancel = this.surroundings.clock.after(timeout, () =>
        running.interrupt?.(new Error(`The pass timed out after ${timeout / 1000}s.`)),
      );
      passStorage.run(pass, () => reconcile(pass).finally(() => pass.dispose())).then(end, fail);
    });
  }

  private finish({ pass, childEvents, parentVersions }: Running): void {
    const { key, memory, interests, family, parent } = pass;
    this.running.delete(key);
    memory.unsure = parent.unsure;
    this.setInterests(key, memory, interests);
    const unseen =
      childEvents.some((event) => !family.knows(event)) ||
      parentVersions.some((version) => !parent.versions.includes(version));
    if (unseen) this.queue.add(key);
  }

  private memoryOf(key: string, uid: string | undefined): Memory {
    const known = this.memories.get(key);
    if (known && known.uid === uid) return known;
    const memory = new Memory(uid);
    memory.interests = known?.interests;
    this.memories.set(key, memory);
    return memory;
  }

  private forget(key: string): void {
    const memory = this.memories.get(key);
    if (memory) this.setInterests(key, memory, []);
    this.memories.delete(key);
  }

  private setInterests(key: string, memory: Memory, interests: Interest[]): void {
    for (const { watched, topic } of memory.interests ?? []) watched.unfollow(topic, key);
    for (const { watched, topic } of interests) watched.follow(topic, key);
    memory.interests = interests.length > 0 ? interests : undefined;
  }
}

function resultOf({ outcome, retryAfter }: Conclusion): PassResult {
  if (outcome === 'failed' || outcome === 'permanent') return 'error';
  if (retryAfter === undefined) return 'success';
  return outcome === 'done' ? 'requeue_after' : 'requeue';
}
