// The redis sample against real servers. The test plays the kubelet: it runs each pod's container as a process.
import { Redis as Client } from 'ioredis';
import { ConfigMap, Pod, Secret, Service, StatefulSet } from 'kindsmith/kinds';
import { TestCluster } from 'kindsmith/testing';
import { join } from 'node:path';
import operator from '../../samples/redis/operator.js';
import { Redis } from '../../samples/redis/redis.js';
import { freePort } from '../../src/testing/control-plane/free-port.js';
import { eventually } from '../support/eventually.js';
import { findProgram } from '../support/programs.js';
import { start } from '../support/run.js';
import { scratchFolder } from '../support/scratch.js';

let cluster, program, port, password;
const servers = new Map();
const hostOf = (name) => `127.0.0.${10 + Number(name.at(-1))}`;

beforeEach(async () => {
  [program, port] = [await findProgram('redis-server'), await freePort()];
  cluster = await TestCluster.start(operator, { backend: 'real' });
}, 240_000);

afterEach(async () => {
  await Promise.all([...servers.keys()].map(kill));
  servers.clear();
  await cluster.stop();
});

async function create(mode) {
  await cluster.apply(Redis, { metadata: { name: 'db' }, spec: { mode, port } });
  await cluster.settle();
  password = atob((await cluster.get(Secret, 'db')).data.password);
  const { replicas } = (await cluster.get(StatefulSet, 'db')).spec;
  await Promise.all(Array.from({ length: replicas }, (_, index) => runPod(`db-${index}`)));
}

async function runPod(name) {
  const { metadata, spec } = (await cluster.get(StatefulSet, 'db')).spec.template;
  const cwd = servers.get(name)?.cwd ?? scratchFolder((await cluster.get(ConfigMap, 'db')).data);
  const args = spec.containers[0].args.map((arg) => arg.replace('/etc/redis', cwd).replace('$(PASSWORD)', password));
  const local = ['--bind', hostOf(name), '--repl-diskless-sync-delay', '0', '--logfile', join(cwd, 'log')];
  servers.set(name, { cwd, running: start(program, [...args, ...local], { cwd }) });
  await eventually(() => call(name, 'PING'));
  const containers = [{ name: 'redis', image: 'redis' }];
  await cluster.apply(Pod, { metadata: { name, labels: metadata.labels }, spec: { containers } });
  await setReady(name, 'True');
}

const setReady = (name, status) =>
  cluster.setStatus(Pod, name, { podIP: hostOf(name), conditions: [{ type: 'Ready', status }] });

async function kill(name) {
  const { child, ended } = servers.get(name).running;
  child.kill('SIGKILL');
  await ended;
}

async function call(name, command, args = [], login = { password }) {
  const client = new Client({ host: hostOf(name), port, ...login, retryStrategy: () => null, enableReadyCheck: false });
  return client
    .on('error', () => {})
    .call(command, ...args)
    .finally(() => client.disconnect());
}

async function served() {
  await cluster.settle();
  return Object.values((await cluster.get(Service, 'db')).spec.selector)[0];
}

const holds = (name, key, value) => eventually(async () => expect(await call(name, 'GET', [key])).toBe(value));

it('runs a standalone server that asks for its password and keeps its data', async () => {
  await create('standalone');
  await call(await served(), 'SET', ['cart', 'full']);
  await expect(call('db-0', 'GET', ['cart'], {})).rejects.toThrow(/NOAUTH|closed/);
  await kill('db-0');
  await runPod('db-0');
  expect(await call('db-0', 'GET', ['cart'])).toBe('full');
});

it('fails over with the data, takes the former primary back as a replica, and survives a restart of all', async () => {
  await create('replication');
  await call(await served(), 'SET', ['cart', 'full']);
  await Promise.all(['db-1', 'db-2'].map((name) => holds(name, 'cart', 'full')));

  await kill('db-0');
  await setReady('db-0', 'False');
  const heir = await served();
  expect(heir).toMatch(/db-[12]/);
  await call(heir, 'APPEND', ['cart', 'er']);

  await runPod('db-0');
  await expect(call('db-0', 'SET', ['cart', 'stale'])).rejects.toThrow('READONLY');
  await Promise.all([...servers.keys()].map((name) => holds(name, 'cart', 'fuller')));
  expect(await cluster.events(Redis)).toMatchObject([{ reason: 'Failover' }]);

  const names = [...servers.keys()];
  await Promise.all(names.map(kill));
  await Promise.all(names.map((name) => setReady(name, 'False')));
  await Promise.all(names.map(runPod));
  expect(await served()).toBe(heir);
  await call(heir, 'APPEND', ['cart', '!']);
  await Promise.all(names.map((name) => holds(name, 'cart', 'fuller!')));
});
