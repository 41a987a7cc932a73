import { startControlPlane } from '../../../src/testing/control-plane/control-plane.js';
import { node } from '../project.js';
import { linear, percentile, timed, type Scenario, type Trial } from '../scenario.js';

/** Runs a test of operators/kit.ts again and again in one process. Warm is the median of the later half. */
async function timeTest(trial: Trial, test: string, times: number) {
  const seconds: number[] = JSON.parse(
    await node(trial, '--import=@oxc-node/core/register', 'kit.ts', test, String(times)),
  );
  return { 'First, ms': 1000 * seconds[0]!, 'Warm, ms': 1000 * percentile(seconds.slice(times / 2), 50) };
}

export const kit: Scenario = {
  name: 'test',
  about: 'Start, apply, settle and stop of the hello-app sample in memory, beside starting a real control plane.',
  unit: 'Objects',
  sizes: [1],
  targets: [
    { text: 'Warm, ms', value: (median) => median('Warm, ms'), atMost: 10 },
    {
      text: 'Times as fast as starting a control plane',
      value: (median) => median('Control plane, ms') / median('Warm, ms'),
      atLeast: 100,
    },
  ],
  async run(trial) {
    const figures = await timeTest(trial, 'settle', 100);
    const plane = startControlPlane();
    const seconds = await timed(() => plane);
    await (await plane).stop();
    return { ...figures, 'Control plane, ms': 1000 * seconds };
  },
};

export const kitScale: Scenario = {
  name: 'test-scale',
  about: 'Start, apply, settle and stop of the hello-app sample in memory, with many objects.',
  unit: 'Objects',
  sizes: [100, 1000],
  targets: [linear('Warm, ms')],
  run: (trial) => timeTest(trial, 'settle', 6),
};

export const explore: Scenario = {
  name: 'explore',
  about:
    '`explore` of the hello-app sample. It replays everything for each write, so its work is the square of the size.',
  unit: 'Objects',
  sizes: [1, 10],
  run: (trial) => timeTest(trial, 'explore', 2),
};
