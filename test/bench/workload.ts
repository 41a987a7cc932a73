import assert from 'node:assert/strict';
import { defineKind, type AnyObject, type Kind } from '../../lib/api/kind.js';
import { ConfigMap, Deployment, Service } from '../../lib/api/kinds.js';
import { startCluster } from './cluster.js';
import { PEERS } from './peers.js';
import { built } from './project.js';
import { timed, type Trial } from './scenario.js';

export const WebApp = defineKind('bench.example.com/v1', 'WebApp', 'webapps');
export const SPEC = { image: 'nginx:1.27', replicas: 2, message: 'hello' };

/** What must be true of each child, as what it holds beside what it should hold. */
const CHILDREN = new Map<Kind, (child: any, app: any) => [unknown, unknown]>([
  [ConfigMap, ({ data }, app) => [data, { message: app.spec.message }]],
  [
    Deployment,
    ({ spec: { replicas, selector, template } }, { metadata: { name }, spec }) => [
      [replicas, selector.matchLabels, template.spec.containers.map((c: any) => [c.image, c.envFrom])],
      [spec.replicas, { app: name }, [[spec.image, [{ configMapRef: { name } }]]]],
    ],
  ],
  [
    Service,
    ({ spec }, app) => [
      [spec.clusterIP, spec.selector, spec.ports],
      ['None', { app: app.metadata.name }, [{ port: 80, protocol: 'TCP', targetPort: 8080 }]],
    ],
  ],
]);

/** A cluster with the WebApp kind, and the means to put the trial's contender to work on it. */
export async function startWorkload(trial: Trial) {
  const command = await (PEERS[trial.contender]?.prepare() ?? built('webapp.ts', trial.nodeFlags));
  const cluster = await startCluster(trial);
  const { client } = cluster;
  await cluster.install('webapp.ts');
  const { handled } = await cluster.observe(WebApp);
  let edits = 0;
  const edit = (app: AnyObject, message = `edit ${++edits}`) =>
    client.patch(WebApp, app.metadata.name, { spec: { message } });

  return {
    cluster,
    handled,
    edit,
    start: (kubeconfig?: string) => cluster.launch(command, kubeconfig),
    seed: (count: number, { prefix = 'app', message = SPEC.message } = {}) =>
      cluster.seed(WebApp, count, { spec: { ...SPEC, message } }, prefix),
    /** Milliseconds from sending a change of `message` to seeing the status that answers it. */
    editLatency: async (app: AnyObject) => 1000 * (await timed(async () => handled([await edit(app)]))),

    /** Throws unless every WebApp has exactly the right children and status. */
    async verify(): Promise<void> {
      const apps = new Map((await client.list(WebApp)).map((app) => [app.metadata.uid, app]));
      for (const { status } of apps.values() as Iterable<any>) {
        // No pod runs here, so none is ready.
        const ready = status.conditions.find(({ type }: any) => type === 'Ready');
        assert.deepEqual([status.readyReplicas, ready.status], [0, 'False']);
      }
      for (const [kind, compare] of CHILDREN) {
        let count = 0;
        for await (const { items } of client.pages(kind, { namespace: 'default' })) {
          for (const child of items) {
            const app = apps.get(child.metadata.ownerReferences?.find((owner) => owner.controller)?.uid);
            if (!app) continue;
            assert.equal(child.metadata.name, app.metadata.name);
            assert.deepEqual(...compare(child, app));
            count++;
          }
        }
        assert.equal(count, apps.size, 'Some WebApp lacks a child.');
      }
    },
  };
}
