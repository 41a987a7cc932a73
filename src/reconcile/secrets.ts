import { createHmac } from 'node:crypto';
import { isObject, stringifyJson, type JsonObject } from '../../lib/api/json.js';
import type { Kind } from '../../lib/api/kind.js';
import { canonicalJson } from '../schema/navigate.js';

/** Anything shorter would match in the middle of ordinary words. */
const SHORTEST_SECRET = 4;

interface SecretLike {
  metadata?: { uid?: string | undefined } | undefined;
  data?: Record<string, unknown> | undefined;
  stringData?: Record<string, unknown> | undefined;
}

export function isSecret(kind: Kind): boolean {
  return kind.plural === 'secrets' && kind.group === '';
}

/** The Secrets that one pass has read or written, so that their values can be kept out of all that it emits. */
export class Secrets {
  private readonly seen: { uid: string | undefined; encoded: string[] }[] = [];
  private forms: string[] | undefined;

  /** Takes note of an object, if it is a Secret. */
  track(kind: Kind, object: object | undefined): void {
    if (!object || !isSecret(kind)) return;
    const { metadata, data, stringData } = object as SecretLike;
    const plain = Object.values(stringData ?? {}).map((value) => Buffer.from(String(value)).toString('base64'));
    this.seen.push({ uid: metadata?.uid, encoded: [...Object.values(data ?? {}).map(String), ...plain] });
    this.forms = undefined;
  }

  get isEmpty(): boolean {
    return this.seen.length === 0;
  }

  scrub(text: string): string {
    // The longest first, since one value can hold another.
    this.forms ??= [...new Set(this.seen.flatMap(({ encoded }) => encoded.filter(isTellable).flatMap(formsOf)))].sort(
      (a, b) => b.length - a.length,
    );
    return this.forms.reduce((rest, form) => rest.replaceAll(form, '[redacted]'), text);
  }

  /**
   * A digest of the values' content. Where they hold a Secret's value it is keyed by that Secret's uid, so that whoever
   * can read the digest but not the Secret cannot test guesses against it.
   */
  checksum(values: unknown[]): string {
    const text = canonicalJson(JSON.parse(stringifyJson(values.map(contentOf))));
    const keys = this.seen
      .filter(({ encoded }) => encoded.flatMap(formsOf).some((form) => text.includes(form)))
      .map(({ uid }) => uid);
    for (const value of values.flat())
      if (isObject(value) && value.kind === 'Secret') keys.push((value as SecretLike).metadata?.uid);
    const uids = [...new Set(keys.filter((uid) => uid !== undefined))].sort();
    if (keys.length > 0 && uids.length === 0) {
      throw new Error(
        'ctx.checksum needs the stored Secret. Use ctx.child(Secret) in a method that runs after its own.',
      );
    }
    return createHmac('sha256', uids.join()).update(text).digest('hex').slice(0, 32);
  }
}

/** The ways in which one value can turn up in a message. */
function formsOf(encoded: string): string[] {
  const plain = Buffer.from(encoded, 'base64').toString().trim();
  return plain ? [encoded, plain, JSON.stringify(plain).slice(1, -1), encodeURIComponent(plain)] : [];
}

function isTellable(encoded: string): boolean {
  return formsOf(encoded).every((form) => form.length >= SHORTEST_SECRET);
}

/** Of a Kubernetes object only the content counts: its metadata and status change for other reasons. */
function contentOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(contentOf);
  if (!isObject(value) || !isObject(value.metadata)) return value;
  const ignored: JsonObject = { apiVersion: undefined, kind: undefined, metadata: undefined, status: undefined };
  return { ...value, ...ignored };
}
