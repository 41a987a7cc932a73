import { stringifyJson } from '../../lib/api/json.js';
import { wireKind, type AnyObject, type Kind } from '../../lib/api/kind.js';
import { CustomResourceDefinition, Namespace } from '../../lib/api/kinds.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import { InputError, messageOf } from '../../lib/input-error.js';
import type { FileObject } from '../files/read-files.js';
import type { ForeignCrds } from '../testing/foreign-crds.js';
import { builtInKinds } from '../testing/known-kinds.js';
import { titleOf } from './tree.js';

/** Applies the objects of `-f`. One that has not changed in its file is left alone, so that kubectl's edits last. */
export class ObjectApplier {
  private readonly applied = new Map<string, string>();
  private readonly namespaces = new Set(['default']);

  constructor(
    private readonly client: KubeClient,
    private readonly foreign: ForeignCrds,
  ) {}

  /** The operator may need these in order to start. */
  applyCrds(objects: readonly FileObject[]): Promise<string[]> {
    return this.each(objects.filter(isCrd), (crd) => this.foreign.addAll([crd as unknown as CustomResourceDefinition]));
  }

  /** Gives one line for each object that was refused. */
  applyOthers(objects: readonly FileObject[], kinds: readonly Kind[]): Promise<string[]> {
    const known = [...kinds, ...this.foreign.given, ...builtInKinds];
    const others = objects.filter((one) => !isCrd(one));
    return this.each(others, async (object) => {
      const kind = known.find(({ apiVersion, kind }) => apiVersion === object.apiVersion && kind === object.kind);
      if (!kind) {
        throw new InputError(`${object.apiVersion} has no such kind here. Correct it, or pass its CRD with -f too.`);
      }
      // An object that was saved from another cluster names things that exist only there.
      const { uid: _uid, resourceVersion: _version, managedFields: _managers, ...metadata } = object.metadata;
      if (kind.namespaced && metadata.namespace) await this.makeNamespace(metadata.namespace);
      await this.write(wireKind(kind), { ...object, metadata });
    });
  }

  private async write(kind: Kind<AnyObject>, object: AnyObject): Promise<void> {
    try {
      await this.client.apply(kind, object);
    } catch (error) {
      // The server cannot apply to a stored object one of whose fields has since changed its type.
      if (!/existing fields|typed live object/.test(messageOf(error))) throw error;
      const { metadata, status } = await this.client.get(kind, object.metadata);
      await this.client.update(kind, { ...object, metadata: { ...metadata, ...object.metadata }, status });
    }
  }

  private async makeNamespace(name: string): Promise<void> {
    if (!this.namespaces.has(name) && !(await this.client.find(Namespace, name))) {
      await this.client.create(Namespace, { metadata: { name } });
    }
    this.namespaces.add(name);
  }

  private async each(objects: readonly FileObject[], apply: (object: AnyObject) => Promise<void>): Promise<string[]> {
    const refusals: string[] = [];
    // Of two with one name the later counts, as with kubectl.
    const latest = new Map(objects.map((one) => [`${one.object.apiVersion} ${titleOf(one.object)}`, one]));
    for (const [id, { file, object }] of latest) {
      const text = stringifyJson(object);
      if (this.applied.get(id) === text) continue;
      try {
        await apply(object);
        this.applied.set(id, text);
      } catch (error) {
        const title = object.metadata.name ? titleOf(object) : object.kind;
        refusals.push(`${file}: ${title}: ${messageOf(error).replace(/\s*\n\s*/g, ' ')}`);
      }
    }
    return refusals;
  }
}

function isCrd({ object }: FileObject): boolean {
  return object.apiVersion === CustomResourceDefinition.apiVersion && object.kind === CustomResourceDefinition.kind;
}
