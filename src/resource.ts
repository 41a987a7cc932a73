import { KIND, type Kind, type KubeObject, type ObjectMeta } from '../lib/api/kind.js';
import { resourceModel } from './model/resource.js';

export { ResourceStatus } from './resource-status.js';

/**
 * The base of every `@CustomResource` class. The class itself can be passed wherever a kind is wanted.
 *
 * @example
 * @CustomResource({ group: 'apps.example.com', version: 'v1' })
 * export class HelloApp extends Resource {
 *   @Spec() spec!: HelloAppSpec;
 * }
 */
export abstract class Resource implements KubeObject {
  declare apiVersion: string;
  declare kind: string;
  declare metadata: ObjectMeta;

  static get [KIND](): Kind {
    return resourceModel(this).kind;
  }
}
