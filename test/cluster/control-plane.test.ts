import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startControlPlane } from '../../src/testing/control-plane/control-plane.js';
import { eventually } from '../support/eventually.js';
import { kubectl } from '../support/programs.js';
import { run, start } from '../support/run.js';
import { scratchFolder } from '../support/scratch.js';

/** An ended process whose parent is gone may stay in the table for a while, but has no command line. */
async function isRunning(pid) {
  return /etcd|kube-/.test((await run('ps', ['-o', 'args=', '-p', String(pid)])).stdout.replace(/.*<defunct>/, ''));
}

function owner(env) {
  const script = `import { startControlPlane } from './dist/src/testing/control-plane/control-plane.js';
    await startControlPlane().catch((error) => console.error(error.message));`;
  return start(process.execPath, ['--input-type=module', '--eval', script], { env });
}

describe('a local control plane', () => {
  it('collects garbage, keeps its data over a restart, and leaves nothing when stopped', async () => {
    const plane = await startControlPlane({ audit: true });
    const k = (line, input) => kubectl(plane.kubeconfig, line.split(' '), { input });
    try {
      await k('create configmap kept');
      await plane.restartApiServer(() => expect(k('get configmap kept')).rejects.toThrow('refused'));
      await k('get configmap kept');
      expect(readFileSync(plane.auditLog, 'utf8')).toContain('"name":"kept"');

      const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'gone', uid: '1' }];
      await k(
        'create -f -',
        JSON.stringify({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a', ownerReferences } }),
      );
      const left = plane.pids.controllerManager ? '' : 'secret/a\n';
      await eventually(async () => expect(await k('get secrets -o name')).toBe(left));
    } finally {
      const pids = Object.values(plane.pids).filter(Boolean);
      await plane.stop();
      expect(await Promise.all(pids.map(isRunning))).not.toContain(true);
    }
    expect(existsSync(dirname(plane.kubeconfig))).toBe(false);
  });

  it('leaves nothing when its owner is killed', async () => {
    const temporary = scratchFolder();
    const { child } = owner({ TMPDIR: temporary });
    const pids = await eventually(() => {
      const folder = join(temporary, readdirSync(temporary)[0]);
      return ['etcd', 'kube-apiserver'].map((name) => readFileSync(join(folder, `${name}.pid`), 'utf8'));
    });
    expect(await Promise.all(pids.map(isRunning))).toEqual([true, true]);
    child.kill('SIGKILL');
    await eventually(async () => {
      expect(await Promise.all(pids.map(isRunning))).toEqual([false, false]);
      expect(readdirSync(temporary)).toEqual([]);
    });
  });

  it('passes on the last words of a program that cannot start, and leaves nothing', async () => {
    const script = (body) => `#!${process.execPath}\n${body}`;
    const assets = scratchFolder({
      etcd: script('console.error("disk is full")'),
      'kube-apiserver': script('setInterval(() => {}, 1000)'),
    });
    for (const name of readdirSync(assets)) chmodSync(join(assets, name), 0o755);
    const temporary = scratchFolder();
    const { stderr } = await owner({ TMPDIR: temporary, KUBEBUILDER_ASSETS: assets }).ended;
    expect(stderr).toBe('The local control plane did not start. etcd ended: disk is full\n');
    expect(readdirSync(temporary)).toEqual([]);
  });
});
