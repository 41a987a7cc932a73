import { availableParallelism, cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { PEERS, titleOf } from './peers.js';
import { formatFigure, type Result } from './results.js';
import { OURS, type Figures, type Scenario, type Trial } from './scenario.js';

export interface Choices {
  peers?: string[];
  sizes?: number[];
  runs?: number;
  cpuProf?: string;
  /** Seconds for one trial. */
  timeout: number;
  signal: AbortSignal;
}

/** Runs every trial of a scenario. Contenders take turns, back and forth, so that a slow spell of the machine hits all alike. */
export async function measure(scenario: Scenario, choices: Choices): Promise<Result> {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`;
  const result: Result = { machine, samples: [], notes: [] };
  const peers = (scenario.peers ?? []).filter((peer) => choices.peers?.includes(peer) ?? true);
  const contenders = [OURS, ...(await available(peers, result.notes))];

  for (let run = 0; run < (choices.runs ?? scenario.runs ?? 1); run++) {
    for (const size of choices.sizes ?? scenario.sizes) {
      for (const contender of run % 2 ? contenders.toReversed() : contenders) {
        if (run > 0 && PEERS[contender]?.slow && !choices.runs) continue;
        if (choices.signal.aborted) return result;
        const label = `${scenario.name}, ${contender}, ${size}`;
        try {
          const figures = await runTrial(scenario, contender, size, choices);
          result.samples.push({ contender, size, figures });
          console.error(
            `${label}: ${Object.entries(figures)
              .map(([name, n]) => ` ${name} = ${formatFigure(n)}`)
              .join(';')}`,
          );
        } catch (error) {
          console.error(`${label}:`, error);
          result.notes.push(`${titleOf(contender)} failed at ${size}: ${String(error).split('\n')[0]}`);
          process.exitCode = 1;
        }
      }
    }
  }
  return result;
}

async function available(peers: string[], notes: string[]): Promise<string[]> {
  const found: string[] = [];
  for (const peer of peers) {
    try {
      await PEERS[peer]!.prepare();
      found.push(peer);
    } catch (error) {
      const { code, path } = error as NodeJS.ErrnoException;
      if (code !== 'ENOENT') throw error;
      notes.push(`Left out: ${titleOf(peer)}, since ${path} is not installed.`);
    }
  }
  return found;
}

async function runTrial(scenario: Scenario, contender: string, size: number, choices: Choices): Promise<Figures> {
  const { cpuProf, timeout, signal } = choices;
  const nodeFlags = cpuProf
    ? ['--cpu-prof', `--cpu-prof-dir=${join(resolve(cpuProf), `${scenario.name}-${size}`)}`]
    : [];
  const cleanUps: (() => unknown)[] = [];
  try {
    return await new Promise((succeed, fail) => {
      const trial: Trial = { size, contender, nodeFlags, fail, defer: (cleanUp) => cleanUps.unshift(cleanUp) };
      const timer = setTimeout(() => fail(new Error(`No result in ${timeout} s.`)), timeout * 1000);
      const interrupt = () => fail(new Error('Interrupted.'));
      signal.addEventListener('abort', interrupt);
      trial.defer(() => clearTimeout(timer));
      trial.defer(() => signal.removeEventListener('abort', interrupt));
      scenario.run(trial).then(succeed, fail);
    });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
