import { stringifyJson } from '../../../lib/api/json.js';
import type { AnyObject } from '../../../lib/api/kind.js';
import { Event } from '../../../lib/api/kinds.js';
import { matchesSelector, requirementsOf } from '../../../lib/api/selector.js';
import type { ApiRequest } from '../../../lib/client/transport.js';
import { valueAt } from '../field-path.js';
import type { Served } from './catalog.js';
import { badRequest, Unsupported } from './refusals.js';
import type { Stored } from './store.js';

/** Which objects a list or a watch asks for. */
export function selectionOf(served: Served, { namespace, query }: ApiRequest): (object: AnyObject) => boolean {
  if (served.kind === Event) throw new Unsupported('the core view of Events (cluster.events() has them)');
  const labels = requirementsOf(query?.labelSelector);
  const fields = (query?.fieldSelector?.split(',') ?? []).filter(Boolean).map((term) => {
    const [, path = term, sign, value] = /^(.*?)(!=|==?)(.*)$/.exec(term) ?? [];
    if (sign && ['metadata.name', 'metadata.namespace', ...served.selectable].includes(path)) {
      return (object: AnyObject) => (`${(valueAt(object, path) as string) ?? ''}` === value) === (sign !== '!=');
    }
    if (served.schema) throw badRequest(`field label not supported: ${path}`);
    throw new Unsupported(`selecting a ${served.kind.kind} by ${path}`);
  });
  return (object) =>
    (!namespace || object.metadata.namespace === namespace) &&
    matchesSelector(labels, object.metadata.labels) &&
    fields.every((matches) => matches(object));
}

/** The JSON of an object in the form that was asked for. */
export function render({ object, text }: Stored, { metadataOnly }: ApiRequest): string {
  if (!metadataOnly) return text;
  return stringifyJson({ apiVersion: 'meta.k8s.io/v1', kind: 'PartialObjectMetadata', metadata: object.metadata });
}
