import { milliseconds } from '../../lib/api/duration.js';
import { resourceName, type Kind, type KindRef } from '../../lib/api/kind.js';
import { requirementsOf } from '../../lib/api/selector.js';
import { InputError } from '../../lib/input-error.js';
import type { WiringRecord } from '../decorators/controller.js';
import { ownsOf } from './owns.js';
import type { ResourceModel } from './resource-types.js';
import { resourceModel } from './resource.js';
import type { ControllerModel, Injectable, WatchModel } from './types.js';
import { checkOptions, kindIn, reading, wiringOf } from './wiring.js';

const DEFAULT_CONCURRENCY = 32;
const DEFAULT_TIMEOUT = '2m';

interface Declared {
  type: Injectable;
  record: Extract<WiringRecord, { decorator: 'Controller' }>;
  kind: Kind;
}

export function controllerModels(operator: string, types: readonly Injectable[]): ControllerModel[] {
  const declared = [...new Set(types)].map(declarationOf);
  const models = declared.map((one) => {
    const peers = declared.filter(({ kind }) => resourceName(kind) === resourceName(one.kind));
    return controllerModel(operator, one, peers);
  });
  for (const { name, type } of models) {
    const first = models.find((other) => other.name === name)!.type;
    if (first === type) continue;
    throw new InputError(`${first.name} and ${type.name} are both named '${name}'. Give one @Controller a { name }.`);
  }
  return models;
}

/** The resource classes that a class's decorators mention. */
export function resourcesOf(type: Injectable): ResourceModel[] {
  const decorators = ['Controller', 'Owns', 'Watches'] as const;
  return decorators.flatMap((decorator) => wiringOf(type, decorator).flatMap(({ kind }) => resourceOf(kind) ?? []));
}

/** Both become label values and parts of object names. */
export function checkName(name: unknown, what: string): string {
  if (typeof name === 'string' && /^[a-z]([-a-z0-9]{0,48}[a-z0-9])?$/.test(name)) return name;
  const rule = 'Use up to 50 lower-case letters, digits and inner dashes, starting with a letter.';
  throw new InputError(`${JSON.stringify(name)} cannot be the name of ${what}. ${rule}`);
}

function resourceOf(ref: KindRef): ResourceModel | undefined {
  return typeof ref === 'function' ? resourceModel(ref) : undefined;
}

function declarationOf(type: Injectable): Declared {
  const record = wiringOf(type, 'Controller').at(-1);
  if (!record) throw new InputError(`${type.name} is listed as a controller. Put @Controller(Kind) on it.`);
  return { type, record, kind: reading(type, record, () => kindIn(record)) };
}

/** `peers` are all the controllers of its kind. */
function controllerModel(operator: string, self: Declared, peers: Declared[]): ControllerModel {
  const { type, record, kind } = self;
  const { options } = record;
  const resource = resourceOf(record.kind);
  const main = peers.find((peer) => peer.type.name === `${kind.kind}Controller`) ?? peers[0];
  const writesStatus = statusWriter(peers, main) === self;
  const parts = { owns: ownsOf(type), watches: watchesOf(type), ...handlersOf(type) };
  return reading(type, record, () => {
    checkOptions(record, ['name', 'selector', 'filter', 'concurrency', 'timeout', 'status']);
    const { concurrency = DEFAULT_CONCURRENCY } = options;
    const timeout = milliseconds(options.timeout ?? DEFAULT_TIMEOUT);
    if (!(concurrency >= 1 && timeout > 0)) throw new InputError('concurrency and timeout must be above zero.');
    const ownName = type.name.replace(/Controller$/, '').replace(/(?<=[a-z0-9])(?=[A-Z])/g, '-');
    const name = checkName(options.name ?? (self === main ? kind.kind : ownName).toLowerCase(), 'a controller');
    return {
      type,
      name,
      fieldManager: `${operator}/${name}`,
      finalizer: `${operator}.kindsmith.dev/${name}`,
      kind,
      resource,
      writesStatus,
      reportsStatus: writesStatus && resource?.standardStatus === true && !resource.external,
      selector: requirementsOf(options.selector),
      filter: options.filter?.bind(options),
      concurrency,
      timeout,
      ...parts,
    };
  });
}

function statusWriter(peers: Declared[], main: Declared | undefined): Declared | undefined {
  const [first, second] = peers.filter(({ record }) => record.options.status === true);
  if (first && second) {
    throw new InputError(
      `${first.type.name} and ${second.type.name} both have { status: true }. Only one can write it.`,
    );
  }
  return first ?? [main, ...peers].find((peer) => peer?.record.options.status !== false);
}

function watchesOf(type: Injectable): WatchModel[] {
  return wiringOf(type, 'Watches').map((record) =>
    reading(type, record, () => {
      checkOptions(record, ['selector', 'namespace', 'metadataOnly', 'optional']);
      const { selector, namespace, metadataOnly = false, optional = false } = record.options;
      const kind = kindIn(record);
      if (namespace !== undefined && !kind.namespaced) throw new InputError(`a ${kind.kind} has no namespace.`);
      return { kind, selector: requirementsOf(selector), namespace, metadataOnly, optional, method: record.method };
    }),
  );
}

function handlersOf(type: Injectable): Pick<ControllerModel, 'onReconcile' | 'onFinalize'> {
  const [reconcile, finalize] = [wiringOf(type, 'OnReconcile'), wiringOf(type, 'OnFinalize')];
  const onMethods = [...wiringOf(type, 'Owns'), ...wiringOf(type, 'Watches')].filter(({ method }) => method);
  for (const { decorator, method = '' } of [...reconcile, ...finalize, ...onMethods]) {
    if (typeof (type.prototype as Record<string, unknown>)[method] === 'function') continue;
    throw new InputError(
      `${type.name}${method && `.${method}`}: @${decorator} must stand on a method that is not static.`,
    );
  }
  return { onReconcile: reconcile.map(({ method }) => method!), onFinalize: finalize.map(({ method }) => method!) };
}
