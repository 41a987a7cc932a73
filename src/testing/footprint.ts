import { ApiError, unless } from '../../lib/api/api-error.js';
import { parseJson, stringifyJson } from '../../lib/api/json.js';
import { keyOf, resourceName, wireKind, type AnyObject, type Kind, type ObjectMeta } from '../../lib/api/kind.js';
import { CustomResourceDefinition, Namespace } from '../../lib/api/kinds.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import { isWrite, type ApiRequest, type Transport } from '../../lib/client/transport.js';
import { OPERATOR_NAMESPACE } from './backend.js';
import { poll } from './poll.js';

/** What a control plane puts into namespaces by itself. Lists leave it out, as they do in memory. */
const FURNITURE = new Set([
  'services/kubernetes',
  'endpoints/kubernetes',
  'endpointslices/kubernetes',
  'configmaps/kube-root-ca.crt',
  'serviceaccounts/default',
]);

interface Made {
  kind: Kind<AnyObject>;
  key: Pick<ObjectMeta, 'name' | 'namespace'>;
}

function idOf(kind: Kind, key: Made['key']): string {
  return `${resourceName(kind)} ${keyOf(key)}`;
}

/** What one test has put on a shared control plane. The test sees no other namespaces, and leaves nothing behind. */
export class Footprint {
  /** The kinds that were written to. */
  readonly kinds = new Map<string, Kind<AnyObject>>();
  private readonly namespaces = new Set(['default', OPERATOR_NAMESPACE]);
  private readonly made = new Map<string, Made>();
  private readonly client: KubeClient;

  constructor(admin: Transport) {
    this.client = new KubeClient(admin);
  }

  track(inner: Transport): Transport {
    return {
      send: async (request) => {
        if (isWrite(request)) return this.write(inner, request);
        const answer = await inner.send(request);
        if (request.verb !== 'list') return answer;
        const list = parseJson<{ items: AnyObject[] | null }>(answer);
        return stringifyJson({ ...list, items: list.items?.filter((item) => this.shows(request.kind, item)) });
      },
      watch: (request, onLine) =>
        inner.watch(request, (line) => {
          const { type, object } = parseJson<{ type: string; object: AnyObject }>(line);
          if (type === 'ERROR' || type === 'BOOKMARK' || this.shows(request.kind, object)) onLine(line);
        }),
      close() {},
    };
  }

  /** Removes everything that was made, whatever its finalizers. The operator must have stopped. */
  async erase(): Promise<void> {
    const all = [...this.made.values()];
    const crds = all.filter(({ kind }) => kind.group === CustomResourceDefinition.group);
    const hooks = all.filter(({ kind }) => kind.group === 'admissionregistration.k8s.io');
    const namespaces = all.filter(({ kind }) => resourceName(kind) === Namespace.plural);
    // Nobody answers these webhooks any longer, so they would block the rest.
    await this.removeAll(hooks);
    const noConversion = { spec: { conversion: { strategy: 'None', webhook: null } } };
    await Promise.all(crds.map(({ kind, key }) => unless([404], this.client.patch(kind, key, noConversion))));
    const containers = new Set([...crds, ...namespaces, ...hooks]);
    await this.removeAll(all.filter((made) => !containers.has(made)));
    await this.removeAll([...crds, ...namespaces]);
  }

  private shows(kind: Kind, { metadata }: AnyObject): boolean {
    const namespace = resourceName(kind) === Namespace.plural ? metadata.name : metadata.namespace;
    if (FURNITURE.has(`${kind.plural}/${metadata.name}`) && !this.made.has(idOf(kind, metadata))) return false;
    return !namespace || this.namespaces.has(namespace);
  }

  private async write(inner: Transport, request: ApiRequest): Promise<string> {
    const { namespace, name = '', verb, subresource } = request;
    const kind = wireKind(request.kind);
    this.namespaces.add(resourceName(kind) === Namespace.plural ? name : (namespace ?? ''));
    const mayCreate = request.patchType === 'apply' && !this.made.has(idOf(kind, { namespace, name }));
    const creates =
      !subresource && (verb === 'create' || (mayCreate && !(await this.client.find(kind, { namespace, name }))));
    const answer = await inner.send(request);
    this.kinds.set(resourceName(kind), this.kinds.get(resourceName(kind)) ?? kind);
    if (creates) {
      const key = { namespace, name: parseJson<AnyObject>(answer).metadata.name };
      if (key.name) this.made.set(idOf(kind, key), { kind, key });
    }
    return answer;
  }

  private async removeAll(objects: Made[]): Promise<void> {
    await Promise.all(
      objects.map((made) => poll(`${made.kind.kind} ${keyOf(made.key)} to go`, () => this.remove(made))),
    );
  }

  /** Tells whether the object is gone. */
  private async remove({ kind, key }: Made): Promise<boolean> {
    try {
      const live = (await this.client.delete(kind, key)) && (await this.client.find(kind, key));
      if (!live) return true;
      // The server's own finalizer on a CRD removes the objects that were not made through this test's clients.
      if (kind.group === CustomResourceDefinition.group) return false;
      if (live.metadata.finalizers) await this.client.patch(kind, key, { metadata: { finalizers: null } });
      else if (kind.kind === 'Namespace')
        await this.client.update(kind, { ...live, spec: {} }, { subresource: 'finalize' });
    } catch (error) {
      // The server goes on calling a deleted webhook for a moment.
      if (!(error instanceof ApiError)) throw error;
    }
    return false;
  }
}
