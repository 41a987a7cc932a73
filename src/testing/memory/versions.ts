import { isObject, parseJson, stringifyJson } from '../../../lib/api/json.js';
import type { AnyObject } from '../../../lib/api/kind.js';
import { applyDefaults } from '../../schema/defaults.js';
import { prune } from '../../schema/prune.js';
import { decodeBuiltIn, requireStrings } from './built-in.js';
import type { Served } from './catalog.js';
import type { WriteHooks } from './hooks.js';
import type { Stored } from './store.js';

/** Prunes and defaults an object in place, as the server does whenever it decodes one. */
export function normalise({ schema }: Served, object: AnyObject): AnyObject {
  const metadata = (object.metadata = isObject(object.metadata) ? object.metadata : { name: '' });
  requireStrings(metadata, 'labels');
  requireStrings(metadata, 'annotations');
  if (!metadata.finalizers?.length) delete metadata.finalizers;
  if (!metadata.ownerReferences?.length) delete metadata.ownerReferences;
  if (schema) {
    prune(schema, object);
    applyDefaults(schema, object);
  } else decodeBuiltIn(object);
  return object;
}

/** An object as `served` shows it: converted, if that is another version, and under the schema of today. */
export async function viewAs(served: Served, stored: Stored, hooks: WriteHooks): Promise<Stored> {
  if (stored.served === served) return stored;
  let object = parseJson<AnyObject>(stored.text);
  const { apiVersion } = served.kind;
  if (object.apiVersion !== apiVersion)
    object = (await hooks.convert?.(object, served.kind)) ?? { ...object, apiVersion };
  return { served, object, text: stringifyJson(normalise(served, object)) };
}
