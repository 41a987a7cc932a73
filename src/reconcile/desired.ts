import { cloneJson, isObject, type JsonObject } from '../../lib/api/json.js';
import { keyOf, resourceName, type AnyObject, type Kind, type ObjectMeta } from '../../lib/api/kind.js';
import { shapeOf } from '../../lib/apply/shape.js';
import type { OwnsModel } from '../model/types.js';
import { ANNOTATIONS, mark, tieOf, type Owner, type Tie } from './marks.js';
import { isSecret } from './secrets.js';

/** A child as it should be, marked and ready to send. */
export interface DesiredChild {
  readonly owns: OwnsModel;
  readonly key: string;
  /** Tells it from every other object of any kind. */
  readonly id: string;
  readonly tie: Tie;
  readonly object: AnyObject;
}

export function identityOf(kind: Kind, key: string): string {
  return `${resourceName(kind)} ${key}`;
}

/** Whether the server keeps this kind in a Go type, and so rewrites its values. */
export function isBuiltIn(kind: Kind): boolean {
  return !kind.decode && (!kind.group.includes('.') || kind.group.endsWith('.k8s.io'));
}

/** Completes what a handler returned. It is copied, so the handler may return the same object again. */
export function desiredChild(returned: unknown, owns: OwnsModel, owner: Owner, retained = owns.retained): DesiredChild {
  const { kind } = owns;
  if (!isObject(returned) || typeof returned.then === 'function') {
    throw new Error(
      `A desired ${kind.kind} must be an object, not ${isObject(returned) ? 'a promise' : String(returned)}.`,
    );
  }
  if (returned.kind !== undefined && returned.kind !== kind.kind) {
    throw new Error(`Expected a ${kind.kind}, but got a ${JSON.stringify(returned.kind)}.`);
  }
  const { status: _status, metadata: given, ...content } = cloneJson<JsonObject>(kind.encode?.(returned) ?? returned);
  // The rest of the metadata is the server's, and is there only if this was copied from a live object.
  const { name, namespace, labels, annotations, finalizers, ownerReferences, generateName } = (given ??
    {}) as Partial<ObjectMeta>;
  if (generateName && !name)
    throw new Error(`A ${kind.kind} with a generateName would be made anew in each pass. Give it a name.`);
  const metadata: ObjectMeta = { name: name ?? owner.metadata.name };
  if (kind.namespaced) metadata.namespace = namespace || owner.metadata.namespace;
  if (kind.namespaced && !metadata.namespace)
    throw new Error(`The ${kind.kind} of a cluster-scoped parent needs metadata.namespace.`);
  Object.assign(
    metadata,
    labels && { labels },
    annotations && { annotations },
    finalizers && { finalizers },
    ownerReferences && { ownerReferences },
  );
  const tie = tieOf(owner, metadata.namespace, retained);
  mark(metadata, owner, tie, owns.method);
  const object: AnyObject = {
    ...(isSecret(kind) ? withoutStringData(content) : content),
    apiVersion: kind.apiVersion,
    kind: kind.kind,
    metadata,
  };
  metadata.annotations![ANNOTATIONS.shape] = shapeOf(object, isBuiltIn(kind));
  const key = keyOf(metadata);
  return { owns, key, id: identityOf(kind, key), tie, object };
}

/** The server would keep a key that is dropped from `stringData`, and we could not compare it. */
function withoutStringData({ stringData, ...secret }: JsonObject): JsonObject {
  if (!isObject(stringData)) return secret;
  const encoded = Object.entries(stringData).map(([key, value]) => [
    key,
    Buffer.from(String(value)).toString('base64'),
  ]);
  return { ...secret, data: { ...(secret.data as JsonObject | undefined), ...Object.fromEntries(encoded) } };
}
