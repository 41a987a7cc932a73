import { InputError } from '../input-error.js';
import type { ApiRequest, PatchType } from './transport.js';

export const METHODS: Record<ApiRequest['verb'], string> = {
  get: 'GET',
  list: 'GET',
  watch: 'GET',
  create: 'POST',
  update: 'PUT',
  patch: 'PATCH',
  delete: 'DELETE',
};

const PATCH_TYPES: Record<PatchType, string> = {
  apply: 'application/apply-patch+yaml',
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  strategic: 'application/strategic-merge-patch+json',
};

/** The path and query of a request. */
export function pathOf({ verb, kind, namespace, name, subresource, query }: ApiRequest): string {
  let path = `${kind.group ? '/apis' : '/api'}/${kind.apiVersion}`;
  if (namespace) path += `/namespaces/${segment(namespace, 'namespace')}`;
  path += `/${kind.plural}`;
  if (name !== undefined && (verb !== 'create' || subresource)) path += `/${segment(name, `name for a ${kind.kind}`)}`;
  if (subresource) path += `/${segment(subresource, 'subresource')}`;
  let separator = '?';
  if (verb === 'watch') {
    path += '?watch=true';
    separator = '&';
  }
  for (const key in query) {
    const value = query[key];
    if (value === undefined) continue;
    path += `${separator}${key}=${encodeURIComponent(value)}`;
    separator = '&';
  }
  return path;
}

/** The headers that depend on the request, as names and values in turn. */
export function headersOf({ verb, metadataOnly, patchType, body }: ApiRequest): string[] {
  const accept = metadataOnly
    ? `application/json;as=PartialObjectMetadata${verb === 'list' ? 'List' : ''};g=meta.k8s.io;v=v1,application/json`
    : 'application/json';
  if (body === undefined) return ['Accept', accept];
  const type = patchType ? PATCH_TYPES[patchType] : 'application/json';
  return ['Accept', accept, 'Content-Type', type, 'Content-Length', String(Buffer.byteLength(body))];
}

/** Names often come from users' objects, and these few would address something else however they were escaped. */
function segment(text: string, what: string): string {
  if (text === '' || text === '.' || text === '..' || text.includes('/'))
    throw new InputError(`${JSON.stringify(text)} is not a valid ${what}. It may not be "." or "..", or contain "/".`);
  return encodeURIComponent(text);
}
