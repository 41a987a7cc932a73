import type { Interest } from './watched.js';

/** What a controller remembers of one object between passes. None of it is needed after a restart. */
export class Memory {
  /** Passes in a row that ended the same way short of success. */
  setbacks = 0;
  lastOutcome: string | undefined;
  /** The generation that was last found valid. */
  validGeneration: number | undefined;
  /** What the last pass read through `@Watches`. */
  interests: Interest[] | undefined;
  /** By child: a digest of how the server's form differs from ours, though we have just written it. */
  tolerated: Map<string, string> | undefined;
  /** The `createOnly` children that have existed. */
  made: Set<string> | undefined;
  /** The garbage collector soon removes the sign of an orphaning delete. */
  orphaning = false;
  /** The last pass never learnt whether a write to the object was stored, so the cache may be behind it. */
  unsure = false;
  /** Another shard may hold children of this object that ours has yet to take over. */
  moved = false;

  constructor(readonly uid: string | undefined) {}
}
