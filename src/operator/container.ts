import {
  container as root,
  injectable,
  instanceCachingFactory,
  instancePerContainerCachingFactory,
  Lifecycle,
} from 'tsyringe';
import type { DependencyContainer, InjectionToken } from 'tsyringe';
import { InputError, messageOf } from '../../lib/input-error.js';
import { dependenciesOf } from '../model/dependencies.js';
import type { Injectable, OperatorModel } from '../model/types.js';
import { Context } from '../reconcile/context.js';
import type { Provider, ProviderScope, Token } from './provider.js';

/** The token under which a container holds the operator's model. */
const MODEL = Symbol.for('kindsmith.model');

type Recipe = Exclude<Provider, Injectable>;

/**
 * An operator's own tsyringe container, checked. Each provider, and each class that is injected without being listed,
 * has one instance in it, unless it needs a pass.
 */
export class OperatorContainer {
  readonly container = root.createChildContainer();
  private readonly recipes = new Map<Token, Recipe>();
  /** In the order in which they can be made. */
  private readonly scopes = new Map<Token, ProviderScope>();
  private readonly needs = new Map<Token, Token[]>();

  /** Of two providers for one token, the later counts: the framework's, then the model's, then `overrides`. */
  constructor(model: OperatorModel, framework: readonly Provider[], overrides: readonly Provider[] = []) {
    for (const provider of [{ provide: MODEL, useValue: model }, ...framework, ...model.providers, ...overrides]) {
      const recipe = typeof provider === 'function' ? { provide: provider, useClass: provider } : provider;
      this.recipes.set(recipe.provide, recipe);
    }
    const roots = [...this.recipes.keys(), ...model.webhooks.classes, ...model.controllers.map(({ type }) => type)];
    for (const token of roots) this.register(token, []);
    const passBound = model.webhooks.classes.find((type) => this.needsPass(type));
    if (passBound)
      throw new InputError(`${passBound.name} is a webhook, so it cannot inject Context or what is made for a pass.`);
  }

  needsPass(token: Token): boolean {
    return this.scopes.get(token) === 'pass';
  }

  resolve<T>(token: Token<T>, scope: DependencyContainer = this.container): T {
    try {
      return scope.resolve(token as InjectionToken<T>);
    } catch (error) {
      if (scope !== this.container) throw error;
      throw new InputError(`Cannot make ${nameOf(token)}: ${messageOf(error).replace(/\s*\n\s*/g, ' ')}`, {
        cause: error,
      });
    }
  }

  /** An instance for a method that runs between passes. What it injects of a pass refuses to be used. */
  outsidePass<T>(token: Token<T>): T {
    if (!this.needsPass(token)) return this.resolve(token);
    const refuse = (): never => {
      throw new Error('There is no Context outside a pass.');
    };
    return this.resolve(token, this.scopeFor(new Proxy({} as Context, { get: refuse })));
  }

  /** A container for one pass. Dispose of it afterwards. */
  scopeFor(context: Context): DependencyContainer {
    return this.container
      .createChildContainer()
      .register(Context as Token as InjectionToken, { useFactory: () => context });
  }

  /** The instances that outlive a pass, each after those that it injects: all, or those that `roots` need. */
  instances(roots?: readonly Token[]): unknown[] {
    const wanted = new Set(roots ?? this.scopes.keys());
    for (const token of wanted) for (const need of this.needs.get(token) ?? []) wanted.add(need);
    const tokens = [...this.scopes.keys()].filter((token) => wanted.has(token) && !this.needsPass(token));
    return tokens.map((token) => this.resolve(token));
  }

  private register(token: Token, trail: Token[]): ProviderScope {
    if (trail.includes(token)) {
      throw new InputError(`These inject each other: ${[...trail, token].map(nameOf).join(', ')}. Break the circle.`);
    }
    const scope = this.scopes.get(token) ?? this.add(token, [...trail, token]);
    this.scopes.set(token, scope);
    return scope;
  }

  private add(token: Token, trail: Token[]): ProviderScope {
    const { container } = this;
    const key = token as InjectionToken;
    if (!this.recipes.has(token)) {
      // A child container starts with a copy of exactly those registrations that are `ContainerScoped`.
      if (token === Context || container.isRegistered(key)) return 'pass';
      if (root.isRegistered(key)) return 'operator';
    }
    const recipe = this.recipes.get(token) ?? { provide: token, useClass: token as Injectable };
    if ('useValue' in recipe) {
      container.register(key, { useFactory: () => recipe.useValue });
      return 'operator';
    }
    if ('useFactory' in recipe) {
      const caching = recipe.scope === 'pass' ? instancePerContainerCachingFactory : instanceCachingFactory;
      container.register(key, { useFactory: caching(recipe.useFactory) });
      return recipe.scope ?? 'operator';
    }
    if (typeof recipe.useClass !== 'function') {
      throw new InputError(`The provider of ${nameOf(token)} needs a useClass, a useValue or a useFactory.`);
    }
    const useClass = recipe.useClass as new () => object;
    const needs = this.needsOf(useClass);
    const perPass = needs.map((need) => this.register(need, trail)).includes('pass') || recipe.scope === 'pass';
    this.needs.set(token, needs);
    injectable()(useClass);
    container.register(key, { useClass }, { lifecycle: perPass ? Lifecycle.ContainerScoped : Lifecycle.Singleton });
    return perPass ? 'pass' : 'operator';
  }

  private needsOf(type: Injectable): Token[] {
    return dependenciesOf(type).flatMap(({ token, where, optional }) => {
      if (this.recipes.has(token) || root.isRegistered(token as InjectionToken) || token === Context) return [token];
      if (optional) return [];
      if (typeof token === 'function') return [token];
      throw new InputError(`${where}: nothing provides ${nameOf(token)}. Add it to the operator's providers.`);
    });
  }
}

function nameOf(token: Token): string {
  return typeof token === 'function'
    ? token.name
    : typeof token === 'symbol'
      ? token.toString()
      : JSON.stringify(token);
}
