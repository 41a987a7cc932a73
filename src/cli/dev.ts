import { EventEmitter, once } from 'node:events';
import { InputError, messageOf } from '../../lib/input-error.js';
import type { Logger } from '../../lib/logger.js';
import { openCluster, type DevCluster } from '../dev/cluster.js';
import { Screen, treesAsYaml } from '../dev/screen.js';
import { Session } from '../dev/session.js';
import { Sources } from '../dev/sources.js';
import { createLogger } from '../operator/logger.js';
import type { LogLevel } from '../operator/options.js';

interface DevOptions {
  file?: string[];
  once?: boolean;
  output: 'tree' | 'yaml';
  inMemory?: boolean;
  logLevel: LogLevel;
}

const say = (line: string): void => console.error(line);

export default async function dev(entry: string, options: DevOptions): Promise<void> {
  if (options.output === 'yaml' && !options.once) throw new InputError('--output yaml prints once. Add --once.');
  const saves = new Saves();
  const sources = new Sources(entry, options.file ?? [], () => saves.note());
  // A mistake in these need not wait for a control plane.
  await sources.read();

  const log = createLogger(options.logLevel);
  // Until here a signal simply ends the process, and the control plane clears up after itself.
  const cluster = await openCluster(options.inMemory ?? false, log, say);
  const interrupted = new Promise<void>((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
  const screen: Screen = new Screen(() => session.trees());
  const session = new Session(cluster, log, () => options.once || screen.drawSoon());
  say('No pods run here, so workloads are marked ready as soon as they appear.');
  try {
    const work = options.once
      ? runOnce(session, sources, screen, options)
      : keepRunning({ session, sources, cluster, saves, log });
    await Promise.race([work, interrupted.then(() => options.once && (process.exitCode = 130))]);
  } finally {
    await session.close();
  }
}

async function runOnce(session: Session, sources: Sources, screen: Screen, { output }: DevOptions): Promise<void> {
  const refusals = await session.update(...(await sources.read()));
  await session.settle();
  if (output === 'yaml') process.stdout.write(treesAsYaml(session.trees()));
  else screen.draw();
  const failures = [...new Set(session.failures.values())].map((title) => `The last pass of ${title} failed.`);
  for (const problem of [...refusals, ...failures]) {
    say(`error: ${problem}`);
    process.exitCode = 1;
  }
}

interface Parts {
  session: Session;
  sources: Sources;
  cluster: DevCluster;
  saves: Saves;
  log: Logger;
}

async function keepRunning({ session, sources, cluster, saves, log }: Parts): Promise<never> {
  // Code that is half written must not take the cluster down.
  process.on('uncaughtException', (error) => log.error('Nothing caught this error', { error }));
  const update = async (): Promise<void> => {
    for (const refusal of await session.update(...(await sources.read()))) say(`error: ${refusal}`);
  };
  const [{ model }] = await sources.read();
  const plural = model.crds[0]?.storage.kind.plural ?? model.controllers[0]?.kind.plural ?? 'namespaces';
  if (cluster.kubectl) say(`To look at the cluster:\n  ${cluster.kubectl} get ${plural}`);
  await update();
  say('Watching for saves. Ctrl-C stops, and discards the cluster.');
  for (;;) {
    await saves.next();
    const started = performance.now();
    try {
      await update();
      say(`Reloaded in ${Math.round(performance.now() - started)} ms.`);
    } catch (error) {
      say(`error: ${messageOf(error)}`);
      say(
        session.running
          ? 'The former code goes on running.'
          : 'The operator is stopped until the next save. For an empty cluster, start dev again.',
      );
    }
  }
}

/** Remembers a save that comes while the last one is still being loaded. */
class Saves {
  private readonly events = new EventEmitter();
  private pending = false;

  note(): void {
    this.pending = true;
    this.events.emit('save');
  }

  async next(): Promise<void> {
    if (!this.pending) await once(this.events, 'save');
    this.pending = false;
  }
}
