import { hasCode, ApiError } from '../../lib/api/api-error.js';
import { findCondition, withCondition, type Condition } from '../../lib/api/conditions.js';
import { cloneJson, jsonEqual, type JsonObject } from '../../lib/api/json.js';
import { wireKind, type AnyObject, type Kind, type KubeObject } from '../../lib/api/kind.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { Clock } from '../../lib/clock.js';
import { messageOf } from '../../lib/input-error.js';
import type { ControllerModel } from '../model/types.js';
import type { Violation } from '../schema/json-schema.js';
import { applyStatusChange, statusChange, withReport, type StatusChange, type Verdict } from './status.js';

const ATTEMPTS = 5;

type Instance = KubeObject & { status?: { conditions?: Condition[] } };

/** The object of one pass: the copy that handlers work on, and the writes to its status and finalizers. */
export class Parent {
  /** As it was when the pass began. */
  readonly wire: AnyObject;
  /** The handlers' own copy. */
  readonly instance: Instance;
  /** Why there is no class instance, if a `@Transform` refused the stored object. */
  readonly undecodable: Violation | undefined;
  /** The versions that our own writes have made. */
  readonly versions: (string | undefined)[] = [];
  /** Whether a write may have been stored although it failed. */
  unsure = false;
  private readonly kind: Kind<AnyObject>;
  private live: AnyObject;
  /** The handlers' status as of the last write, against which their changes are told. */
  private saved: unknown;
  private readonly storedReady: Condition | undefined;
  private finalizerAdded: Promise<void> | undefined;

  constructor(
    private readonly model: ControllerModel,
    wire: AnyObject,
    private readonly client: KubeClient,
    private readonly clock: Clock,
  ) {
    this.kind = wireKind(model.kind);
    this.wire = this.live = wire;
    try {
      this.instance = model.kind.decode?.(cloneJson(wire)) ?? cloneJson(wire);
    } catch (error) {
      this.instance = cloneJson(wire);
      this.undecodable = { field: 'spec', message: messageOf(error) };
    }
    // Where status is ours, its defaults are worth writing too.
    this.saved = model.resource && !model.reportsStatus ? this.encodedStatus() : this.wire.status;
    this.storedReady = findCondition(this.instance, 'Ready');
  }

  get hasFinalizer(): boolean {
    return this.live.metadata.finalizers?.includes(this.model.finalizer) ?? false;
  }

  /** Whether a handler has set `Ready`, by replacing the condition or by changing it. */
  get readyIsSet(): boolean {
    const ready = findCondition(this.instance, 'Ready');
    if (!ready || ready !== this.storedReady) return ready !== undefined;
    const { status, reason, message } = findCondition(this.wire, 'Ready') ?? {};
    return ready.status !== status || ready.reason !== reason || ready.message !== message;
  }

  setCondition(condition: Verdict & { type: string }): void {
    const { resource, kind } = this.model;
    if (resource && !resource.schema.properties?.status?.properties?.conditions) {
      throw new Error(`The status of ${kind.kind} has no conditions. Make its class extend ResourceStatus.`);
    }
    const status = (this.instance.status ??= {});
    const observedGeneration = resource && this.wire.metadata.generation;
    status.conditions = withCondition(status.conditions, { ...condition, observedGeneration }, this.clock.now());
  }

  encodedStatus(): unknown {
    const { status } = this.instance;
    return this.model.kind.encode && !this.undecodable ? this.model.kind.encode({ status }).status : cloneJson(status);
  }

  /** Stores what the handlers have changed in status. */
  async saveStatus(): Promise<void> {
    await this.writeStatus(await this.takeChange());
  }

  /** What the handlers have changed in status since it was last stored. Throws if that may not be stored. */
  async takeChange(): Promise<Pending | undefined> {
    const { resource, writesStatus, type, kind } = this.model;
    const status = this.encodedStatus();
    const change = statusChange(this.saved, status, resource?.schema.properties?.status);
    if (!change) return undefined;
    if (!writesStatus) {
      throw new Error(
        `${type.name} changed the status of a ${kind.kind}, which it does not write. See the option { status }.`,
      );
    }
    const [violation] = (await resource?.validateStatus?.({ ...this.wire, status })) ?? [];
    if (violation) throw new Error(`The status is not valid: ${violation.field}: ${violation.message}`);
    return { change, status };
  }

  /** Writes the whole live status under its version, which keeps what we do not know. Gives false if nothing differed. */
  async writeStatus(pending: Pending | undefined, report?: { ready: Verdict | undefined }): Promise<boolean> {
    if (!pending && !report) return false;
    const { generation } = this.wire.metadata;
    const wrote = await this.update((live) => {
      const changed = applyStatusChange(live.status, pending?.change);
      const status = report ? withReport(changed, generation, report.ready, this.clock.now()) : changed;
      if (jsonEqual(status, live.status ?? {})) return undefined;
      const object = { ...live, metadata: { ...live.metadata, managedFields: undefined }, status };
      return this.client.updateStatus(this.kind, object, { fieldManager: this.model.fieldManager });
    });
    if (pending) this.saved = pending.status;
    return wrote;
  }

  /** Many children may ask at once, and share one write. */
  addFinalizer(): Promise<void> {
    return (this.finalizerAdded ??= this.setFinalizer(true));
  }

  removeFinalizer(): Promise<void> {
    return this.setFinalizer(false);
  }

  private async setFinalizer(present: boolean): Promise<void> {
    const { finalizer, fieldManager } = this.model;
    await this.update(({ metadata: { resourceVersion, finalizers: all = [], deletionTimestamp }, metadata }) => {
      if (all.includes(finalizer) === present) return undefined;
      if (present && deletionTimestamp) throw outdated('is being deleted');
      const finalizers = present ? [...all, finalizer] : all.filter((name) => name !== finalizer);
      const patch: JsonObject = { metadata: { resourceVersion, finalizers } };
      return this.client.patch(this.kind, metadata, patch, { fieldManager });
    });
  }

  /** Makes a write from the latest version that we know, and from a fresh one if that has been overtaken. */
  private async update(write: (live: AnyObject) => Promise<AnyObject> | undefined): Promise<boolean> {
    for (let attempt = 1; ; attempt++) {
      const { live } = this;
      try {
        const written = await write(live);
        if (!written) return false;
        this.versions.push(written.metadata.resourceVersion);
        this.live = written;
        return written.metadata.resourceVersion !== live.metadata.resourceVersion;
      } catch (error) {
        this.unsure ||= !(error instanceof ApiError) || error.code >= 500;
        if (!hasCode(error, 404, 409) || attempt === ATTEMPTS) throw error;
        const fresh = await this.client.find(this.kind, this.wire.metadata);
        if (!fresh || fresh.metadata.uid !== this.wire.metadata.uid) throw outdated('is gone');
        if (fresh.metadata.resourceVersion === live.metadata.resourceVersion) throw error;
        this.live = fresh;
      }
    }
  }
}

/** A change of status that has yet to be written, with the handlers' whole status at that moment. */
interface Pending {
  change: StatusChange;
  status: unknown;
}

function outdated(what: string): ApiError {
  return new ApiError({ code: 409, reason: 'Conflict', message: `The object ${what}.` });
}
