import { keyOf, wireKind, type AnyObject, type Kind, type ObjectMeta } from '../../lib/api/kind.js';
import { isNewer } from '../../lib/api/resource-version.js';
import type { Informer } from '../../lib/cache/informer.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import { outsidePass } from './current-pass.js';
import { identityOf, type DesiredChild } from './desired.js';
import { controls, isOrphan, type Owner } from './marks.js';
import { kindId, type Sources } from './sources.js';

/** A child's change that came while its parent's pass was running. */
export interface ChildEvent {
  readonly id: string;
  readonly uid: string | undefined;
  /** Absent where the child is gone. */
  readonly version: string | undefined;
}

/** One parent's live children during one pass, and which of their changes that pass has already taken into account. */
export class Family {
  /** By child: what we wrote or, without a version, deleted. */
  private readonly writes = new Map<
    string,
    { version?: string | undefined; removedUid?: string | undefined; seen: boolean }
  >();
  /** The kinds that a handler has looked at. It has not seen what is written to those later. */
  private readonly consulted = new Set<string>();

  constructor(
    private readonly sources: Sources,
    private readonly owner: Owner,
    private readonly client: KubeClient,
  ) {}

  informerOf(kind: Kind): Informer | undefined {
    return this.sources.children.get(kindId(kind));
  }

  /** The object that has this child's name, whoever it belongs to, if it is known without asking. */
  async find({ owns: { kind }, key, object }: DesiredChild): Promise<AnyObject | undefined> {
    const informer = this.informerOf(kind);
    if (!informer) return this.client.find(wireKind(kind), object.metadata);
    if (object.metadata.namespace !== this.owner.metadata.namespace)
      await outsidePass(() => informer.cover(object.metadata.namespace));
    return informer.store.get(key);
  }

  /** The keys of the objects of a kind that are marked as this parent's. */
  keys(kind: Kind): string[] {
    return this.informerOf(kind)?.store.keysByIndex(this.owner.controller, keyOf(this.owner.metadata)) ?? [];
  }

  /** The object under that key, if this parent controls it. */
  get(kind: Kind, key: string): AnyObject | undefined {
    const object = this.informerOf(kind)?.store.get(key);
    return object && controls(this.owner, object) ? object : undefined;
  }

  /** The trace that an orphaning delete leaves, for an operator that was not there to see it. */
  get hasOrphans(): boolean {
    return [...this.sources.children.values()].some(({ kind, store }) =>
      this.keys(kind).some((key) => isOrphan(this.owner, store.get(key)!)),
    );
  }

  /** A server's answer with only those `managedFields` that the cache would keep. */
  asCached({ owns }: DesiredChild, object: AnyObject): AnyObject {
    return this.informerOf(owns.kind)?.store.trim(object) ?? object;
  }

  consult(kind: Kind): void {
    this.consulted.add(kindId(kind));
  }

  noteWrite({ id, owns }: DesiredChild, { metadata }: AnyObject): void {
    const seen = !this.consulted.has(kindId(owns.kind));
    this.writes.set(id, { ...this.writes.get(id), version: metadata.resourceVersion, seen });
  }

  noteRemoval(kind: Kind, metadata: ObjectMeta): void {
    this.writes.set(identityOf(kind, keyOf(metadata)), {
      removedUid: metadata.uid,
      seen: !this.consulted.has(kindId(kind)),
    });
  }

  hasWritten(id: string, { metadata }: AnyObject): boolean {
    return this.writes.get(id)?.version === metadata.resourceVersion;
  }

  /** Whether another pass would learn nothing from this event. */
  knows({ id, uid, version }: ChildEvent): boolean {
    const write = this.writes.get(id);
    if (!write?.seen) return false;
    if (write.removedUid === uid) return true;
    return version !== undefined && write.version !== undefined && !isNewer(version, write.version);
  }
}
