// The WebApp operator on client-node alone: its informers and generated API, a queue, and 16 workers.
import { isDeepStrictEqual } from 'node:util';
import * as k8s from '@kubernetes/client-node';
import { childrenOf, MANAGED, statusOf } from './desired.js';

const WORKERS = 16;
const WEBAPPS = { group: 'bench.example.com', version: 'v1', plural: 'webapps' };
const labelSelector = Object.entries(MANAGED)[0].join('=');
const strategic = k8s.setHeaderOptions('Content-Type', k8s.PatchStrategy.StrategicMergePatch);

const config = new k8s.KubeConfig();
config.loadFromDefault();
const [core, apps, custom] = [k8s.CoreV1Api, k8s.AppsV1Api, k8s.CustomObjectsApi].map((api) =>
  config.makeApiClient(api),
);

const parents = k8s.makeInformer(config, '/apis/bench.example.com/v1/webapps', () =>
  custom.listClusterCustomObject(WEBAPPS),
);
const owned = [
  { kind: 'ConfigMap', api: core, path: '/api/v1/configmaps' },
  { kind: 'Deployment', api: apps, path: '/apis/apps/v1/deployments' },
  { kind: 'Service', api: core, path: '/api/v1/services' },
].map(({ kind, api, path }) => {
  const list = () => api[`list${kind}ForAllNamespaces`]({ labelSelector });
  return { kind, api, informer: k8s.makeInformer(config, path, list, labelSelector) };
});

const covers = (live, desired) =>
  typeof desired === 'object'
    ? Object.entries(desired).every(([key, value]) => covers(live?.[key], value))
    : live === desired;

async function reconcile(namespace, name) {
  const app = parents.get(name, namespace);
  if (!app) return;
  const desired = childrenOf(app);
  let readyReplicas = 0;
  for (const { kind, api, informer } of owned) {
    const [live, body] = [informer.get(name, namespace), desired[kind]];
    if (!live) await api[`createNamespaced${kind}`]({ namespace, body });
    else if (!covers(live, body)) await api[`patchNamespaced${kind}`]({ namespace, name, body }, strategic);
    readyReplicas += live?.status?.readyReplicas ?? 0;
  }
  const status = statusOf(app, readyReplicas);
  if (isDeepStrictEqual(status, app.status)) return;
  await custom.replaceNamespacedCustomObjectStatus({ ...WEBAPPS, namespace, name, body: { ...app, status } });
}

const [waiting, active] = [new Set(), new Set()];
let synced = false;

function drain() {
  for (const key of waiting) {
    if (!synced || active.size >= WORKERS) return;
    if (active.has(key)) continue;
    waiting.delete(key);
    active.add(key);
    void reconcile(...key.split('/'))
      .catch(() => setTimeout(enqueue, 100, key))
      .finally(() => active.delete(key) && drain());
  }
}

function enqueue(key) {
  waiting.add(key);
  drain();
}

await Promise.all(
  [parents, ...owned.map(({ informer }) => informer)].map((informer) => {
    informer.on('change', ({ metadata }) => enqueue(`${metadata.namespace}/${metadata.name}`));
    informer.on('error', () => setTimeout(() => informer.start(), 1000));
    return informer.start();
  }),
);
synced = true;
drain();
