import type { KindRef, KubeObject } from '../../lib/api/kind.js';
import type { ControllerOptions, OwnsOptions, PermissionOptions, Verb, WatchesOptions } from './controller-options.js';
import { assertLegacy } from './legacy.js';

type Wiring =
  | { decorator: 'Controller'; kind: KindRef; options: ControllerOptions }
  | { decorator: 'Owns'; kind: KindRef; options: OwnsOptions }
  | { decorator: 'Watches'; kind: KindRef; options: WatchesOptions }
  | { decorator: 'Permission'; kind: KindRef; verbs: readonly Verb[]; options: PermissionOptions }
  | { decorator: 'OnReconcile' }
  | { decorator: 'OnFinalize' };

/** One use of a decorator. `method` is absent where it stands on the class. */
export type WiringRecord = Wiring & { method: string | undefined };

/** The reflect-metadata key of a class's own {@link WiringRecord} list. */
export const WIRING = 'kindsmith:wiring';

type Decorator = (target: object, method?: string, descriptor?: PropertyDescriptor) => void;

/**
 * Makes a class the reconciler of a kind. Its constructor's parameters are injected.
 *
 * @example
 * @Controller(WebApp)
 * class WebAppController {}
 */
export function Controller<T extends KubeObject>(
  kind: KindRef<T>,
  options: NoInfer<ControllerOptions<T>> = {},
): ClassDecorator {
  return recording({ decorator: 'Controller', kind, options });
}

/**
 * On a method: it returns the desired child, an array of them, or `null` for none. On the class: children of this kind
 * are written with `ctx.apply`.
 *
 * @example
 * @Owns(ConfigMap)
 * config(app: WebApp): Desired<ConfigMap> {
 *   return { data: { message: app.spec.message } };
 * }
 */
export function Owns<T extends KubeObject>(kind: KindRef<T>, options: NoInfer<OwnsOptions<T>> = {}): Decorator {
  return recording({ decorator: 'Owns', kind, options });
}

/**
 * Caches a kind that is read but not owned. A change wakes the parents that read it through `ctx.get` or `ctx.list`.
 * On a method, the method also maps a changed object to the parents to wake.
 *
 * @example
 * @Watches(Secret)
 * @Controller(WebApp)
 * class WebAppController {}
 */
export function Watches(kind: KindRef, options: WatchesOptions = {}): Decorator {
  return recording({ decorator: 'Watches', kind, options });
}

/**
 * Runs in each pass, after the children. The method changes `status` in place, and may return `requeueAfter(...)`.
 *
 * @example
 * @OnReconcile()
 * report(app: WebApp, ctx: Context): void {
 *   app.status.readyReplicas = ctx.child(Deployment)?.status?.readyReplicas ?? 0;
 * }
 */
export function OnReconcile(): MethodDecorator {
  return recording({ decorator: 'OnReconcile' });
}

/**
 * Cleans up before an object is deleted. The object stays while the method throws or returns `requeueAfter(...)`.
 *
 * @example
 * @OnFinalize()
 * async release(app: WebApp): Promise<void> {
 *   await this.dns.remove(app.spec.host);
 * }
 */
export function OnFinalize(): MethodDecorator {
  return recording({ decorator: 'OnFinalize' });
}

/**
 * Grants what the other decorators do not imply. It may stand on a controller, a webhook or anything they inject.
 *
 * @example
 * @Permission(Pod, ['delete'])
 * class Restarter {}
 */
export function Permission(kind: KindRef, verbs: readonly Verb[], options: PermissionOptions = {}): Decorator {
  return recording({ decorator: 'Permission', kind, verbs, options });
}

function recording(wiring: Wiring): (target: object, method?: string | symbol) => void {
  return (target, method) => {
    assertLegacy(wiring.decorator, method);
    const type = typeof target === 'function' ? target : target.constructor;
    const earlier = (Reflect.getOwnMetadata(WIRING, type) ?? []) as WiringRecord[];
    Reflect.defineMetadata(WIRING, [...earlier, { ...wiring, method: method?.toString() }], type);
  };
}
