import { milliseconds, type Duration } from '../../lib/api/duration.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import { intercept, isWrite } from '../../lib/client/transport.js';
import { InputError } from '../../lib/input-error.js';
import { silentLogger } from '../../lib/logger.js';
import type { OperatorModel } from '../model/types.js';
import type { Runtime } from '../operator/options.js';
import { outsidePass } from '../reconcile/current-pass.js';
import type { Backend } from './backend.js';
import { ForeignCrds } from './foreign-crds.js';
import { Journal } from './journal.js';
import { MemoryBackend } from './memory-backend.js';
import { VirtualClock } from './memory/virtual-clock.js';
import { OperatorProcess } from './operator-process.js';
import { checkTestOptions, type SettleOptions, type TestClusterOptions } from './options.js';
import { Patience } from './patience.js';

/** How much virtual time one `settle` may spend on retries. */
const RETRY_TIME = 60_000;
/** How long, in real milliseconds, a shutdown waits for a pass that shows no sign of life. */
const LAST_WORDS = 100;

/** An API server, an operator that runs against it, and the time that they share. */
export class Simulation {
  readonly journal = new Journal();
  /** The test's own client, which may do anything. */
  readonly client: KubeClient;
  readonly crds: ForeignCrds;
  private readonly patience: number;
  private process: OperatorProcess;
  /** Pending while a crashed operator boots again. */
  private revival: Promise<void> | undefined;
  /** The journal's activity when patience last ran out. */
  private stalledAt = -1;
  private closing: Promise<void> | undefined;

  private constructor(
    public model: OperatorModel,
    private readonly options: TestClusterOptions,
    private readonly backend: Backend,
    readonly clock: VirtualClock,
  ) {
    this.patience = milliseconds(options.patience ?? (options.backend === 'real' ? '30s' : '3s'));
    this.crds = new ForeignCrds(new KubeClient(backend.admin));
    this.process = this.newProcess();
    const admin = this.crds.onFirstUse(backend.admin, 'test');
    const transport = intercept(admin, async (request) => {
      this.checkOpen();
      await this.revival;
      if (isWrite(request)) this.journal.prompted(request.kind);
      return admin.send(request);
    });
    this.client = new KubeClient(transport, { fieldManager: 'test' });
  }

  static async start(model: OperatorModel, options: TestClusterOptions): Promise<Simulation> {
    checkTestOptions(options);
    const clock = new VirtualClock(options.now);
    const backend =
      options.backend === 'real'
        ? await (await import('./real-backend.js')).RealBackend.open()
        : new MemoryBackend(clock);
    const simulation = new Simulation(model, options, backend, clock);
    try {
      await simulation.crds.addAll(options.crds ?? []);
      await simulation.boot();
    } catch (error) {
      await simulation.close();
      throw error;
    }
    simulation.journal.writes.length = 0;
    return simulation;
  }

  get runtime(): Runtime {
    if (!this.process.runtime) throw new InputError('The operator is not running, since its last start failed.');
    return this.process.runtime;
  }

  async settle(options: SettleOptions = {}): Promise<void> {
    if (!(await this.rest(options))) {
      this.journal.throwErrors(options.allowErrors ? 'none' : 'any');
      throw new Error(
        `The operator is still busy, but nothing has happened for ${this.patience} ms. A handler may be awaiting ` +
          'something that never ends. If it is only slow, start the cluster with a longer { patience }.',
      );
    }
    this.journal.throwErrors(options.allowErrors ? 'none' : this.journal.shaken ? 'lasting' : 'any');
  }

  /** A pass that is stuck does not hold time up, or no test could see it time out. */
  async advance(duration: Duration, options: SettleOptions = {}): Promise<void> {
    const end = this.clock.monotonic() + milliseconds(duration);
    await this.quiet();
    await this.clock.advance(Math.max(end - this.clock.monotonic(), 0), async () => {
      this.journal.loops.reset();
      await this.quiet();
    });
    await this.rest(options);
    this.journal.throwErrors(options.allowErrors ? 'none' : 'lasting');
  }

  async restart(model: OperatorModel, how: 'stop' | 'crash'): Promise<void> {
    this.checkOpen();
    await this.revival;
    if (how === 'crash') this.process.kill();
    await this.stopProcess();
    this.model = model;
    this.process = this.newProcess();
    await this.boot();
  }

  close(): Promise<void> {
    return (this.closing ??= (async () => {
      await this.revival?.catch(() => {});
      await this.stopProcess().finally(() => this.backend.close());
    })());
  }

  private checkOpen(): void {
    if (this.closing) throw new InputError('This TestCluster has been stopped.');
  }

  private newProcess(): OperatorProcess {
    return new OperatorProcess(this.journal, this.clock, () => {
      if (this.closing) return;
      this.process.kill();
      this.revival = outsidePass(() => this.restart(this.model, 'crash'));
      // Whatever the test does next hears of a failure.
      this.revival.catch(() => {});
    });
  }

  private async boot(): Promise<void> {
    const { providers, namespaces, selector, logLevel = 'silent' } = this.options;
    this.journal.booting();
    this.crds.expect(this.model);
    const logger =
      logLevel === 'silent' ? silentLogger : (await import('../operator/logger.js')).createLogger(logLevel);
    const launch = await this.backend.prepare(this.model, namespaces ?? [], logger);
    const transport = this.crds.onFirstUse(launch.transport, 'operator');
    const started = this.process.start({ ...launch, transport }, { providers, namespaces, selector, logger });
    // A first boot also loads modules, which the journal does not see.
    if (await new Patience(this.patience + 10_000, this.journal).outlasts(started)) return;
    this.process.kill();
    throw new Error('The operator did not finish starting. An onStart hook may be waiting for the virtual Clock.');
  }

  private async stopProcess(): Promise<void> {
    const { process, journal } = this;
    const stopped = process.stop();
    for (const patience = new Patience(LAST_WORDS, journal); process.working || journal.inFlight > 0;) {
      if (!(await patience.pause()) && journal.inFlight === 0) break;
    }
    if (process.runtime?.busy) process.hurry();
    while (!(await new Patience(this.patience, journal).outlasts(stopped))) process.hurry();
  }

  /** Like `quiet`, but it also lets the moments go by after which a pass that is owed a retry gets it. */
  private async rest({ allowErrors = false }: SettleOptions): Promise<boolean> {
    const end = this.clock.monotonic() + RETRY_TIME;
    while (await this.quiet()) {
      if (!this.journal.owesRetry(allowErrors) || !this.clock.fireNext(end - this.clock.monotonic())) return true;
    }
    return false;
  }

  /** Waits until nothing more can happen at this instant. Gives false if the operator is stuck instead. */
  private async quiet(): Promise<boolean> {
    this.checkOpen();
    const { journal, backend } = this;
    const isIdle = (): boolean => !backend.busy && !this.process.working && journal.inFlight === 0;
    const patience = new Patience(this.patience, journal);
    while (await patience.pause()) {
      await this.revival;
      if (journal.hotLoop) return true;
      const { activity } = journal;
      if (!isIdle()) {
        if (this.stalledAt === activity && !backend.busy) return false;
      } else if (this.clock.fireNext(0)) journal.activity++;
      else if ((await backend.converge(this.runtime)) && isIdle() && activity === journal.activity) return true;
    }
    this.stalledAt = journal.activity;
    return false;
  }
}
