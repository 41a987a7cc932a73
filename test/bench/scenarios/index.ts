import type { Scenario } from '../scenario.js';
import { crds, dev, plan, schema } from './commands.js';
import { explore, kit, kitScale } from './kit.js';
import { accounts, children, kinds } from './shapes.js';
import { converge, large, latency, restart, scale, unrelated, writes } from './webapp.js';
import { admission, conversion } from './webhooks.js';

/** In the order in which they run and are reported. */
export const SCENARIOS: Scenario[] = [
  converge,
  writes,
  unrelated,
  latency,
  scale,
  restart,
  large,
  children,
  kinds,
  accounts,
  admission,
  conversion,
  crds,
  schema,
  plan,
  dev,
  kit,
  kitScale,
  explore,
];
