import { resourceName, type AnyObject, type Kind } from '../../lib/api/kind.js';
import { InputError } from '../../lib/input-error.js';
import type { OwnsOptions } from '../decorators/controller-options.js';
import { resourceModel } from './resource.js';
import type { Injectable, OwnsModel } from './types.js';
import { checkOptions, kindIn, reading, wiringOf } from './wiring.js';

/** Deleting one of these deletes data. */
const HOLDS_DATA = new Set([
  'persistentvolumeclaims',
  'persistentvolumes',
  'namespaces',
  'customresourcedefinitions.apiextensions.k8s.io',
]);
const CLASS_OPTIONS = ['recreate', 'adopt', 'prune', 'optional'];

/** A controller's uses of `@Owns`, with each method after those that it waits for. */
export function ownsOf(type: Injectable): OwnsModel[] {
  const owns = wiringOf(type, 'Owns').map((record) =>
    reading(type, record, () => {
      checkOptions(record, record.method ? ['after', 'ready', 'createOnly', ...CLASS_OPTIONS] : CLASS_OPTIONS);
      const model = ownsModel(kindIn(record), record.method, record.options);
      return { ...model, reportsReady: typeof record.kind === 'function' && resourceModel(record.kind).standardStatus };
    }),
  );
  const twice = owns.find(({ method }, i) => method && owns.findIndex((other) => other.method === method) < i);
  if (twice) throw new InputError(`${type.name}.${twice.method}: a method can own one kind. Give each @Owns its own.`);
  return inOrder(type, owns);
}

export function ownsModel(kind: Kind, method: string | undefined, options: OwnsOptions): OwnsModel {
  const retained = HOLDS_DATA.has(resourceName(kind)) && options.prune !== true;
  if (options.recreate && retained) {
    throw new InputError(`recreating a ${kind.kind} loses its data. Remove recreate, or allow it with prune: true.`);
  }
  if (options.recreate && options.createOnly) throw new InputError('createOnly and recreate exclude each other.');
  return {
    kind,
    method,
    after: [options.after ?? []].flat(),
    ready: options.ready && ((child: AnyObject) => options.ready!(kind.decode?.(child) ?? child)),
    reportsReady: false,
    createOnly: options.createOnly ?? false,
    recreate: options.recreate ?? false,
    adopt: options.adopt ?? false,
    optional: options.optional ?? false,
    prune: method !== undefined && (options.prune ?? !retained),
    retained,
  };
}

function inOrder(type: Injectable, owns: OwnsModel[]): OwnsModel[] {
  const ordered = new Set<OwnsModel>();
  const visit = (step: OwnsModel, trail: OwnsModel[]): void => {
    const where = `${type.name}.${step.method}`;
    if (ordered.has(step)) return;
    if (trail.includes(step)) {
      const circle = [...trail.slice(trail.indexOf(step)), step].map(({ method }) => method).join(' after ');
      throw new InputError(`${where}: these methods wait for each other: ${circle}. Remove one 'after'.`);
    }
    for (const name of step.after) {
      const earlier = owns.find(({ method }) => method === name);
      if (!earlier) throw new InputError(`${where}: 'after' names '${name}', which is no @Owns method of this class.`);
      visit(earlier, [...trail, step]);
    }
    ordered.add(step);
  };
  for (const step of owns) visit(step, []);
  return [...ordered];
}
