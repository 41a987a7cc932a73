import type { Duration } from '../../lib/api/duration.js';
import { InputError, messageOf } from '../../lib/input-error.js';
import type { OperatorModel } from '../model/types.js';
import type { Operator } from '../operator/operator.js';
import type { Provider } from '../operator/provider.js';
import { describeWrite, type Write } from './describe.js';
import { changes, departures, stateOf, type State } from './end-state.js';
import type { Mishap } from './journal.js';
import { modelOf, type TestClusterOptions } from './options.js';
import { Simulation } from './simulation.js';
import { TestCluster } from './test-cluster.js';

const MISHAPS: Mishap[] = ['crash before', 'crash after', 'failure of'];
const MOST_SHOWN = 5;

/** The fakes of one run. They outlive a crash of the operator, as the systems that they stand for would. */
export interface Outside {
  providers?: readonly Provider[];
  /** What the fakes hold, as data. It must end the same in every run. */
  state(): unknown;
}

export type Scenario<World = undefined> = (cluster: TestCluster, outside: World) => unknown;

export interface ExploreOptions<World = undefined> extends TestClusterOptions {
  /** Makes new fakes for each run. */
  outside?: (() => World) | undefined;
  /** Fields that may differ, such as `status.attempts` or `outside.calls`. */
  ignore?: readonly string[] | undefined;
  /** The time that goes by after the scenario, before states are compared. Default: one minute. */
  horizon?: Duration | undefined;
  /** Tries only this step, as an `ExploreError` names it. */
  replay?: string | undefined;
}

export interface Exploration {
  /** How often the scenario ran. */
  runs: number;
  /** The writes of an undisturbed run, Events apart. */
  writes: Write[];
}

/** The first step at which an exploration went wrong. */
export class ExploreError extends Error {
  override name = 'ExploreError';

  constructor(
    /** Such as `crash after write 2`, or `no fault`. */
    readonly step: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(`${message}\nTo run only this step, pass { replay: '${step}' } to explore.`, options);
  }
}

interface Step {
  name: string;
  mishap?: Mishap;
  /** Which write it happens at, from 1. */
  at?: number;
}

const NO_FAULT: Step = { name: 'no fault' };

/**
 * Replays a scenario with a crash before and after each of the operator's writes, and with each write failing once.
 * Rejects unless every run ends in the same state, which a restart then leaves alone.
 *
 * @example
 * await explore(operator, (cluster) => cluster.apply(WebApp, { metadata: { name: 'shop' }, spec: { image: 'nginx' } }));
 */
export async function explore<World extends Outside | undefined = undefined>(
  operator: Operator,
  scenario: Scenario<World>,
  options: ExploreOptions<World> = {},
): Promise<Exploration> {
  const explorer = new Explorer(modelOf(operator), scenario, { ...options, now: options.now ?? new Date() });
  const { state, writes } = await explorer.run(NO_FAULT);
  // A second run shows what is random in any case, such as a generated password.
  const expected: [State, State] = [state, (await explorer.run(NO_FAULT)).state];
  const steps = chosen(stepsFor(writes), options.replay);
  for (const step of steps) await explorer.run(step, expected);
  return { runs: steps.length + 2, writes };
}

function stepsFor(writes: readonly Write[]): Step[] {
  return writes.flatMap((_, index) =>
    MISHAPS.map((mishap) => ({ name: `${mishap} write ${index + 1}`, mishap, at: index + 1 })),
  );
}

function chosen(steps: Step[], replay: string | undefined): Step[] {
  if (steps.length === 0) {
    throw new InputError('The operator wrote nothing in this scenario, so there is nothing to explore.');
  }
  const matching = steps.filter(({ name }) => name === (replay ?? name));
  if (matching.length > 0 || replay === NO_FAULT.name) return matching;
  throw new InputError(`There is no step '${replay}'. They run from '${steps[0]?.name}' to '${steps.at(-1)?.name}'.`);
}

class Explorer<World extends Outside | undefined> {
  constructor(
    private readonly model: OperatorModel,
    private readonly scenario: Scenario<World>,
    private readonly options: ExploreOptions<World>,
  ) {}

  async run(step: Step, expected?: [State, State]): Promise<{ state: State; writes: Write[] }> {
    const { outside, ignore = [], horizon = '1m', replay: _, providers = [], ...options } = this.options;
    const world = outside?.() as World;
    if (outside && typeof world?.state !== 'function') {
      throw new InputError('`outside` must give an object with a state() function, and not a promise.');
    }
    const simulation = await Simulation.start(this.model, {
      ...options,
      providers: [...providers, ...(world?.providers ?? [])],
    });
    const writes = disturb(simulation, step);
    const look = async (): Promise<State> => stateOf(simulation, await world?.state());
    const failure = (what: string, details: string[], cause?: unknown): ExploreError => {
      const write = step.at && writes[step.at - 1];
      const lead = write ? `With a ${step.name} (${describeWrite(write)})` : 'Even with no fault';
      const lines = details.slice(0, MOST_SHOWN).map((line) => `\n  ${line}`);
      return new ExploreError(step.name, `${lead}, ${what}:${lines.join('')}`, cause ? { cause } : {});
    };
    try {
      await this.scenario(new TestCluster(simulation), world);
      await simulation.advance(horizon);
      simulation.journal.mishapAt = undefined;
      const state = await look();
      const departed = expected ? departures(expected, state, ignore) : [];
      if (departed.length > 0) throw failure('the end state is not that of an undisturbed run', departed);
      await simulation.restart(simulation.model, 'stop');
      await simulation.settle();
      const changed = changes(state, await look(), ignore);
      if (changed.length > 0) throw failure('the operator does not stay quiet. A restart changes', changed);
      return { state, writes };
    } catch (error) {
      // Without a fault it is an ordinary test failure, which reads best as it is.
      if (error instanceof ExploreError || !step.mishap) throw error;
      throw failure('the scenario fails', [messageOf(error)], error);
    } finally {
      await simulation.close();
    }
  }
}

/** Arranges the step's mishap, and gives the list in which the writes are counted. */
function disturb({ journal }: Simulation, { mishap, at }: Step): Write[] {
  const writes: Write[] = [];
  journal.mishapAt = (write) => {
    if (write.kind === 'Event' || writes.push(write) !== at) return undefined;
    journal.shaken = true;
    return mishap;
  };
  return writes;
}
