// The first two samples as a newcomer meets them: through kindsmith run and real kubectl.
import { startControlPlane } from '../../src/testing/control-plane/control-plane.js';
import { eventually } from '../support/eventually.js';
import { kubectl } from '../support/programs.js';
import { outputOf, run, startCli } from '../support/run.js';

let plane, operators;
const k = (...args) => kubectl(plane.kubeconfig, args);
const replicas = () => k('get', 'deployment', 'web', '-o=jsonpath={.spec.replicas}');

beforeAll(async () => {
  plane = await startControlPlane();
  const samples = ['hello-app', 'nginx'];
  operators = samples.map((name) => startCli(['run', `samples/${name}/operator.ts`, '--kubeconfig', plane.kubeconfig]));
  await eventually(() => operators.forEach(({ stderr }) => expect(stderr).toContain('Reconciling')));
  await k('apply', ...samples.map((name) => `--filename=samples/${name}/sample.yaml`));
}, 120_000);

afterAll(async () => {
  for (const { child } of operators) child.kill();
  await Promise.all(operators.map(({ ended }) => ended));
  await plane.stop();
});

it('shows columns and descriptions', async () => {
  await eventually(async () =>
    expect(await k('get', 'ng')).toMatch(
      /IMAGE +REPLICAS +REASON +MESSAGE.*\nfront +nginx:1.29 +2 +Progressing +0 of 2 pods/,
    ),
  );
  await eventually(async () => expect(await k('explain', 'nginx.spec.replicas')).toContain('Number of nginx pods.'));
});

it('has the server refuse an invalid object', async () => {
  await expect(k('patch', 'helloapp', 'web', '--type=merge', '-p={"spec":{"size":-1}}')).rejects.toThrow('spec.size');
});

it('scales the Deployment, and repairs it when it is edited or deleted', async () => {
  for (const disturb of [
    ['patch', 'helloapp', 'web', '--type=merge', '-p={"spec":{"size":5}}'],
    ['scale', 'deployment', 'web', '--replicas=1'],
    ['delete', 'deployment', 'web', '--wait=false'],
  ]) {
    await k(...disturb);
    await eventually(async () => expect(await replicas()).toBe('5'));
  }
});

it('runs the script that uses the client and the cache alone', async () => {
  const args = ['--import', '@oxc-node/core/register', 'samples/nginx/scale.ts', 'front', '4'];
  const output = await outputOf(run(process.execPath, args, { env: { KUBECONFIG: plane.kubeconfig } }));
  expect(output).toBe('default/front: 0 of 4 pods are ready.\n');
});
