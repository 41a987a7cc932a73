import { isObject } from '../../lib/api/json.js';
import type { JsonSchema } from './json-schema.js';
import { fieldOf, formatPath, RESOURCE_FIELDS } from './navigate.js';

const METADATA_FIELDS = new Set(
  `name generateName namespace selfLink uid resourceVersion generation creationTimestamp deletionTimestamp
   deletionGracePeriodSeconds labels annotations ownerReferences finalizers managedFields`.split(/\s+/),
);

/** Drops, in place, the fields of a resource that the API server would not store. Gives their paths, sorted. */
export function prune(schema: JsonSchema, resource: unknown): string[] {
  const pruned: string[] = [];
  const path: (string | number)[] = [];

  function drop(object: Record<string, unknown>, ...steps: [...string[], string]): void {
    delete object[steps.at(-1) as string];
    pruned.push(formatPath([...path, ...steps]));
  }

  function visit(node: JsonSchema | undefined, value: unknown, inFreeList: boolean): void {
    if (typeof value !== 'object' || value === null) return;
    const free = inFreeList || node?.['x-kubernetes-preserve-unknown-fields'] === true;
    if (Array.isArray(value)) {
      value.forEach((item, i) => descend(i, node?.items, item, free));
      return;
    }
    const object = value as Record<string, unknown>;
    const isResource = path.length === 0 || node?.['x-kubernetes-embedded-resource'];
    for (const key of Object.keys(object)) {
      if (isResource && RESOURCE_FIELDS.includes(key)) continue;
      const field = fieldOf(node, key);
      if (field || node?.additionalProperties !== undefined) descend(key, field, object[key], false);
      else if (!free) drop(object, key);
    }
    if (!isResource || !isObject(object.metadata)) return;
    for (const key of Object.keys(object.metadata)) {
      if (!METADATA_FIELDS.has(key)) drop(object.metadata, 'metadata', key);
    }
  }

  function descend(step: string | number, node: JsonSchema | undefined, value: unknown, inFreeList: boolean): void {
    path.push(step);
    visit(node, value, inFreeList);
    path.pop();
  }

  visit(schema, resource, false);
  return pruned.sort();
}
