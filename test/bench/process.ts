import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { start, type RunOptions } from '../support/run.js';
import type { Trial } from './scenario.js';

const TICKS_A_SECOND = 100;

/** CPU time so far, in seconds. Like `peakMiB`, it needs Linux's /proc. */
export function cpuSeconds(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / TICKS_A_SECOND;
}

function peakMiB(pid: number): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;
}

/** Starts a program that should run until it is stopped. If it ends by itself, the trial fails with its last words. */
export function launch(trial: Trial, [program, ...args]: string[], options: RunOptions) {
  const running = start(program!, args, options);
  const { child } = running;
  const pid = child.pid!;
  const exited = running.ended.then(({ code, stderr }) => {
    if (!child.killed) trial.fail(new Error(`${program} ended with code ${code}:\n${stderr.slice(-4000)}`));
  }, trial.fail);

  async function stop(): Promise<void> {
    child.kill();
    const impatience = setTimeout(() => child.kill('SIGKILL'), 30_000);
    await exited;
    clearTimeout(impatience);
  }
  trial.defer(stop);

  return {
    stop,
    output: () => running.stdout + running.stderr,
    usage: () => ({ 'Operator CPU, s': cpuSeconds(pid), 'Peak RSS, MiB': peakMiB(pid) }),
    /** Resolves once it has used next to no CPU for a second, so that work after the last status is counted too. */
    async idle(): Promise<void> {
      let before: number;
      do {
        before = cpuSeconds(pid);
        await sleep(1000);
        // A profiler never rests.
      } while (cpuSeconds(pid) - before > (trial.nodeFlags.length > 0 ? 0.15 : 0.015));
    },
  };
}
