import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { hasCode, unless } from '../../lib/api/api-error.js';
import { cloneJson, parseJson, stringifyJson } from '../../lib/api/json.js';
import { keyOf, resourceName, wireKind, type AnyObject, type Kind } from '../../lib/api/kind.js';
import { matchesSelector, requirementsOf } from '../../lib/api/selector.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { ApiRequest, Transport } from '../../lib/client/transport.js';
import { InputError, messageOf } from '../../lib/input-error.js';
import type { OperatorModel } from '../model/types.js';
import { applyDefaults } from '../schema/defaults.js';
import { decodeBuiltIn } from '../testing/memory/built-in.js';
import { notFound } from '../testing/memory/refusals.js';

export interface ViewOptions {
  model: OperatorModel;
  /** Absent where only files are read. */
  cluster: KubeClient | undefined;
  /** These count as if they had been applied. */
  given: readonly AnyObject[];
  convert(object: AnyObject, apiVersion: string): Promise<AnyObject>;
}

/** The cluster as this build would find it once its CRDs were published and the given objects applied. It only reads. */
export class View implements Transport {
  private readonly overlays = new Map<string, Promise<Map<string, AnyObject>>>();

  constructor(private readonly options: ViewOptions) {}

  async send(request: ApiRequest): Promise<string> {
    const { verb, kind, name = '', subresource } = request;
    if (verb !== 'get' && verb !== 'list') {
      throw new Error(`A plan writes nothing, so it cannot ${verb} ${kind.kind} ${name}.`);
    }
    const overlay = await this.givenOf(kind).catch(asFinal);
    if (verb === 'list') return stringifyJson(await this.list(request, overlay).catch(asFinal));
    const object = (subresource ? undefined : overlay.get(keyOf({ ...request, name }))) ?? (await this.stored(request));
    if (!object) throw notFound(kind, name);
    return stringifyJson(object);
  }

  /** A plan is of one moment, so nothing ever changes. */
  async watch({ signal }: ApiRequest): Promise<void> {
    if (signal && !signal.aborted) await once(signal, 'abort');
  }

  close(): void {}

  /** The given objects of a kind, by key. */
  givenOf(kind: Kind): Promise<Map<string, AnyObject>> {
    const id = `${kind.apiVersion} ${kind.kind}`;
    if (!this.overlays.has(id)) this.overlays.set(id, this.overlay(kind));
    return this.overlays.get(id)!;
  }

  private async overlay(kind: Kind): Promise<Map<string, AnyObject>> {
    const { given, cluster } = this.options;
    const overlay = new Map<string, AnyObject>();
    const versions = this.versionsOf(kind).map(({ apiVersion }) => apiVersion);
    for (const object of given.filter((one) => one.kind === kind.kind && versions.includes(one.apiVersion))) {
      const { name } = object.metadata;
      if (!name) throw new InputError(`A ${kind.kind} in the files has no name. Set metadata.name.`);
      const namespace = kind.namespaced ? object.metadata.namespace || (cluster?.namespace ?? 'default') : undefined;
      const wanted = await this.inVersion(kind, cloneJson({ ...object, metadata: { ...object.metadata, namespace } }));
      if (kind.group === '') decodeBuiltIn(wanted);
      overlay.set(keyOf(wanted.metadata), applied(wanted, await this.stored({ verb: 'get', kind, namespace, name })));
    }
    return overlay;
  }

  private async list(request: ApiRequest, overlay: Map<string, AnyObject>): Promise<object> {
    const { kind, namespace, query } = request;
    const page = await this.fetch<{ items: AnyObject[] | null; metadata: object }>(request);
    const kept = (page?.items ?? []).filter(({ metadata }) => !overlay.has(keyOf(metadata)));
    const stored = await Promise.all(kept.map((object) => this.inVersion(kind, object)));
    if (overlay.size > 0 && query?.fieldSelector) {
      throw new InputError(`A plan cannot select the ${kind.plural} of a file by field. Select them by label.`);
    }
    const selector = requirementsOf(query?.labelSelector);
    const added = (query?.continue ? [] : [...overlay.values()]).filter(
      ({ metadata }) => (!namespace || metadata.namespace === namespace) && matchesSelector(selector, metadata.labels),
    );
    return { items: [...stored, ...added], metadata: page?.metadata ?? { resourceVersion: '1' } };
  }

  /** An object as the cluster has it. */
  async stored(request: ApiRequest): Promise<AnyObject | undefined> {
    const object = await unless([404], this.fetch<AnyObject>(request));
    return object && !request.subresource ? this.inVersion(request.kind, object) : object;
  }

  /** The cluster may not serve our kinds yet, or only in an older version. */
  private async fetch<Answer>(request: ApiRequest): Promise<Answer | undefined> {
    const { cluster, model } = this.options;
    if (!cluster) return undefined;
    if (!model.crds.some(({ name }) => name === resourceName(request.kind))) {
      return parseJson<Answer>(await cluster.transport.send(request));
    }
    for (const kind of this.versionsOf(request.kind)) {
      const text = await unless([404], cluster.transport.send({ ...request, kind, metadataOnly: false }));
      if (text !== undefined) return parseJson<Answer>(text);
    }
    return undefined;
  }

  /** With the defaults that this build's CRD would add. */
  private async inVersion(kind: Kind, object: AnyObject): Promise<AnyObject> {
    const versions = this.options.model.crds.find(({ name }) => name === resourceName(kind))?.versions;
    const schemaOf = ({ apiVersion }: { apiVersion: string }) =>
      versions?.find((version) => version.kind.apiVersion === apiVersion)?.schema;
    const schema = schemaOf(object);
    if (!schema) return object;
    applyDefaults(schema, object);
    return this.options.convert(object, kind.apiVersion);
  }

  /** The kind, and then its other versions. */
  private versionsOf(kind: Kind): Kind[] {
    const all = this.options.model.crds.find(({ name }) => name === resourceName(kind))?.versions ?? [];
    return [kind, ...all.filter((one) => one.kind.version !== kind.version).map((one) => wireKind(one.kind))];
  }
}

/** A cache would try again for ever. */
function asFinal(error: unknown): never {
  throw hasCode(error, 404) ? error : new InputError(messageOf(error), { cause: error });
}

/** An object of a file, with what the server keeps for it. */
function applied(wanted: AnyObject, live: AnyObject | undefined): AnyObject {
  if (!live) return { ...wanted, metadata: { uid: randomUUID(), generation: 1, ...wanted.metadata } };
  const { labels, annotations } = wanted.metadata;
  const metadata = {
    ...live.metadata,
    labels: { ...live.metadata.labels, ...labels },
    annotations: { ...live.metadata.annotations, ...annotations },
  };
  return { ...wanted, metadata, status: live.status };
}
