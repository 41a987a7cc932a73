import { createReadStream } from 'node:fs';
import { constructFromEvents, EVENT_ID, parseEvents, YAMLException, type Event } from 'js-yaml';
import { cloneJson, isObject } from '../../lib/api/json.js';
import type { AnyObject } from '../../lib/api/kind.js';
import { InputError, messageOf } from '../../lib/input-error.js';
import { KUBECTL_SCHEMA } from './yaml-schema.js';

const MAX_MIB = 16;
const MAX_BYTES = MAX_MIB * 2 ** 20;
const MAX_DEPTH = 200;

const READ_FAILURES: Record<string, string> = {
  ENOENT: 'there is no such file. Check the path.',
  EISDIR: 'this is a folder. Name a YAML or JSON file.',
  EACCES: 'no permission to read it.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'this is not UTF-8 text. Save it as UTF-8.',
};

/**
 * The Kubernetes objects in a YAML or JSON file, read as kubectl reads them, with each `List` unpacked. `-` is standard
 * input. The limits are 16 MiB, also once aliases are expanded, and 200 levels of nesting.
 */
export async function readObjects(path: string): Promise<AnyObject[]> {
  const name = sourceName(path);
  try {
    return parseObjects(await readText(path));
  } catch (error) {
    if (!(error instanceof YAMLException)) {
      throw new InputError(`${name}: ${READ_FAILURES[(error as { code?: string }).code ?? ''] ?? messageOf(error)}`);
    }
    const place = error.mark ? `:${error.mark.line + 1}:${error.mark.column + 1}` : '';
    const reason = error.reason.includes('maxDepth') ? `nested more than ${MAX_DEPTH} levels deep` : error.reason;
    throw new InputError(`${name}${place}: ${reason}${reason.endsWith('.') ? '' : '. Mend the YAML there.'}`);
  }
}

export function sourceName(path: string): string {
  return path === '-' ? 'standard input' : path;
}

async function readText(path: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (path === '-' ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_BYTES) throw new Error(`larger than the limit of ${MAX_MIB} MiB. Split it.`);
    chunks.push(chunk);
  }
  return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
}

function parseObjects(source: string): AnyObject[] {
  const events = parseEvents(source, { maxDepth: MAX_DEPTH });
  let documents = constructFromEvents(events, { source, schema: KUBECTL_SCHEMA, maxTotalMergeKeys: 1e6 });
  measure(documents, 0, new Map());
  // An alias is the same object as its anchor, and callers change objects in place.
  if (events.some(({ type }) => type === EVENT_ID.ALIAS)) documents = cloneJson(documents);
  return documents.flatMap((document, i) =>
    unpack(document, (problem) => YAMLException.throwAt(source, startOfDocument(events, i), problem)),
  );
}

interface Extent {
  size: number;
  height: number;
}

/** Enforces the limits on a value as it would be with its aliases expanded, without expanding them. */
function measure(value: unknown, depth: number, known: Map<unknown, Extent>): Extent {
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw new Error('.inf and .nan cannot be sent to Kubernetes. Write a number, or quote it as text.');
  }
  if (typeof value !== 'object' || value === null)
    return { size: typeof value === 'string' ? value.length + 1 : 1, height: 0 };
  const extent = known.get(value) ?? { size: 1, height: 0 };
  if (depth + extent.height > MAX_DEPTH)
    throw new Error(`aliases nest more than ${MAX_DEPTH} levels deep, or in a loop.`);
  if (known.has(value)) return extent;
  for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const { size, height } = measure(child, depth + 1, known);
    extent.size += size + (typeof key === 'string' ? key.length : 1);
    extent.height = Math.max(extent.height, height + 1);
  }
  if (extent.size > MAX_BYTES) throw new Error(`aliases expand past the limit of ${MAX_MIB} MiB. Use fewer.`);
  known.set(value, extent);
  return extent;
}

function unpack(document: unknown, refuse: (problem: string) => never): AnyObject[] {
  if (document === null || document === undefined) return [];
  if (Array.isArray(document)) return document.flatMap((item) => unpack(item, refuse));
  if (!isObject(document)) return refuse('this is not a Kubernetes object, which has apiVersion, kind and metadata.');
  const { apiVersion, kind, items } = document;
  for (const [field, value] of Object.entries({ apiVersion, kind })) {
    if (typeof value !== 'string' || !value) refuse(`an object in this document has no ${field}. Add it.`);
  }
  if (String(kind).endsWith('List') && (Array.isArray(items) || items === null)) {
    // The items of a typed list, such as a PodList, need not repeat their type.
    const type = { apiVersion, kind: String(kind).slice(0, -'List'.length) };
    return (items ?? []).flatMap((item) => unpack(isObject(item) ? { ...type, ...item } : item, refuse));
  }
  if (!isObject((document.metadata ??= {}))) refuse(`the metadata of this ${String(kind)} must be a mapping.`);
  return [document as AnyObject];
}

function startOfDocument(events: Event[], index: number): number {
  const content = events.filter((_, i) => events[i - 1]?.type === EVENT_ID.DOCUMENT)[index];
  return content && 'start' in content ? content.start : content && 'valueStart' in content ? content.valueStart : 0;
}
