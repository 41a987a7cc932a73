import { InputError } from '../../lib/input-error.js';
import type { Provider } from '../operator/provider.js';
import { checkName, controllerModels, resourcesOf } from './controller.js';
import { groupCrds } from './crds.js';
import { permissionsOf } from './permissions.js';
import type { ResourceClass } from './resource-types.js';
import { resourceModel } from './resource.js';
import type { Injectable, OperatorModel } from './types.js';
import { webhookModel } from './webhooks.js';

export interface OperatorOptions {
  /** Stored in clusters, in finalizers, field managers and labels, so choose it once. */
  name: string;
  controllers?: readonly Injectable[];
  /** Kinds and versions to publish that no controller or webhook mentions. */
  resources?: readonly ResourceClass[];
  webhooks?: readonly Injectable[];
  providers?: readonly Provider[];
}

export function operatorModel(options: OperatorOptions): OperatorModel {
  const name = checkName(options.name, 'an operator');
  const controllers = controllerModels(name, listed(options, 'controllers'));
  const webhooks = webhookModel(listed(options, 'webhooks'));
  const resources = [
    ...new Set([
      ...controllers.flatMap(({ type }) => resourcesOf(type)),
      ...listed(options, 'resources').map((type) => resourceModel(type)),
      ...webhooks.resources,
    ]),
  ];
  const model = {
    name,
    resources,
    crds: groupCrds(resources),
    controllers,
    webhooks,
    providers: listed(options, 'providers'),
  };
  return { ...model, permissions: permissionsOf(model) };
}

function listed<K extends Exclude<keyof OperatorOptions, 'name'>>(
  options: OperatorOptions,
  list: K,
): NonNullable<OperatorOptions[K]> {
  const items: unknown = options[list] ?? [];
  if (!Array.isArray(items)) throw new InputError(`The operator's ${list} must be an array.`);
  const bad = items.findIndex(
    (item?: { provide?: unknown }) => typeof item !== 'function' && !(list === 'providers' && item?.provide),
  );
  if (bad < 0) return items as NonNullable<OperatorOptions[K]>;
  throw new InputError(`The operator's ${list}[${bad}] is not a class. Check its import, and for an import cycle.`);
}
