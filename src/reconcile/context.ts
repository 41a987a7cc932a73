import type { Condition } from '../../lib/api/conditions.js';
import type { Desired, KindRef, KubeObject, ObjectKey } from '../../lib/api/kind.js';
import type { Selector } from '../../lib/api/selector.js';
import type { Patch, PatchOptions } from '../../lib/client/options.js';
import type { Logger } from '../../lib/logger.js';

export interface ConditionInput {
  type: string;
  status: boolean | Condition['status'];
  /** One word in UpperCamelCase. */
  reason: string;
  message?: string;
}

export interface ContextListOptions {
  /** Default: the parent's, or all for a cluster-scoped parent. */
  namespace?: string;
  allNamespaces?: boolean;
  selector?: Selector;
}

/**
 * One pass over one object. Each handler gets it as its second argument, and it can be injected. A bare name is in the
 * parent's namespace. Whatever it returns is the caller's own copy.
 *
 * @example
 * const secret = await ctx.get(Secret, app.spec.secretName);
 */
export abstract class Context {
  /** Its lines carry the kind, the object and the pass. */
  abstract readonly log: Logger;
  /** Aborts when the pass times out or the operator must stop at once. Hand it to slow calls. */
  abstract readonly signal: AbortSignal;
  /** In `@OnFinalize`: whether the parent was deleted with `--cascade=orphan`, which asks to leave things running. */
  abstract readonly orphaning: boolean;

  /** A live child, with what this pass has written. Without a name: the only child of that kind, or the parent's namesake. */
  abstract child<T extends KubeObject>(kind: KindRef<T>, name?: ObjectKey): T | undefined;

  /** The live children of a kind, in order of name. */
  abstract children<T extends KubeObject>(kind: KindRef<T>): T[];

  /** Reads a `@Watches` kind from the cache, and is woken when it changes. Any other kind is read from the server. */
  abstract get<T extends KubeObject>(kind: KindRef<T>, key: ObjectKey): Promise<T | undefined>;

  /** Like `get`, for many objects, in order of namespace and name. */
  abstract list<T extends KubeObject>(kind: KindRef<T>, options?: ContextListOptions): Promise<T[]>;

  /** Writes a child by hand, if it differs. It is never pruned, and with `owner: false` it outlives the parent. */
  abstract apply<T extends KubeObject>(
    kind: KindRef<T>,
    child: NoInfer<Desired<T>>,
    options?: { owner?: boolean },
  ): Promise<T>;

  /** Changes any object: an array is a JSON patch, and an object a merge patch. */
  abstract patch<T extends KubeObject>(
    kind: KindRef<T>,
    key: ObjectKey,
    patch: NoInfer<Patch<T>>,
    options?: PatchOptions,
  ): Promise<T>;

  /** Stores the status now, as before a step that must not be done twice. It is stored at the end of a pass anyway. */
  abstract saveStatus(): Promise<void>;

  /** Sets a condition in the parent's status. A `Ready` that is set here replaces the derived one for this pass. */
  abstract setCondition(condition: ConditionInput): void;

  /** A short digest for a pod annotation, so that pods roll when it changes. That of a Secret gives nothing away. */
  abstract checksum(...values: unknown[]): string;

  /** Records an Event on the parent. Repeats are folded. */
  abstract event(type: 'Normal' | 'Warning', reason: string, message: string): void;
}
