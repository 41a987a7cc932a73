import { isObject, jsonEqual, own, setOwn, type JsonObject } from '../../lib/api/json.js';
import type { JsonPatchOperation } from '../../lib/client/options.js';

/**
 * The JSON patch that does to `sent` what a handler did between `before` and `after`. `before` is `sent` as decoding
 * left it, with defaults added and dates respelled, and none of that reaches the patch.
 */
export function mutationPatch(sent: unknown, before: unknown, after: unknown, path = ''): JsonPatchOperation[] {
  if (jsonEqual(before, after)) return [];
  if (after === undefined) return sent === undefined ? [] : [{ op: 'remove', path }];
  if (isObject(sent) && isObject(before) && isObject(after)) {
    return Object.keys({ ...before, ...after }).flatMap((key) => {
      const escaped = key.replaceAll('~', '~0').replaceAll('/', '~1');
      return mutationPatch(own(sent, key), own(before, key), own(after, key), `${path}/${escaped}`);
    });
  }
  if (Array.isArray(sent) && Array.isArray(before) && Array.isArray(after)) return listPatch(sent, before, after, path);
  return [{ op: sent === undefined ? 'add' : 'replace', path, value: changedPart(before, after) }];
}

function listPatch(sent: unknown[], before: unknown[], after: unknown[], path: string): JsonPatchOperation[] {
  // Leaving out a common tail makes an insertion at the front one operation.
  let [from, to] = [before.length, after.length];
  while (from > 0 && to > 0 && jsonEqual(before[from - 1], after[to - 1])) [from, to] = [from - 1, to - 1];
  const shared = Math.min(from, to);
  return [
    ...after.slice(0, shared).flatMap((item, i) => mutationPatch(sent[i], before[i], item, `${path}/${i}`)),
    ...after.slice(shared, to).map((value, i) => ({ op: 'add' as const, path: `${path}/${shared + i}`, value })),
    ...before.slice(shared, from).map(() => ({ op: 'remove' as const, path: `${path}/${shared}` })),
  ];
}

function changedPart(before: unknown, after: unknown): unknown {
  if (!isObject(before) || !isObject(after)) return after;
  const part: JsonObject = {};
  for (const [key, value] of Object.entries(after)) {
    if (!jsonEqual(own(before, key), value)) setOwn(part, key, changedPart(own(before, key), value));
  }
  return part;
}
