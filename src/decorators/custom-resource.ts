import { recording } from './declaration.js';
import type { Class, CustomResourceOptions } from './resource-options.js';

/**
 * Declares one version of a kind.
 *
 * @example
 * @CustomResource({ group: 'apps.example.com', version: 'v1', shortNames: ['ha'] })
 * export class HelloApp extends Resource {}
 */
export function CustomResource(options: CustomResourceOptions): (target: Class) => void {
  return recording({ decorator: 'CustomResource', options });
}

/**
 * Marks the `spec` property. Pass its class where the compiler emits no decorator metadata.
 *
 * @example
 * @Spec() spec!: HelloAppSpec;
 */
export function Spec(type?: Class | (() => Class)): (target: object, property: 'spec') => void {
  return recording({ decorator: 'Spec', type });
}

/**
 * Marks the `status` property and turns on the status subresource. Pass its class where the compiler emits no
 * decorator metadata.
 *
 * @example
 * @Status() status!: HelloAppStatus;
 */
export function Status(type?: Class | (() => Class)): (target: object, property: 'status') => void {
  return recording({ decorator: 'Status', type });
}
