import type { AnyObject, Kind } from '../../../lib/api/kind.js';

/** One write, as admission sees it. Both objects are in the version of `kind`, and neither may be changed in place. */
export interface Admission {
  operation: 'CREATE' | 'UPDATE' | 'DELETE';
  kind: Kind;
  subresource: string | undefined;
  dryRun: boolean;
  /** Absent on a delete. */
  object: AnyObject | undefined;
  /** Absent on a create. */
  old: AnyObject | undefined;
}

/** Where a real server would call webhooks. Each refuses by throwing an `ApiError`. */
export interface WriteHooks {
  /** Runs after defaulting and before validation, on creates and updates. Gives the object to go on with. */
  mutate?(admission: Admission & { object: AnyObject }): Promise<AnyObject>;
  /** Runs last before anything is stored or deleted. */
  validate?(admission: Admission): Promise<void>;
  /** Gives a custom object in another version. `object` is the hook's own copy. Default: only `apiVersion` changes. */
  convert?(object: AnyObject, to: Kind): Promise<AnyObject>;
}
