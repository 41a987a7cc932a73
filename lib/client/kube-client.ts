import { ApiError, hasCode, unless, type ApiStatus } from '../api/api-error.js';
import { parseJson, stringifyJson } from '../api/json.js';
import { kindOf } from '../api/kind.js';
import type { AnyObject, Desired, Kind, KindRef, KubeObject, ObjectKey } from '../api/kind.js';
import { formatSelector, requirementsOf } from '../api/selector.js';
import { InputError } from '../input-error.js';
import type { ClientOptions, ConnectOptions, DeleteOptions, ListOptions, Page, Patch } from './options.js';
import type { PatchOptions, ReadOptions, WatchEvent, WatchOptions, WriteOptions } from './options.js';
import { explainRefusal } from './refusal.js';
import { isWrite, type ApiRequest, type Transport } from './transport.js';

const PAGE_SIZE = 500;

/**
 * The Kubernetes API, typed by kind. Every read goes to the server. Inject it, or use it alone.
 *
 * @example
 * const client = await KubeClient.connect();
 * const pods = await client.list(Pod, { namespace: 'web', selector: { app: 'shop' } });
 */
export class KubeClient {
  /** Where a bare name is looked up. */
  readonly namespace: string;

  constructor(
    readonly transport: Transport,
    private readonly options: ClientOptions = {},
  ) {
    this.namespace = options.namespace ?? 'default';
  }

  /** Connects with the given kubeconfig, else `KUBECONFIG`, `~/.kube/config` or the pod's credentials. */
  static async connect(options: ConnectOptions = {}): Promise<KubeClient> {
    const { connect } = await import('./connect.js');
    const { transport, namespace } = await connect(options);
    return new KubeClient(transport, { namespace });
  }

  /** Rejects with a 404 `ApiError` when there is no such object. */
  async get<T extends KubeObject>(ref: KindRef<T>, key: ObjectKey, options: ReadOptions = {}): Promise<T> {
    const kind = kindOf(ref);
    return decode(kind, await this.send({ verb: 'get', ...this.locate(kind, key), signal: options.signal }));
  }

  /** Like `get`, but gives `undefined` when there is no such object. */
  find<T extends KubeObject>(ref: KindRef<T>, key: ObjectKey, options?: ReadOptions): Promise<T | undefined> {
    return unless([404], this.get(ref, key, options));
  }

  /** The objects of one namespace or, when none is given, of all. */
  async list<T extends KubeObject>(ref: KindRef<T>, options?: ListOptions): Promise<T[]> {
    const pages: T[][] = [];
    for await (const page of this.pages(ref, options)) pages.push(page.items);
    return pages.flat();
  }

  /** One consistent list, a page at a time. */
  async *pages<T extends KubeObject>(ref: KindRef<T>, options: ListOptions = {}): AsyncGenerator<Page<T>> {
    const kind = kindOf(ref);
    let next: string | undefined;
    do {
      const request = collection('list', kind, options, {
        limit: String(options.pageSize ?? PAGE_SIZE),
        continue: next,
      });
      const list = await this.send<{ items: AnyObject[] | null; metadata: Record<string, string> }>(request);
      next = list.metadata.continue;
      const items = (list.items ?? []).map((item) => decode(kind, item));
      yield { items, resourceVersion: list.metadata.resourceVersion ?? '' };
    } while (next);
  }

