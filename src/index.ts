import 'reflect-metadata';

export { ApiError } from '../lib/api/api-error.js';
export { defineKind } from '../lib/api/kind.js';
export { KubeClient } from '../lib/client/kube-client.js';
export { Clock } from '../lib/clock.js';
export { Logger } from '../lib/logger.js';
