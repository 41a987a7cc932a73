import { own } from '../../lib/api/json.js';
import { InputError } from '../../lib/input-error.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { valuesOf } from '../schema/navigate.js';
import type { CrdModel, ResourceModel } from './resource-types.js';
import type { WebhookModel } from './webhook-types.js';

/** Stops the boot unless each version converts to and from the storage version, or has the same fields. */
export function checkConversions(crds: readonly CrdModel[], { converters }: WebhookModel): void {
  const has = (from: ResourceModel, to: ResourceModel): boolean =>
    converters.some((converter) => converter.from === from && converter.to === to);
  const named = (from: ResourceModel, to: ResourceModel): string => `@Converts(${from.type.name}, ${to.type.name})`;

  for (const { versions, storage } of crds) {
    // An imported kind may name a webhook that someone else serves.
    const foreign = versions.some(({ options }) => options.conversion?.strategy === 'Webhook');
    if (foreign && !converters.some(({ from }) => versions.includes(from))) continue;
    const stray = converters.find(({ from, to }) => versions.includes(from) && from !== storage && to !== storage);
    if (stray) {
      throw new InputError(
        `${stray.type.name}.${stray.method}: neither version is the storage version. ` +
          `Convert each of them to and from ${storage.type.name}.`,
      );
    }
    for (const version of versions) {
      const missing = [
        ...(has(version, storage) ? [] : [named(version, storage)]),
        ...(has(storage, version) ? [] : [named(storage, version)]),
      ];
      const field = firstDifference(version.schema, storage.schema, '');
      if (missing.length === 0 || (missing.length === 2 && field === undefined)) continue;
      const why = field === undefined ? 'convert only one way' : `differ at ${field.slice(1)}`;
      throw new InputError(
        `${version.type.name} (${version.kind.version}) and ${storage.type.name} (${storage.kind.version}) ${why}. ` +
          `Add ${missing.join(' and ')} to a class listed in webhooks.`,
      );
    }
  }
}

/** The first field that one schema holds and the other would drop or refuse for its type. */
function firstDifference(a: JsonSchema | undefined, b: JsonSchema | undefined, path: string): string | undefined {
  if (!a || !b) return a === b ? undefined : path;
  const free = (schema: JsonSchema): boolean =>
    schema['x-kubernetes-preserve-unknown-fields'] === true || schema.additionalProperties === true;
  if (a.type !== b.type || free(a) !== free(b) || !a.nullable !== !b.nullable) return path;
  for (const key of Object.keys({ ...a.properties, ...b.properties })) {
    if (path === '' && key === 'metadata') continue;
    const found = firstDifference(own(a.properties, key), own(b.properties, key), `${path}.${key}`);
    if (found !== undefined) return found;
  }
  return firstDifference(a.items ?? valuesOf(a), b.items ?? valuesOf(b), `${path}[*]`);
}
