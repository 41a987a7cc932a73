// For calling one method of a controller with no cluster around it.
import { randomUUID } from 'node:crypto';
import { cloneJson } from '../../lib/api/json.js';
import { kindOf, type AnyObject, type Desired, type Kind, type KindRef, type KubeObject } from '../../lib/api/kind.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import { InputError } from '../../lib/input-error.js';
import { OperatorContainer } from '../operator/container.js';
import { frameworkProviders } from '../operator/framework-providers.js';
import type { Operator } from '../operator/operator.js';
import type { Provider, Token } from '../operator/provider.js';
import type { Context } from '../reconcile/context.js';
import { decodeBuiltIn } from './memory/built-in.js';
import { modelOf } from './options.js';

export interface ResolveOptions {
  /** Replace the operator's own. */
  providers?: readonly Provider[] | undefined;
  /** For a class that injects `Context`. */
  context?: Context | undefined;
}

/**
 * A controller or a provider with its dependencies injected, without starting the operator or running any hook.
 *
 * @example
 * const controller = resolve(operator, WebAppController, { providers: [{ provide: DnsApi, useValue: fakeDns }] });
 */
export function resolve<T>(operator: Operator, token: Token<T>, { providers, context }: ResolveOptions = {}): T {
  const absent = (name: string) => (): never => {
    throw new InputError(`There is no cluster behind this ${name}. Replace it in { providers }, or use a TestCluster.`);
  };
  const refuse = absent('KubeClient');
  const client = new KubeClient({ send: refuse, watch: refuse, close() {} });
  const framework = frameworkProviders({ client, trigger: { wake: absent('Trigger') } });
  const container = new OperatorContainer(modelOf(operator), framework, providers);
  return context ? container.resolve(token, container.scopeFor(context)) : container.outsidePass(token);
}

/**
 * An object as a handler would get it: an instance with its defaults, a `status`, a namespace and a uid.
 *
 * @example
 * const app = build(WebApp, { metadata: { name: 'shop' }, spec: { image: 'nginx' } });
 */
export function build<T extends KubeObject>(ref: KindRef<T>, object: NoInfer<Desired<T>>): T {
  return copyOf(ref, wireOf(kindOf(ref), object));
}

export function copyOf<T extends KubeObject>(ref: KindRef<T>, wire: AnyObject): T {
  const copy = cloneJson(wire);
  return kindOf(ref).decode?.(copy) ?? (copy as KubeObject as T);
}

export function wireOf(kind: Kind, object: object): AnyObject {
  const given = cloneJson(kind.encode?.(object) ?? (object as Partial<AnyObject>));
  const { name = 'test', namespace = 'default', ...rest } = { ...given.metadata };
  const metadata = { name, ...(kind.namespaced && { namespace }), uid: randomUUID(), generation: 1, ...rest };
  const wire = { ...given, apiVersion: kind.apiVersion, kind: kind.kind, metadata };
  if (kind.group === '') decodeBuiltIn(wire);
  return wire;
}
