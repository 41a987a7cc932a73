import { ApiError, hasCode } from '../../lib/api/api-error.js';
import { resourceName, wireKind, type AnyObject, type Kind, type ObjectMeta } from '../../lib/api/kind.js';
import { CustomResourceDefinition, Namespace } from '../../lib/api/kinds.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import { builtInKinds } from './known-kinds.js';

export const FOREGROUND = 'foregroundDeletion';
export const ORPHAN = 'orphan';
export const CRD_CLEANUP = 'customresourcecleanup.apiextensions.k8s.io';

/** These hold a volume while a pod uses it, and no pod runs in a test. */
const IN_USE = ['kubernetes.io/pvc-protection', 'kubernetes.io/pv-protection'];

type OwnerReference = NonNullable<ObjectMeta['ownerReferences']>[number];

interface Node {
  kind: Kind<AnyObject>;
  metadata: ObjectMeta;
}

/**
 * What kube-controller-manager does about deletion: it collects the dependents of owners that are gone, and empties
 * namespaces and CRDs that are going. A real control plane needs it too. That may have no controller manager, and one
 * takes up to half a minute to notice a new CRD.
 */
export class Collector {
  private readonly nodes = new Map<string, Node>();
  /** The uids that depend on each holder: an owner's uid, a namespace or a CRD. */
  private readonly held = new Map<string, Set<string>>();
  private readonly holders = new Map<string, string>();
  private readonly kinds = new Map(builtInKinds.map((kind) => [`${kind.apiVersion} ${kind.kind}`, kind]));
  private readonly due = new Set<string>();

  constructor(private readonly client: KubeClient) {}

  get busy(): boolean {
    return this.due.size > 0;
  }

  /** Tells of a kind whose objects may be owners, even if none of them is left. */
  knows(kind: Kind): void {
    this.kinds.set(`${kind.apiVersion} ${kind.kind}`, kind);
  }

  /** Tells of a new or changed object. */
  saw(kind: Kind, { metadata }: AnyObject): void {
    const uid = metadata.uid as string;
    const previous = this.nodes.get(uid);
    if (previous) this.unlink(previous);
    const node = { kind: kind as Kind<AnyObject>, metadata };
    this.nodes.set(uid, node);
    this.knows(kind);
    for (const holder of holdersOf(node)) this.held.getOrInsert(holder, new Set()).add(uid);
    if (metadata.deletionTimestamp || metadata.ownerReferences || this.isDoomed(node)) this.due.add(uid);
    if (!metadata.deletionTimestamp) return;
    for (const holder of [uid, containerName(node)]) {
      this.holders.set(holder, uid);
      for (const dependent of this.held.get(holder) ?? []) this.due.add(dependent);
    }
  }

  /** Tells of an object that is gone. */
  lost({ metadata: { uid = '' } }: AnyObject): void {
    const node = this.nodes.get(uid);
    if (node) this.unlink(node);
    this.nodes.delete(uid);
    for (const dependent of this.held.get(uid) ?? []) this.due.add(dependent);
  }

  /** Takes one step for each object that may need one. What comes of it must be told back. */
  async run(): Promise<void> {
    for (const uid of Array.from(this.due)) {
      this.due.delete(uid);
      const node = this.nodes.get(uid);
      try {
        if (node) await (node.metadata.deletionTimestamp ? this.finish(node) : this.collect(node));
      } catch (error) {
        // A webhook may refuse, and then the object stays, as on a cluster.
        if (!(error instanceof ApiError)) throw error;
        if (hasCode(error, 409)) this.due.add(uid);
      }
    }
  }

  private unlink(node: Node): void {
    for (const holder of holdersOf(node)) {
      this.held.get(holder)?.delete(node.metadata.uid as string);
      const waiting = this.holders.get(holder);
      if (waiting) this.due.add(waiting);
    }
  }

