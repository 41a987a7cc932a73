import type { Duration } from '../../lib/api/duration.js';
import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { InputError } from '../../lib/input-error.js';
import type { OperatorModel } from '../model/types.js';
import { isOperator, type Operator } from '../operator/operator.js';
import type { StartOptions } from '../operator/options.js';

/** `providers` replaces the operator's own, for this cluster only. `logLevel` is `silent` by default. */
export interface TestClusterOptions extends Pick<StartOptions, 'providers' | 'namespaces' | 'selector' | 'logLevel'> {
  /** `real` is a local kube-apiserver. Default: `memory`. */
  backend?: 'memory' | 'real' | undefined;
  /** Other people's CRDs, as objects or paths of YAML files. Default: a stand-in, with no schema, for each that is used. */
  crds?: readonly (string | CustomResourceDefinition)[] | undefined;
  /** The time at which the operator's clock starts. Default: the present. */
  now?: Date | undefined;
  /** How long, in real time, `settle` waits while nothing happens. Default: 3 seconds, or 30 on `real`. */
  patience?: Duration | undefined;
}

export interface SettleOptions {
  /** Handlers may throw. A missing permission and a hot loop still fail. Default: false. */
  allowErrors?: boolean | undefined;
}

const KNOWN = ['backend', 'providers', 'crds', 'namespaces', 'selector', 'now', 'patience', 'logLevel'];

/** Tests often run without a type check, and a misspelt `providers` would call the real dependency. */
export function checkTestOptions(options: TestClusterOptions): void {
  const unknown = Object.keys(options).find((key) => !KNOWN.includes(key));
  if (unknown) throw new InputError(`There is no option ${unknown}. A TestCluster takes ${KNOWN.join(', ')}.`);
  if (![undefined, 'memory', 'real'].includes(options.backend)) {
    throw new InputError(`There is no backend ${options.backend}. Choose 'memory' or 'real'.`);
  }
}

export function modelOf(operator: Operator): OperatorModel {
  if (isOperator(operator)) return operator.model;
  throw new InputError(
    'This is not an Operator. Pass what `new Operator(...)` gives, which an entry exports by default.',
  );
}
