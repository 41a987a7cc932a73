import type { ApiStatus } from '../../lib/api/api-error.js';
import { isObject } from '../../lib/api/json.js';
import type { AnyObject } from '../../lib/api/kind.js';
import type { JsonPatchOperation } from '../../lib/client/options.js';
import type { AdmissionRequest, Operation } from './request.js';

/** The `request` of an AdmissionReview. */
export interface AdmissionInput {
  operation: Operation;
  /** Absent on a delete. */
  object?: AnyObject | null | undefined;
  /** Absent on a create. */
  oldObject?: AnyObject | null | undefined;
  userInfo?: Partial<AdmissionRequest['user']>;
  dryRun?: boolean | undefined;
  subResource?: string | undefined;
}

export interface Verdict {
  /** Present when the write is denied. */
  status?: ApiStatus;
  patch?: JsonPatchOperation[];
  warnings: string[];
}

/** The `request` of a ConversionReview. */
export interface ConversionInput {
  desiredAPIVersion: string;
  objects: AnyObject[];
}

type Identified<T> = T & { uid: string };

/** A body that is not the review that its path takes. The message repeats nothing of the body. */
export class MalformedReview extends Error {}

export function admissionInput(review: unknown, kind: string): Identified<AdmissionInput> {
  const request = requestOf(review, 'admission.k8s.io/v1', 'AdmissionReview');
  const { operation } = request;
  if (operation !== 'CREATE' && operation !== 'UPDATE' && operation !== 'DELETE') {
    throw new MalformedReview('request.operation must be CREATE, UPDATE or DELETE.');
  }
  const unused = { CREATE: 'oldObject', UPDATE: undefined, DELETE: 'object' }[operation];
  for (const field of ['object', 'oldObject']) {
    const object = request[field];
    if (field === unused) delete request[field];
    else if (!isKubeObject(object) || object.kind !== kind) {
      throw new MalformedReview(`request.${field} must be a ${kind} with metadata.`);
    }
  }
  return request as unknown as Identified<AdmissionInput>;
}

export function conversionInput(review: unknown): Identified<ConversionInput> {
  const { uid, desiredAPIVersion, objects } = requestOf(review, 'apiextensions.k8s.io/v1', 'ConversionReview');
  if (typeof desiredAPIVersion !== 'string') throw new MalformedReview('request.desiredAPIVersion must be text.');
  // Server-side apply also converts parts of objects, which may have no metadata.
  if (
    !Array.isArray(objects) ||
    !objects.every((object) => isObject(object) && isKubeObject({ metadata: {}, ...object }))
  ) {
    throw new MalformedReview('request.objects must be a list of objects with apiVersion and kind.');
  }
  return { uid, desiredAPIVersion, objects: objects as AnyObject[] };
}

function requestOf(review: unknown, apiVersion: string, kind: string): Identified<Record<string, unknown>> {
  if (!isObject(review) || review.apiVersion !== apiVersion || review.kind !== kind) {
    throw new MalformedReview(`The body must have kind ${kind} and apiVersion ${apiVersion}.`);
  }
  const { request } = review;
  if (!isObject(request) || typeof request.uid !== 'string') throw new MalformedReview('request.uid is missing.');
  return request as Identified<Record<string, unknown>>;
}

function isKubeObject(value: unknown): value is AnyObject {
  return (
    isObject(value) &&
    typeof value.apiVersion === 'string' &&
    typeof value.kind === 'string' &&
    isObject(value.metadata)
  );
}
