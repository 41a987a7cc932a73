import { randomBytes } from 'node:crypto';
import type { V1PolicyRule } from '@kubernetes/client-node';
import { unless } from '../../lib/api/api-error.js';
import { parseJson } from '../../lib/api/json.js';
import { wireKind, type AnyObject, type Kind } from '../../lib/api/kind.js';
import { Namespace, ServiceAccount, SubjectAccessReview } from '../../lib/api/kinds.js';
import { connect, type Connection } from '../../lib/client/connect.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import type { Transport } from '../../lib/client/transport.js';
import type { OperatorModel, PermissionRule } from '../model/types.js';
import type { Runtime } from '../operator/options.js';
import { OPERATOR_NAMESPACE, type Backend, type Launch } from './backend.js';
import { Collector } from './collector.js';
import { startControlPlane } from './control-plane/control-plane.js';
import { sharedControlPlane } from './control-plane/shared.js';
import { Footprint } from './footprint.js';
import { builtInKinds } from './known-kinds.js';
import { namespacesOf, rolesFor } from './permissions.js';
import { poll } from './poll.js';
import { takeTurn } from './turn.js';

/** Spares a test the half minute for which the server cannot check an owner reference to a kind that is new. */
const ANY_FINALIZER: PermissionRule = {
  group: '*',
  resource: '*/finalizers',
  verbs: ['update'],
  scope: 'cluster',
  purpose: 'reconcile',
};

/**
 * A real kube-apiserver. CRDs and webhooks belong to a whole cluster, so tests take turns on the shared control plane
 * and clear up after themselves. One that cannot get a turn starts a control plane of its own.
 */
export class RealBackend implements Backend {
  readonly admin: Transport;
  readonly busy = false;
  private readonly footprint: Footprint;
  private readonly client: KubeClient;
  private readonly transports: Transport[];
  private readonly launches = new Map<OperatorModel, Launch>();

  private constructor(
    private readonly connection: Connection,
    private readonly release: (footprint: Footprint) => Promise<unknown>,
  ) {
    this.footprint = new Footprint(connection.transport);
    this.admin = this.footprint.track(connection.transport);
    this.client = new KubeClient(this.admin);
    this.transports = [connection.transport];
  }

  static async open(): Promise<RealBackend> {
    const shared = await connect({ kubeconfig: (await sharedControlPlane()).kubeconfig });
    const endTurn = await takeTurn(new KubeClient(shared.transport));
    // If clearing up fails the turn never ends, and so no other test meets what is left.
    if (endTurn) return new RealBackend(shared, (footprint) => footprint.erase().then(endTurn));
    shared.transport.close();
    const own = await startControlPlane();
    return new RealBackend(await connect({ kubeconfig: own.kubeconfig }), () => own.stop());
  }

  async prepare(model: OperatorModel, watchNamespaces: readonly string[]): Promise<Launch> {
    const launch = this.launches.get(model) ?? (await this.install(model, watchNamespaces));
    this.launches.set(model, launch);
    return launch;
  }

  /** The operator signs in with an account that has its roles and no others, so the server's RBAC is in force. */
  private async install(model: OperatorModel, watchNamespaces: readonly string[]): Promise<Launch> {
    const account = `${model.name}-${randomBytes(4).toString('hex')}`;
    const roles = rolesFor(account, { ...model, permissions: [...model.permissions, ANY_FINALIZER] }, watchNamespaces);
    for (const name of namespacesOf(roles)) {
      await this.client.apply(Namespace, { metadata: { name } });
    }
    const key = { name: account, namespace: OPERATOR_NAMESPACE };
    await this.client.create(ServiceAccount, { metadata: key });
    const kindOfRole = (role: AnyObject): Kind => builtInKinds.find(({ kind }) => kind === role.kind) as Kind;
    await Promise.all(roles.map((role) => this.client.create(wireKind(kindOfRole(role)), role)));
    await Promise.all(roles.map((role) => this.inForce(account, role)));

    const body = '{"apiVersion":"authentication.k8s.io/v1","kind":"TokenRequest","spec":{"expirationSeconds":86400}}';
    const answer = await this.connection.transport.send({
      verb: 'create',
      kind: ServiceAccount,
      ...key,
      subresource: 'token',
      body,
    });
    const { kubeConfig } = this.connection;
    const kubeconfig = new (kubeConfig.constructor as new () => typeof kubeConfig)();
    const { token } = parseJson<{ status: { token: string } }>(answer).status;
    kubeconfig.loadFromClusterAndUser(kubeConfig.getCurrentCluster()!, { name: account, token });
    const { transport } = await connect({ kubeconfig });
    this.transports.push(transport);
    const webhookUrl = model.webhooks.served ? 'https://127.0.0.1:0' : undefined;
    return { model, transport: this.footprint.track(transport), options: { webhookUrl } };
  }

  async converge(runtime: Runtime): Promise<boolean> {
    let collected = false;
    const collector = new Collector(new KubeClient(this.admin, { onWrite: () => (collected = true) }));
    await Promise.all(
      Array.from(this.footprint.kinds.values(), async (kind) => {
        const objects = await unless([404], this.client.list(kind, { metadataOnly: true }));
        collector.knows(kind);
        for (const object of objects ?? []) collector.saw(kind, object);
      }),
    );
    await collector.run();
    return !collected && !collector.busy && runtime.caughtUp(this.client);
  }

  async close(): Promise<void> {
    try {
      await this.release(this.footprint);
    } finally {
      for (const transport of this.transports) transport.close();
    }
  }

  /** The authorizer learns of a role a moment after it is stored. */
  private async inForce(account: string, role: AnyObject): Promise<void> {
    const [rule] = (role.rules ?? []) as V1PolicyRule[];
    if (!rule) return;
    const [resource, subresource] = rule.resources?.[0]?.split('/') ?? [];
    const { namespace } = role.metadata;
    const resourceAttributes = { group: rule.apiGroups?.[0], resource, subresource, namespace };
    const spec = {
      user: `system:serviceaccount:${OPERATOR_NAMESPACE}:${account}`,
      resourceAttributes: { ...resourceAttributes, verb: rule.verbs[0], name: rule.resourceNames?.[0] },
    };
    const reviewer = new KubeClient(this.connection.transport);
    await poll(role.metadata.name, async () => (await reviewer.create(SubjectAccessReview, { spec })).status?.allowed);
  }
}
