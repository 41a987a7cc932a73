import 'reflect-metadata';

export { ApiError } from '../lib/api/api-error.js';
export { defineKind } from '../lib/api/kind.js';
export { KubeClient } from '../lib/client/kube-client.js';
export { Clock } from '../lib/clock.js';
export { Logger } from '../lib/logger.js';
export { Converts, OnMutate, OnValidate, type AdmissionOptions, type Converted } from './decorators/webhooks.js';
export { Denied, type AdmissionRequest } from './webhooks/request.js';
export { CustomResource, Spec, Status } from './decorators/custom-resource.js';
export { Field } from './decorators/field.js';
export { PrinterColumn, Scale, Selectable } from './decorators/kubectl.js';
export type { ColumnOptions, CustomResourceOptions, FieldOptions } from './decorators/resource-options.js';
export { AtLeastOneOf, AtMostOneOf, ExactlyOneOf, Immutable, Rule } from './decorators/rules.js';
export { Resource, ResourceStatus } from './resource.js';
