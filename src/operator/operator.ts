import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { generateCrd } from '../crd/generate.js';
import { operatorModel, type OperatorOptions } from '../model/operator.js';
import type { OperatorModel } from '../model/types.js';
import { withConversion } from '../webhooks/conversion-config.js';
import type { Runtime, StartOptions } from './options.js';

const BRAND = Symbol.for('kindsmith.operator');

/**
 * An operator: its controllers, kinds, webhooks and providers. Making one starts nothing.
 *
 * @example
 * export default new Operator({ name: 'web-app', controllers: [WebAppController] });
 */
export class Operator {
  readonly [BRAND] = true;
  readonly name: string;
  #model: OperatorModel | undefined;
  #running: Promise<Runtime> | undefined;
  #interrupt: AbortController | undefined;

  constructor(private readonly options: OperatorOptions) {
    this.name = options.name;
  }

  /** Everything that the decorators declare, checked. Throws on a declaration that cannot be honoured. */
  get model(): OperatorModel {
    return (this.#model ??= operatorModel(this.options));
  }

  /** The CRDs that it publishes to an empty cluster. */
  crds(): CustomResourceDefinition[] {
    return this.model.crds.map((crd) => withConversion(generateCrd(crd), this.model));
  }

  /** Runs as this process: reads the flags of `kindsmith run`, stops on SIGTERM, and exits with the right code. */
  async run(argv: readonly string[] = process.argv.slice(2)): Promise<void> {
    await (await import('./run.js')).runWithFlags(this, argv);
  }

  /**
   * Runs inside your own program. Resolves once it is reconciling, or standing by while another replica leads.
   * `stopped` rejects if it later has to stop by itself, as when it loses its Lease.
   */
  async start(options: StartOptions = {}): Promise<{ stopped: Promise<void> }> {
    if (this.#running) throw new Error(`The operator ${this.name} is already running.`);
    const { model } = this;
    const { signal } = (this.#interrupt = new AbortController());
    const running = (this.#running = import('./boot.js').then(({ boot }) => boot(model, { ...options, signal })));
    const ended = (): void => {
      if (this.#running === running) this.#running = undefined;
    };
    running.then(({ stopped }) => stopped).then(ended, ended);
    return { stopped: (await running).stopped };
  }

  /** Finishes the passes in flight, runs the stop hooks and releases the Lease. */
  async stop(): Promise<void> {
    const running = this.#running;
    this.#interrupt?.abort();
    await (await running?.catch(() => undefined))?.stop();
    if (this.#running === running) this.#running = undefined;
  }
}

/** Also true of an operator from another copy of this package. */
export function isOperator(value: unknown): value is Operator {
  return typeof value === 'object' && value !== null && BRAND in value;
}
