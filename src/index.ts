import 'reflect-metadata';

export { ApiError } from '../lib/api/api-error.js';
export { defineKind } from '../lib/api/kind.js';
export { KubeClient } from '../lib/client/kube-client.js';
export { Clock } from '../lib/clock.js';
export { Logger } from '../lib/logger.js';
export { Converts, OnMutate, OnValidate, type AdmissionOptions, type Converted } from './decorators/webhooks.js';
export { Denied, type AdmissionRequest } from './webhooks/request.js';
