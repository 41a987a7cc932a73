import { gunzipSync, gzipSync } from 'node:zlib';
import { isObject, jsonEqual, own, parseJson, setOwn, stringifyJson, type JsonObject } from '../../lib/api/json.js';
import type { AnyObject } from '../../lib/api/kind.js';
import { STASH_PREFIX } from './names.js';

/**
 * What one version loses in another. Both trees hold only the fields in which they differ, and lists whole.
 * This is stored in users' clusters: later releases must go on reading it.
 */
export interface Stash {
  /** The fields as they were. */
  kept: JsonObject;
  /** What the converters make of them, there and back. Where they still make that, no write has touched the field. */
  seen: JsonObject;
}

type Annotations = Record<string, string>;

/** In place of a stash that does not fit. The object can be read, but not converted back. */
export const TOO_LARGE = 'too-large';
const GZIP = 'gzip:';
const COMPRESS_ABOVE = 4 * 1024;
const LIMIT = 128 * 1024;
/** The API server's, for all the annotations of an object. */
const ANNOTATIONS_LIMIT = 256 * 1024;
const INFLATED_LIMIT = 8 * 1024 * 1024;

/** All but `apiVersion`, `kind` and `metadata`. */
export function contentOf({
  apiVersion: _apiVersion,
  kind: _kind,
  metadata: _metadata,
  ...content
}: JsonObject): JsonObject {
  return content;
}

export function stashBetween(kept: JsonObject, seen: JsonObject): Stash {
  const stash: Stash = { kept: {}, seen: {} };
  for (const key of Object.keys({ ...kept, ...seen }).sort()) {
    const [was, became] = [own(kept, key), own(seen, key)];
    if (jsonEqual(was, became)) continue;
    const part = isObject(was) && isObject(became) ? stashBetween(was, became) : { kept: was, seen: became };
    if (part.kept !== undefined) setOwn<unknown>(stash.kept, key, part.kept);
    if (part.seen !== undefined) setOwn<unknown>(stash.seen, key, part.seen);
  }
  return stash;
}

/** Sets or, for an empty stash, removes the annotation `key`. */
export function writeStash(annotations: Annotations, key: string, stash: Stash): void {
  delete annotations[key];
  if (jsonEqual(stash.kept, stash.seen)) return;
  const json = stringifyJson(stash);
  const size = Buffer.byteLength(json);
  const text = size > COMPRESS_ABOVE ? GZIP + gzipSync(json).toString('base64') : json;
  const taken = Buffer.byteLength(Object.entries(annotations).flat().join('') + key);
  const fits = size <= INFLATED_LIMIT && Buffer.byteLength(text) <= Math.min(LIMIT, ANNOTATIONS_LIMIT - taken);
  annotations[key] = fits ? text : TOO_LARGE;
}

/** Undefined for text that is no stash: anyone can write an annotation, and one object must not break every list. */
export function readStash(text: string | undefined): Stash | undefined {
  if (text === undefined) return undefined;
  try {
    const json = text.startsWith(GZIP)
      ? gunzipSync(Buffer.from(text.slice(GZIP.length), 'base64'), { maxOutputLength: INFLATED_LIMIT }).toString()
      : text;
    const { kept, seen } = parseJson<JsonObject>(json);
    return isObject(kept) && isObject(seen) ? { kept: contentOf(kept), seen: contentOf(seen) } : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The annotations that a write should have. An update gets the stashes of the object that it replaces, whether the
 * client dropped them or sent stale ones. A create keeps its own, so that a backup can be restored, but without status,
 * which no create may set.
 */
export function guardedAnnotations(object: AnyObject, old: AnyObject | undefined): Annotations | undefined {
  const sent = Object.entries(object.metadata.annotations ?? {});
  const annotations = Object.fromEntries(sent.filter(([key]) => !key.startsWith(STASH_PREFIX)));
  for (const [key, text] of old ? Object.entries(old.metadata.annotations ?? {}) : sent) {
    if (!key.startsWith(STASH_PREFIX)) continue;
    const stash = old ? undefined : readStash(text);
    if (old || text === TOO_LARGE) annotations[key] = text;
    if (!stash) continue;
    delete stash.kept.status;
    delete stash.seen.status;
    writeStash(annotations, key, stash);
  }
  return sent.length > 0 || Object.keys(annotations).length > 0 ? annotations : object.metadata.annotations;
}