  /** Deletes an object that nothing keeps, and drops its references to owners that have let it go. */
  private async collect(node: Node): Promise<void> {
    const { kind, metadata } = node;
    const { uid = '', resourceVersion, ownerReferences: references = [] } = metadata;
    const states = await Promise.all(references.map((reference) => this.stateOf(reference, node)));
    if (this.isDoomed(node) || (states.length > 0 && !states.includes('present') && !states.includes('orphaning'))) {
      const propagation = states.includes('waiting') && this.held.get(uid)?.size ? 'Foreground' : 'Background';
      await this.client.delete(kind, metadata, { uid, resourceVersion, propagation });
    } else if (states.some((state) => state !== 'present')) {
      await this.amend(node, { ownerReferences: references.filter((_, index) => states[index] === 'present') });
    }
  }

  private async stateOf(reference: OwnerReference, { metadata: { namespace } }: Node): Promise<OwnerState> {
    const known = this.nodes.get(reference.uid);
    let owner = known && (known.metadata.namespace ?? namespace) === namespace ? known.metadata : undefined;
    if (!owner) {
      const kind = this.kinds.get(`${reference.apiVersion} ${reference.kind}`);
      // An owner that cannot be looked up is never taken to be gone.
      if (!kind || (kind.namespaced && !namespace)) return 'present';
      owner = (await this.client.find(wireKind(kind), { namespace, name: reference.name }))?.metadata;
    }
    if (owner?.uid !== reference.uid) return 'gone';
    const finalizers = (owner.deletionTimestamp && owner.finalizers) || [];
    return finalizers.includes(ORPHAN) ? 'orphaning' : finalizers.includes(FOREGROUND) ? 'waiting' : 'present';
  }

  /** Drops the finalizers of the control plane whose work is done. */
  private async finish(node: Node): Promise<void> {
    const { uid = '', name, resourceVersion, finalizers = [], ownerReferences = [] } = node.metadata;
    const states = await Promise.all(ownerReferences.map((reference) => this.stateOf(reference, node)));
    if (states.includes('orphaning')) {
      return this.amend(node, { ownerReferences: ownerReferences.filter((_, index) => states[index] !== 'orphaning') });
    }
    const empty = !this.held.get(containerName(node))?.size;
    const remaining = finalizers.filter((finalizer) => {
      if (finalizer === ORPHAN) return this.held.get(uid)?.size;
      if (finalizer === FOREGROUND) return this.isBlocked(uid);
      return finalizer === CRD_CLEANUP ? !empty : !IN_USE.includes(finalizer);
    });
    if (remaining.length < finalizers.length) return this.amend(node, { finalizers: remaining });
    if (resourceName(node.kind) !== Namespace.plural || !empty) return;
    const namespace = await this.client.get(Namespace, name);
    if (namespace.metadata.resourceVersion !== resourceVersion || !namespace.spec?.finalizers?.length) return;
    await this.client.update(Namespace, { ...namespace, spec: {} }, { subresource: 'finalize' });
  }

  /** Whether its namespace or its CRD is being deleted. */
  private isDoomed(node: Node): boolean {
    return containersOf(node).some((name) => this.nodes.has(this.holders.get(name) ?? ''));
  }

  private isBlocked(uid: string): boolean {
    for (const dependent of this.held.get(uid) ?? []) {
      const references = this.nodes.get(dependent)?.metadata.ownerReferences;
      if (references?.some((reference) => reference.uid === uid && reference.blockOwnerDeletion)) return true;
    }
    return false;
  }

  private async amend({ kind, metadata }: Node, changes: Partial<ObjectMeta>): Promise<void> {
    await this.client.patch(kind, metadata, { metadata: { ...changes, resourceVersion: metadata.resourceVersion } });
  }
}

type OwnerState = 'present' | 'gone' | 'waiting' | 'orphaning';

/** The name by which a namespace or a CRD holds its objects. */
function containerName({ kind, metadata }: Node): string {
  return `${resourceName(kind)}/${metadata.name}`;
}

function containersOf({ kind, metadata }: Node): string[] {
  return [
    `${Namespace.plural}/${metadata.namespace ?? ''}`,
    `${resourceName(CustomResourceDefinition)}/${resourceName(kind)}`,
  ];
}

function holdersOf(node: Node): string[] {
  return [...containersOf(node), ...(node.metadata.ownerReferences ?? []).map(({ uid }) => uid)];
}
