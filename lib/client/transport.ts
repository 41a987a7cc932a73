import type { Kind } from '../api/kind.js';

export type PatchType = 'apply' | 'merge' | 'json' | 'strategic';

/** One call to the API, before it is put into a URL. */
export interface ApiRequest {
  verb: 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete';
  kind: Kind;
  /** Absent for a cluster-scoped kind, and for a list or watch of all namespaces. */
  namespace?: string | undefined;
  /** On a `create` it only labels the request, unless there is a subresource: the name is in the body. */
  name?: string | undefined;
  subresource?: string | undefined;
  /** URL parameters, such as `labelSelector`, `fieldManager` and `dryRun`. Undefined ones are left out. */
  query?: Readonly<Record<string, string | undefined>> | undefined;
  /** JSON text. */
  body?: string | undefined;
  patchType?: PatchType | undefined;
  /** Asks for `PartialObjectMetadata`. */
  metadataOnly?: boolean | undefined;
  /** Nobody is waiting to see it, so it gives way to other requests. */
  background?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** What carries requests to an API server: HTTP, the in-memory API, or a wrapper that guards or records another. */
export interface Transport {
  /** Resolves to the JSON text of the answer. A refusal rejects with an `ApiError`. */
  send(request: ApiRequest): Promise<string>;
  /**
   * Gives each event, as one line of JSON text, to `onLine`. Resolves when the server ends the stream. Rejects when
   * the watch is refused, the connection breaks, `onLine` throws or the signal aborts.
   */
  watch(request: ApiRequest, onLine: (line: string) => void): Promise<void>;
  /** Drops the open connections. */
  close(): void;
}

/** Whether the request can change what is stored. A dry run cannot. */
export function isWrite({ verb, query }: ApiRequest): boolean {
  return verb !== 'get' && verb !== 'list' && verb !== 'watch' && query?.dryRun === undefined;
}

/** A transport whose calls, watches apart, go through `send`. */
export function intercept(inner: Transport, send: Transport['send']): Transport {
  return { send, watch: (request, onLine) => inner.watch(request, onLine), close: () => inner.close() };
}
