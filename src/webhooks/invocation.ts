import type { Injectable } from '../model/types.js';
import type { MethodRef } from '../model/webhook-types.js';

/** Gives the operator's instance of a webhook class. */
export type Resolve = (type: Injectable) => object;

export function invoke(resolve: Resolve, { type, method }: MethodRef, ...values: unknown[]): unknown {
  const instance = resolve(type);
  return Reflect.apply(Reflect.get(instance, method) as () => unknown, instance, values);
}

export function nameOf({ type, method }: MethodRef): string {
  return `${type.name}.${method}`;
}

/**
 * Rejects with `overdue()` unless `work` settles in time. It runs on real time, as the API server's patience does,
 * whatever clock the operator has.
 */
export async function within<T>(milliseconds: number, work: Promise<T>, overdue: () => Error): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(overdue()), milliseconds);
      work.then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
  }
}