  /** One watch request, until the server ends it. An `Informer` resumes and relists by itself. */
  async watch<T extends KubeObject>(
    ref: KindRef<T>,
    options: WatchOptions,
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void> {
    const kind = kindOf(ref);
    const request = collection('watch', kind, options, {
      resourceVersion: options.resourceVersion,
      timeoutSeconds: options.timeoutSeconds?.toString(),
      allowWatchBookmarks: options.onBookmark && 'true',
    });
    try {
      await this.transport.watch(request, (line) => {
        const { type, object } = parseJson<{ type: WatchEvent<T>['type'] | 'BOOKMARK' | 'ERROR'; object: AnyObject }>(
          line,
        );
        if (type === 'ERROR') throw new ApiError(object as unknown as ApiStatus);
        if (type === 'BOOKMARK') options.onBookmark?.(object.metadata.resourceVersion ?? '');
        else onEvent({ type, object: decode(kind, object) });
      });
    } catch (error) {
      throw explainRefusal(error, request);
    }
  }

  create<T extends KubeObject>(ref: KindRef<T>, object: NoInfer<Desired<T>>, options?: WriteOptions): Promise<T> {
    return this.write('create', kindOf(ref), object, options);
  }

  /** Replaces the object. With a `resourceVersion` in it, someone else's change gives a 409 instead of being lost. */
  update<T extends KubeObject>(ref: KindRef<T>, object: NoInfer<Desired<T>>, options?: WriteOptions): Promise<T> {
    return this.write('update', kindOf(ref), object, options);
  }

  updateStatus<T extends KubeObject>(ref: KindRef<T>, object: NoInfer<Desired<T>>, options?: WriteOptions): Promise<T> {
    return this.update(ref, object, { ...options, subresource: 'status' });
  }

  /** Server-side apply. Fields that another manager owns are taken over, unless `force` is false. */
  apply<T extends KubeObject>(
    ref: KindRef<T>,
    object: NoInfer<Desired<T>>,
    options?: WriteOptions & { force?: boolean },
  ): Promise<T> {
    return this.write('patch', kindOf(ref), object, options);
  }

  /** An array is a JSON patch, and an object a merge patch. */
  async patch<T extends KubeObject>(
    ref: KindRef<T>,
    key: ObjectKey,
    patch: NoInfer<Patch<T>>,
    options: PatchOptions = {},
  ): Promise<T> {
    const kind = kindOf(ref);
    const patchType = Array.isArray(patch) ? 'json' : options.strategic ? 'strategic' : 'merge';
    const body = stringifyJson(patch);
    return decode(
      kind,
      await this.send({ verb: 'patch', ...this.locate(kind, key), ...this.writing(options), patchType, body }),
    );
  }

  patchStatus<T extends KubeObject>(
    ref: KindRef<T>,
    key: ObjectKey,
    patch: NoInfer<Patch<T>>,
    options?: PatchOptions,
  ): Promise<T> {
    return this.patch(ref, key, patch, { ...options, subresource: 'status' });
  }

  /** Gives false when there was no such object. */
  async delete(ref: KindRef, key: ObjectKey, options: DeleteOptions = {}): Promise<boolean> {
    const { propagation: propagationPolicy = 'Background', uid, resourceVersion, signal } = options;
    const dryRun = options.dryRun ? 'All' : undefined;
    const preconditions = (uid ?? resourceVersion) ? { uid, resourceVersion } : undefined;
    // With a body, the server reads no option from the URL.
    const body = stringifyJson({ propagationPolicy, preconditions, dryRun: dryRun && [dryRun] });
    try {
      await this.send({ verb: 'delete', ...this.locate(kindOf(ref), key), query: { dryRun }, body, signal });
      return true;
    } catch (error) {
      if (hasCode(error, 404)) return false;
      throw error;
    }
  }

  /** Drops the open connections. */
  close(): void {
    this.transport.close();
  }

  private async write<T extends KubeObject>(
    verb: 'create' | 'update' | 'patch',
    kind: Kind<T>,
    object: object,
    options: WriteOptions & { force?: boolean } = {},
  ): Promise<T> {
    const wire = kind.encode?.(object) ?? (object as Partial<AnyObject>);
    const { name, namespace } = wire.metadata ?? {};
    if (!name && verb !== 'create') throw new InputError(`This ${kind.kind} has no name. Set metadata.name.`);
    const request: ApiRequest = {
      verb,
      kind,
      name,
      namespace: kind.namespaced ? namespace || this.namespace : undefined,
      ...this.writing(options, verb === 'patch' && options.force !== false),
      patchType: verb === 'patch' ? 'apply' : undefined,
      body: stringifyJson({ ...wire, apiVersion: kind.apiVersion, kind: kind.kind }),
    };
    return decode(kind, await this.send(request));
  }

  private writing({ fieldManager, dryRun, subresource, signal }: WriteOptions, force = false): Partial<ApiRequest> {
    fieldManager ??= this.options.fieldManager ?? 'kindsmith';
    return {
      subresource,
      signal,
      query: { fieldManager, dryRun: dryRun ? 'All' : undefined, force: force ? 'true' : undefined },
    };
  }

  private locate(kind: Kind, key: ObjectKey): Pick<ApiRequest, 'kind' | 'namespace' | 'name'> {
    const { name, namespace } = typeof key === 'string' ? { name: key, namespace: undefined } : key;
    // Without a name the URL would be that of the whole collection.
    if (!name) throw new InputError(`The name of the ${kind.kind} is empty.`);
    return { kind, name, namespace: kind.namespaced ? namespace || this.namespace : undefined };
  }

  private async send<Answer = AnyObject>(request: ApiRequest): Promise<Answer> {
    let text: string;
    try {
      text = await this.transport.send(request);
    } catch (error) {
      throw explainRefusal(error, request);
    }
    const answer = parseJson<Answer>(text);
    if (isWrite(request)) this.options.onWrite?.(request, answer as AnyObject);
    return answer;
  }
}

function collection(verb: 'list' | 'watch', kind: Kind, options: ListOptions, query: ApiRequest['query']): ApiRequest {
  const { fieldSelector, metadataOnly, signal } = options;
  const labelSelector = formatSelector(requirementsOf(options.selector)) || undefined;
  const namespace = kind.namespaced ? options.namespace : undefined;
  return { verb, kind, namespace, metadataOnly, signal, query: { labelSelector, fieldSelector, ...query } };
}

function decode<T extends KubeObject>(kind: Kind<T>, wire: AnyObject): T {
  // The items of a built-in list name no kind, and metadata alone names another.
  if (wire.kind === undefined || wire.kind === 'PartialObjectMetadata') {
    wire.apiVersion = kind.apiVersion;
    wire.kind = kind.kind;
  }
  return kind.decode ? kind.decode(wire) : (wire as KubeObject as T);
}
