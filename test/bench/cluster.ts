import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { KubeConfig } from '@kubernetes/client-node';
import { loadAll } from 'js-yaml';
import pMap from 'p-map';
import type { AnyObject, Kind } from '../../lib/api/kind.js';
import { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import { startControlPlane } from '../../src/testing/control-plane/control-plane.js';
import { eventually } from '../support/eventually.js';
import { observe } from './observer.js';
import { cpuSeconds, launch } from './process.js';
import { CLI, node } from './project.js';
import type { Trial } from './scenario.js';

const IN_FLIGHT = 32;
const WRITE = /verb="(POST|PUT|PATCH|APPLY|DELETE)"/;
/** What an operator writes here. Leaves out the server's housekeeping and the benchmark's own edits of parents. */
const BY_OPERATOR = /resource="(configmaps|deployments|services|events)"|group="bench\..*subresource="status"/;

export const isServed = ({ status }: CustomResourceDefinition) =>
  status?.conditions?.some(({ type, status }) => type === 'Established' && status === 'True') ?? false;

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** A fresh control plane, which lasts as long as the trial. */
export async function startCluster(trial: Trial) {
  const plane = await startControlPlane({ controllers: false });
  trial.defer(() => plane.stop());
  const config = new KubeConfig();
  config.loadFromFile(plane.kubeconfig);
  const client = await KubeClient.connect({ kubeconfig: config });
  trial.defer(() => client.close());

  return {
    client,
    config,
    kubeconfig: plane.kubeconfig,
    serverCpuSeconds: () => cpuSeconds(plane.pids.apiServer) + cpuSeconds(plane.pids.etcd),
    observe: (kind: Kind) => observe(trial, client, kind),

    launch: (command: string[], kubeconfig = plane.kubeconfig) =>
      launch(trial, command, { env: { KUBECONFIG: kubeconfig, BENCH_SIZE: String(trial.size) } }),

    /** Publishes the CRDs of operators/ENTRY, so that objects can exist before their operator does. */
    async install(entry: string): Promise<void> {
      const crds = loadAll(await node({ ...trial, nodeFlags: [] }, CLI, 'crds', entry)) as CustomResourceDefinition[];
      for (const crd of crds) await client.apply(CustomResourceDefinition, crd);
      await eventually(async () => assert.ok((await client.list(CustomResourceDefinition)).every(isServed)));
    },

    /** Creates `PREFIX-0` to `PREFIX-(count - 1)`, each with these fields. */
    seed: (kind: Kind<AnyObject>, count: number, fields: object, prefix = 'object') =>
      inParallel(count, (index) => client.create(kind, { metadata: { name: `${prefix}-${index}` }, ...fields })),

    /** How many write requests the server has had from operators, and how many of those it answered with 409. */
    async requests(): Promise<{ writes: number; conflicts: number }> {
      const options: RequestOptions = {};
      await config.applyToHTTPSOptions(options);
      const [response] = await once(get(`${plane.server}/metrics`, options), 'response');
      const counters = (await text(response)).match(/^apiserver_request_total\{.*/gm)!;
      const writes = counters.filter((line) => WRITE.test(line) && BY_OPERATOR.test(line));
      const sum = (lines: string[]) => lines.reduce((total, line) => total + Number(line.split('} ')[1]), 0);
      return { writes: sum(writes), conflicts: sum(writes.filter((line) => line.includes('code="409"'))) };
    },
  };
}

/** The results of `count` requests, with as many in flight as keep the server busy. */
export function inParallel<T>(count: number, request: (index: number) => Promise<T>): Promise<T[]> {
  return pMap(Array(count).keys(), (index) => request(index), { concurrency: IN_FLIGHT });
}
