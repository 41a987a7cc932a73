import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '../../../lib/input-error.js';
import { findBinaries } from './binaries.js';
import { launch } from './control-plane.js';
import { ProcessGroup } from './process-group.js';

/** Long enough for a first download. */
const WAIT_TIMEOUT = 600_000;

export interface SharedControlPlane {
  /** The path of an administrator's kubeconfig. */
  readonly kubeconfig: string;
  readonly server: string;
  /** False where there is no kube-controller-manager, as in the envtest archive. */
  readonly collectsGarbage: boolean;
}

type Outcome = SharedControlPlane | { failure: string };

let shared: Promise<SharedControlPlane> | undefined;

/**
 * The control plane of this test run, started on first use. Without the global set-up, each process has its own.
 *
 * @example
 * const { kubeconfig } = await sharedControlPlane();
 */
export function sharedControlPlane(): Promise<SharedControlPlane> {
  return (shared ??= startOrJoin());
}

async function startOrJoin(): Promise<SharedControlPlane> {
  const [run, lifeline] = process.env.KINDSMITH_TEST_RUN?.split(':') ?? [`${process.pid}-${performance.timeOrigin}`];
  const folder = join(tmpdir(), `kindsmith-${run}`);
  const outcomeFile = join(folder, 'outcome.json');

  // Of all who try at once, `mkdir` names the folder only to the one who made it.
  if (await mkdir(folder, { recursive: true, mode: 0o700 })) {
    const outcome = await start(new ProcessGroup(folder, lifeline ? Number(lifeline) : undefined));
    await writeFile(`${outcomeFile}.partial`, JSON.stringify(outcome));
    await rename(`${outcomeFile}.partial`, outcomeFile);
  }

  for (const deadline = Date.now() + WAIT_TIMEOUT; Date.now() < deadline; await sleep(50)) {
    const text = await readFile(outcomeFile, 'utf8').catch(() => undefined);
    if (!text) continue;
    const outcome = JSON.parse(text) as Outcome;
    if ('failure' in outcome) throw new InputError(outcome.failure);
    return outcome;
  }
  throw new Error(`The test that began to start the control plane in ${folder} never finished.`);
}

async function start(group: ProcessGroup): Promise<Outcome> {
  try {
    const { kubeconfig, server, pids } = await launch(group, await findBinaries(), {});
    return { kubeconfig, server, collectsGarbage: pids.controllerManager !== undefined };
  } catch (error) {
    return { failure: messageOf(error) };
  }
}
