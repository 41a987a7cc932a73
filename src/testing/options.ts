import type { Duration } from '../../lib/api/duration.js';
import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import type { StartOptions } from '../operator/options.js';

/** `providers` replaces the operator's own, for this cluster only. `logLevel` is `silent` by default. */
export interface TestClusterOptions extends Pick<StartOptions, 'providers' | 'namespaces' | 'selector' | 'logLevel'> {
  /** `real` is a local kube-apiserver. Default: `memory`. */
  backend?: 'memory' | 'real' | undefined;
  /** Other people's CRDs, as objects or paths of YAML files. Default: a stand-in, with no schema, for each that is used. */
  crds?: readonly (string | CustomResourceDefinition)[] | undefined;
  /** The time at which the operator's clock starts. Default: the present. */
  now?: Date | undefined;
  /** How long, in real time, `settle` waits while nothing happens. Default: 10 seconds. */
  patience?: Duration | undefined;
}
