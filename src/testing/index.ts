import 'reflect-metadata';

export type { Write } from './describe.js';
export type { RecordedEvent } from './events.js';
export type { Failure } from './faults.js';
export type { SettleOptions, TestClusterOptions } from './options.js';
export { TestCluster } from './test-cluster.js';
