// From the body of a create, update or patch to the object that its sender asks for.
import jsonPatch, { type Operation } from 'fast-json-patch';
import { cloneJson, parseJson } from '../../../lib/api/json.js';
import type { AnyObject } from '../../../lib/api/kind.js';
import { applyMergePatch } from '../../../lib/api/merge-patch.js';
import type { ApiRequest } from '../../../lib/client/transport.js';
import { prune } from '../../schema/prune.js';
import { applyTo, trackUpdate, type Writer } from './managed-fields.js';
import { badRequest, refusal, Unsupported } from './refusals.js';
import type { Stored } from './store.js';
import { normalise } from './versions.js';

/** The result is the caller's own, pruned and defaulted, with its `managedFields` up to date. */
export function propose(writer: Writer, request: ApiRequest, old: Stored | undefined): AnyObject {
  const body = parseJson<AnyObject>(request.body ?? '{}');
  if (request.patchType === 'apply') return normalise(writer.served, apply(writer, request, body, old));
  const object = normalise(writer.served, old && request.patchType ? patch(request, body, parseJson(old.text)) : body);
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
  return applyTo(writer, live, body, request.query?.force === 'true');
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
