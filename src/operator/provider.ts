import type { DependencyContainer, InjectionToken } from 'tsyringe';

/** A class, abstract or not, or any other tsyringe token. */
export type Token<T = unknown> = InjectionToken<T> | (abstract new (...dependencies: never[]) => T);

/** One instance for the `operator` (the default), or a new one for each `pass`. */
export type ProviderScope = 'operator' | 'pass';

/**
 * How to make a dependency. A bare class provides itself.
 *
 * @example
 * providers: [ImageResolver, { provide: DnsApi, useClass: Route53 }, { provide: 'region', useValue: 'eu-west-1' }]
 */
export type Provider =
  | (new (...dependencies: never[]) => object)
  | { provide: Token; useValue: unknown }
  | { provide: Token; useClass: new (...dependencies: never[]) => object; scope?: ProviderScope }
  | { provide: Token; useFactory: (container: DependencyContainer) => unknown; scope?: ProviderScope };

/** Hooks that a provider or a controller may have. Starts run in order before the first pass, and stops in reverse. */
export interface Lifecycle {
  onStart?(): void | Promise<void>;
  onStop?(): void | Promise<void>;
}
