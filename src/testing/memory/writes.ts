import { createHash } from 'node:crypto';
import { timestamp } from '../../../lib/api/conditions.js';
import { jsonEqual, parseJson, stringifyJson } from '../../../lib/api/json.js';
import { keyOf, resourceName, type AnyObject, type Kind } from '../../../lib/api/kind.js';
import { CustomResourceDefinition, Namespace } from '../../../lib/api/kinds.js';
import type { ApiRequest } from '../../../lib/client/transport.js';
import type { Clock } from '../../../lib/clock.js';
import { completeBuiltIn, hasGeneration } from './built-in.js';
import type { Served } from './catalog.js';
import { isReleased, markDeleted, type DeleteBody } from './deletion.js';
import type { Admission, WriteHooks } from './hooks.js';
import { propose } from './proposal.js';
import { notFound, refusal } from './refusals.js';
import type { Store, Stored } from './store.js';
import { checkObject } from './validation.js';
import { normalise, viewAs } from './versions.js';

/** The write path of the in-memory API, in the order of a real server's. */
export class Writes {
  private readonly draws = new Map<string, number>();

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly hooks: WriteHooks,
  ) {}

  async send(served: Served, request: ApiRequest): Promise<string> {
    for (;;) {
      const stored = request.verb === 'create' ? undefined : this.store.get(served.kind, request);
      const old = stored && (await viewAs(served, stored, this.hooks));
      const creates = request.verb === 'create' || (request.patchType === 'apply' && !request.subresource);
      if (!old && !creates) throw notFound(served.kind, request.name);
      const object =
        old && request.verb === 'delete'
          ? await this.deleted(served, request, old)
          : await this.admitted(served, request, old);
      const next = await viewAs(served.storage ?? served, { served, object, text: stringifyJson(object) }, this.hooks);

      const current = this.store.get(served.kind, object.metadata);
      if (current && request.verb === 'create') {
        throw refusal(409, 'AlreadyExists', `${resourceName(served.kind)} "${object.metadata.name}" already exists`);
      }
      // Admission is asynchronous, so another write may have come between.
      if (current === stored) return (await viewAs(served, this.commit(request, stored, next), this.hooks)).text;
    }
  }

  private commit(request: ApiRequest, stored: Stored | undefined, next: Stored): Stored {
    if (request.query?.dryRun) return next;
    if (!stored || !isReleased(next.object)) {
      return stored && jsonEqual(stored.object, next.object) ? stored : this.store.put(next.served, next.object);
    }
    this.store.remove(stored);
    if (request.verb !== 'delete') return next;
    const { name, uid } = stored.object.metadata;
    const text = stringifyJson({
      kind: 'Status',
      apiVersion: 'v1',
      metadata: {},
      status: 'Success',
      details: { name, uid },
    });
    return { ...next, text };
  }

  private async deleted({ kind }: Served, request: ApiRequest, old: Stored): Promise<AnyObject> {
    const object = markDeleted(
      kind,
      parseJson(old.text),
      parseJson<DeleteBody>(request.body ?? '{}'),
      this.clock.now(),
    );
    await this.hooks.validate?.({ ...admission(request, old), operation: 'DELETE' });
    return object;
  }

  private async admitted(served: Served, request: ApiRequest, old: Stored | undefined): Promise<AnyObject> {
    const { subresource, query } = request;
    const time = timestamp(this.clock.now());
    let object = propose({ served, manager: query?.fieldManager ?? 'unknown', subresource, time }, request, old);
    if (request.namespace) object.metadata.namespace = request.namespace;
    else delete object.metadata.namespace;
    if (!old) this.checkRoom(served, request);
    if (this.hooks.mutate) object = normalise(served, await this.hooks.mutate({ ...admission(request, old), object }));
    object = old ? asUpdate(served, request, object, parseJson(old.text)) : this.asNew(served, object, time);
    if (!served.schema && subresource !== 'finalize') completeBuiltIn(object, old?.object, this.clock.now());
    await checkObject(served, object, old?.object);
    await this.hooks.validate?.({ ...admission(request, old), object });
    return object;
  }

  /** Nothing new goes into a namespace, or a kind, that is missing or on its way out. */
  private checkRoom({ kind }: Served, { namespace, name }: ApiRequest): void {
    if (this.store.get(CustomResourceDefinition, { name: resourceName(kind) })?.object.metadata.deletionTimestamp) {
      throw refusal(403, 'Forbidden', 'create not allowed while custom resource definition is terminating');
    }
    if (!namespace) return;
    const home = this.store.get(Namespace, { name: namespace });
    if (!home) throw notFound(Namespace, namespace);
    if (!home.object.metadata.deletionTimestamp) return;
    const why = `unable to create new content in namespace ${namespace} because it is being terminated`;
    throw refusal(403, 'Forbidden', `${resourceName(kind)} "${name}" is forbidden: ${why}`);
  }

  private asNew(served: Served, object: AnyObject, creationTimestamp: string): AnyObject {
    const { kind } = served;
    const { resourceVersion: _version, deletionTimestamp: _deleted, ...metadata } = object.metadata;
    if (!metadata.name && metadata.generateName) {
      const suffix = this.draw(kind, { ...metadata, name: metadata.generateName }).slice(0, 5);
      metadata.name = metadata.generateName.slice(0, 58) + suffix;
    }
    const uid = this.draw(kind, metadata).replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
    const generation = served.schema || hasGeneration(kind) ? 1 : undefined;
    if (served.hasStatus) delete object.status;
    return { ...object, metadata: { ...metadata, uid, creationTimestamp, generation } };
  }

  /** Hex digits that differ at each call, but not between two runs of a test or with the order of other writes. */
  private draw(kind: Kind, metadata: AnyObject['metadata']): string {
    const seed = `${resourceName(kind)} ${keyOf(metadata)}`;
    const count = (this.draws.get(seed) ?? 0) + 1;
    this.draws.set(seed, count);
    return createHash('sha256').update(`${seed} ${count}`).digest('hex');
  }
}

function admission({ kind, subresource, query }: ApiRequest, old: Stored | undefined): Admission {
  const operation = old ? 'UPDATE' : 'CREATE';
  return { operation, kind, subresource, dryRun: !!query?.dryRun, object: undefined, old: old?.object };
}

/** Keeps of `object` what this endpoint may change, and takes the rest from `old`. */
function asUpdate(served: Served, { subresource }: ApiRequest, object: AnyObject, old: AnyObject): AnyObject {
  const { managedFields, uid = old.metadata.uid } = object.metadata;
  if (subresource) {
    const half = subresource === 'status' ? 'status' : 'spec';
    return { ...old, [half]: object[half], metadata: { ...old.metadata, managedFields } };
  }
  if (served.hasStatus) object.status = old.status;
  // A Deployment's annotations are copied to its ReplicaSets, so they count as its spec.
  const annotated = !served.schema && object.kind === 'Deployment';
  const content = (of: AnyObject): object => ({ ...of, metadata: annotated && of.metadata.annotations });
  const { resourceVersion, creationTimestamp, deletionTimestamp, deletionGracePeriodSeconds } = old.metadata;
  let { generation } = old.metadata;
  if (generation && !jsonEqual(content(object), content(old))) generation++;
  const kept = { uid, resourceVersion, generation, creationTimestamp, deletionTimestamp, deletionGracePeriodSeconds };
  return { ...object, metadata: { ...object.metadata, ...kept } };
}
