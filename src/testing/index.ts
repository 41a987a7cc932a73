import 'reflect-metadata';

export { build, resolve, type ResolveOptions } from './alone.js';
export type { Write } from './describe.js';
export type { RecordedEvent } from './events.js';
export { explore, ExploreError } from './explore.js';
export type { Exploration, ExploreOptions, Outside, Scenario } from './explore.js';
export type { Failure } from './faults.js';
export type { SettleOptions, TestClusterOptions } from './options.js';
export { checkRoundTrip, type RoundTripOptions } from './round-trip.js';
export { TestCluster } from './test-cluster.js';
export { TestContext } from './test-context.js';
