import type { DependencyContainer } from 'tsyringe';
import type { AnyObject, Kind } from '../../lib/api/kind.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { Clock } from '../../lib/clock.js';
import type { LogFields, Logger } from '../../lib/logger.js';
import type { ControllerModel } from '../model/types.js';
import type { OperatorContainer } from '../operator/container.js';
import type { PassScope } from './current-pass.js';
import type { DesiredChild } from './desired.js';
import type { EventRecorder } from './events.js';
import { Family } from './family.js';
import type { Owner } from './marks.js';
import type { Memory } from './memory.js';
import { Parent } from './parent.js';
import { PassContext } from './pass-context.js';
import { PassLogger } from './pass-logger.js';
import { Secrets } from './secrets.js';
import type { Sources } from './sources.js';
import type { Interest } from './watched.js';

/** What is done about the children that a pass has worked out. `plan` only takes notes. */
export interface ChildWriter {
  /** Makes the child as desired, and gives the live object. */
  ensure(pass: Pass, child: DesiredChild): Promise<AnyObject>;
  remove(pass: Pass, kind: Kind, live: AnyObject): Promise<void>;
}

/** What all the passes of one controller share. */
export interface Surroundings {
  readonly operator: string;
  readonly model: ControllerModel;
  readonly sources: Sources;
  readonly container: OperatorContainer;
  readonly client: KubeClient;
  readonly clock: Clock;
  readonly log: Logger;
  readonly events: Pick<EventRecorder, 'record'>;
  readonly writer: ChildWriter;
}

type Handlers = Record<string, (...args: unknown[]) => unknown>;

let passes = 0;

/** The state of one pass over one object. The steps are in `reconcile.ts`. */
export class Pass implements PassScope {
  readonly model: ControllerModel;
  readonly client: KubeClient;
  readonly writer: ChildWriter;
  readonly parent: Parent;
  readonly owner: Owner;
  readonly family: Family;
  readonly memory: Memory;
  readonly fields: LogFields;
  readonly log: Logger;
  readonly secrets = new Secrets();
  readonly context = new PassContext(this);
  /** What it has read through `@Watches`. */
  readonly interests: Interest[] = [];
  /** Why it may start no further write, once it may not. */
  aborted: Error | undefined;
  private aborter: AbortController | undefined;
  private scope: DependencyContainer | undefined;
  private handlers: Handlers | undefined;

  constructor(
    readonly surroundings: Surroundings,
    readonly key: string,
    wire: AnyObject,
    recall: (uid: string | undefined) => Memory,
    readonly background = false,
  ) {
    const { operator, model, sources, client, clock, log, writer } = surroundings;
    this.model = model;
    this.client = client;
    this.writer = writer;
    this.parent = new Parent(model, wire, client, clock);
    const { metadata } = this.parent.wire;
    this.memory = recall(metadata.uid);
    this.owner = { operator, controller: model.name, shard: sources.shardLabel, kind: model.kind, metadata };
    this.family = new Family(sources, this.owner, client);
    this.fields = { controller: model.name, kind: model.kind.kind, object: key, pass: ++passes };
    this.log = new PassLogger(log, this);
    this.secrets.track(model.kind, this.parent.wire);
  }

  /** Made on first use: a pass that sends no request needs none. */
  get signal(): AbortSignal {
    this.aborter ??= new AbortController();
    if (this.aborted) this.aborter.abort(this.aborted);
    return this.aborter.signal;
  }

  abort(reason: Error): void {
    this.aborted ??= reason;
    this.aborter?.abort(reason);
  }

  /** Calls a method of the controller with the object and the context. */
  call(method: string): unknown {
    if (this.aborted) throw this.aborted;
    const { container } = this.surroundings;
    if (!this.handlers && container.needsPass(this.model.type)) this.scope ??= container.scopeFor(this.context);
    this.handlers ??= container.resolve(this.model.type, this.scope) as Handlers;
    return this.handlers[method]!(this.parent.instance, this.context);
  }

  event(type: 'Normal' | 'Warning', reason: string, message: string): void {
    const { secrets } = this;
    this.surroundings.events.record(this.parent.wire, {
      type,
      reason: secrets.scrub(reason),
      message: secrets.scrub(message),
    });
  }

  /** Disposes of what was made for this pass alone. */
  dispose(): void | Promise<void> {
    return this.scope?.dispose();
  }
}
