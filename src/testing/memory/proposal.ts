// From the body of a create, update or patch to the object that its sender asks for.
import jsonPatch, { type Operation } from 'fast-json-patch';
import { cloneJson, parseJson } from '../../../lib/api/json.js';
import type { AnyObject } from '../../../lib/api/kind.js';
import { applyMergePatch } from '../../../lib/api/merge-patch.js';
import type { ApiRequest } from '../../../lib/client/transport.js';
import { prune } from '../../schema/prune.js';
import { formatPath } from '../../schema/navigate.js';
import { differences } from '../differences.js';
import { needsVersion } from './built-in.js';
import type { Served } from './catalog.js';
import { applyTo, trackUpdate, type Writer } from './managed-fields.js';
import { badRequest, conflict, invalid, refusal, Unsupported } from './refusals.js';
import type { Stored } from './store.js';
import { normalise } from './versions.js';

/** The result is the caller's own, pruned and defaulted, with its `managedFields` up to date. */
export function propose(writer: Writer, request: ApiRequest, old: Stored | undefined): AnyObject {
  const body = parseJson<AnyObject>(request.body ?? '{}');
  if (request.patchType === 'apply') return apply(writer, request, body, old);
  const object = normalise(writer.served, old && request.patchType ? patch(request, body, parseJson(old.text)) : body);
  checkIdentity(writer.served, request, object, old?.object);
  trackUpdate(writer, old?.object, object);
  return object;
}

function apply(writer: Writer, request: ApiRequest, body: AnyObject, old: Stored | undefined): AnyObject {
  if (body.metadata.managedFields) throw badRequest('metadata.managedFields must be nil');
  const { schema } = writer.served;
  const [unknown] = schema ? prune(schema, cloneJson(body)) : [];
  if (unknown) {
    throw refusal(500, '', `failed to create typed patch object: .${unknown}: field not declared in schema`);
  }
  const live = parseJson<AnyObject>(old?.text ?? '{"metadata":{}}');
  const merged = applyTo(writer, live, body, request.query?.force === 'true');
  const object = normalise(writer.served, cloneJson(merged));
  checkIdentity(writer.served, request, object, old?.object);
  // Only decoding drops a null from a custom object, and the outcome of an apply is never decoded.
  const nulls = [...differences(merged, object)].filter(
    ({ path, from, to }) => schema && path[0] !== 'metadata' && from === null && to === undefined,
  );
  if (nulls.length === 0) return object;
  const message = 'Invalid value: "null": must not be null';
  throw invalid(
    request.kind,
    request.name,
    nulls.map(({ path }) => ({ field: formatPath(path), message })),
  );
}

function patch({ patchType }: ApiRequest, body: unknown, live: AnyObject): AnyObject {
  if (patchType === 'strategic') throw new Unsupported('strategic merge patches');
  if (patchType === 'merge') return applyMergePatch(live, body) as AnyObject;
  try {
    return (body as Operation[]).reduce((document, operation) => {
      // The server takes a test for null to mean "null or absent".
      const testsAbsence = operation.op === 'test' && operation.value === null;
      if (testsAbsence && jsonPatch.getValueByPointer(document, operation.path) === undefined) return document;
      return jsonPatch.applyOperation(document, operation, true).newDocument;
    }, live);
  } catch {
    throw refusal(422, 'Invalid', 'the server rejected our request due to an error in our request');
  }
}

/** Checks that the sender means the object, and the version of it, that is there. */
function checkIdentity(served: Served, request: ApiRequest, object: AnyObject, old: AnyObject | undefined): void {
  const { kind, verb, name } = request;
  const { uid, resourceVersion } = object.metadata;
  if (verb === 'create') {
    if (resourceVersion) throw refusal(500, '', 'resourceVersion should not be set on objects to be created');
    return;
  }
  if (object.metadata.name !== name) {
    throw badRequest(`the name of the object (${object.metadata.name}) does not match the name on the URL (${name})`);
  }
  if (uid && uid !== old?.metadata.uid && (!old || verb === 'update')) {
    throw conflict(kind, name, `uid mismatch: the provided object specified UID ${uid}, which is not the stored one`);
  }
  if (old && resourceVersion && resourceVersion !== old.metadata.resourceVersion) {
    throw conflict(
      kind,
      name,
      'the object has been modified; please apply your changes to the latest version and try again',
    );
  }
  if (verb === 'update' && !resourceVersion && (served.schema || needsVersion(kind))) {
    const message = 'Invalid value: 0: must be specified for an update';
    throw invalid(kind, name, [{ field: 'metadata.resourceVersion', message }]);
  }
}
