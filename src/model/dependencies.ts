import { InputError } from '../../lib/input-error.js';
import type { Token } from '../operator/provider.js';
import type { Injectable } from './types.js';

/** One parameter of a constructor. */
export interface Dependency {
  readonly token: Token;
  /** `Class, parameter 2`, for errors. */
  readonly where: string;
  /** Whether the container may have nothing for it: `@inject(token, { isOptional })`, `@injectAll` and `delay`. */
  readonly optional: boolean;
}

/** What tsyringe's parameter decorators record. */
type Descriptor = Token | { token: Token; multiple?: boolean; isOptional?: boolean };

/** What the compiler records for a type that does not exist at run time, or cannot be made. */
const UNCLEAR = new Set(['Object', 'Function', 'String', 'Number', 'Boolean', 'Array', 'Promise', 'Symbol', 'BigInt']);

/** The parameters of a class's constructor, read as tsyringe will read them. */
export function dependenciesOf(type: Injectable): Dependency[] {
  const types = Reflect.getMetadata('design:paramtypes', type) as (Token | undefined)[] | undefined;
  const explicit = (Reflect.getOwnMetadata('injectionTokens', type) ?? {}) as Record<string, Descriptor>;
  const length = Math.max(type.length, types?.length ?? 0, ...Object.keys(explicit).map((index) => Number(index) + 1));
  return Array.from({ length }, (_, index) => {
    const where = `${type.name}, constructor parameter ${index + 1}`;
    const given = explicit[index];
    const { token, ...how } =
      typeof given === 'object' && 'token' in given ? given : { token: given ?? types?.[index] };
    if (token !== undefined && (given !== undefined || !UNCLEAR.has((token as { name: string }).name))) {
      return { token, where, optional: typeof token === 'object' || Object.values(how).includes(true) };
    }
    throw new InputError(
      types
        ? `${where}: its type is not a class at run time. Import the class without 'type', or add @inject(token).`
        : `${where}: its type was not recorded. Put @injectable() on the class and turn on "emitDecoratorMetadata", ` +
            'or add @inject(Class) to each parameter.',
    );
  });
}

/** The classes that `roots` inject, directly or not, with the roots. Tokens that are provided otherwise end the walk. */
export function injectedClasses(roots: readonly Injectable[], provided: ReadonlySet<unknown>): Injectable[] {
  const found = new Set(roots);
  for (const type of found) {
    // What cannot be read here may be registered with tsyringe by hand. If not, the container says so.
    for (const { token } of readable(type)) {
      if (typeof token === 'function' && !provided.has(token)) found.add(token as Injectable);
    }
  }
  return [...found];
}

function readable(type: Injectable): Dependency[] {
  try {
    return dependenciesOf(type);
  } catch {
    return [];
  }
}
