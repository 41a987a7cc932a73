import { unless } from '../../lib/api/api-error.js';
import { resourceName, type Desired, type Kind } from '../../lib/api/kind.js';
import { CustomResourceDefinition } from '../../lib/api/kinds.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { ApiRequest, Transport } from '../../lib/client/transport.js';
import type { OperatorModel } from '../model/types.js';
import { isBuiltIn, kindsDefinedBy } from './known-kinds.js';
import { poll } from './poll.js';

const STAND_IN = 'kindsmith.dev/stand-in';

/** The CRDs that an operator relies on but does not publish. Where a test gives none, one without a schema stands in. */
export class ForeignCrds {
  /** The kinds of the CRDs that the test gave. */
  readonly given: Kind[] = [];
  private readonly installs = new Map<string, Promise<void>>();
  private readonly published = new Set<string>();
  private readonly optional = new Set<string>();

  constructor(private readonly client: KubeClient) {}

  expect({ crds, controllers }: OperatorModel): void {
    for (const { name } of crds) this.published.add(name);
    for (const { kind, optional } of controllers.flatMap(({ owns, watches }) => [...owns, ...watches])) {
      if (optional) this.optional.add(resourceName(kind));
    }
  }

  async addAll(sources: readonly (string | CustomResourceDefinition)[]): Promise<void> {
    for (const source of sources) {
      const crds =
        typeof source === 'string' ? await (await import('../files/read-crds.js')).readCrds(source) : [source];
      await Promise.all(crds.map((crd) => this.add(crd)));
    }
  }

  /** Applies a CRD, and waits until it is served. */
  async add(crd: CustomResourceDefinition): Promise<void> {
    await this.client.apply(CustomResourceDefinition, crd);
    for (const [index, kind] of kindsDefinedBy(crd).entries()) {
      if (!crd.spec.versions[index]?.served) continue;
      this.given.push(kind);
      await poll(`${crd.metadata.name} to be served`, () =>
        unless([404], this.client.list(kind, { namespace: 'none' })),
      );
    }
  }

  private async standIn(kind: Kind): Promise<void> {
    const live = await this.client.find(CustomResourceDefinition, resourceName(kind));
    const versions = live?.spec.versions.map(({ name }) => name) ?? [];
    if (versions.includes(kind.version) || (live && !live.metadata.annotations?.[STAND_IN])) return;
    await this.add(standInFor(kind, [...versions, kind.version]) as CustomResourceDefinition);
  }

  /** Installs a stand-in at the first use of a kind. An optional kind stays absent until the test makes an object. */
  onFirstUse(inner: Transport, user: 'test' | 'operator'): Transport {
    const prepare = ({ kind, verb, patchType }: ApiRequest): Promise<void> | undefined => {
      const name = resourceName(kind);
      const makes = user === 'test' && (verb === 'create' || patchType === 'apply');
      if (isBuiltIn(kind) || this.published.has(name) || (this.optional.has(name) && !makes)) return undefined;
      const key = `${name}/${kind.version}`;
      if (!this.installs.has(key)) this.installs.set(key, this.standIn(kind));
      return this.installs.get(key);
    };
    return {
      send: (request) => prepare(request)?.then(() => inner.send(request)) ?? inner.send(request),
      watch: (request, onLine) =>
        prepare(request)?.then(() => inner.watch(request, onLine)) ?? inner.watch(request, onLine),
      close: () => inner.close(),
    };
  }
}

function standInFor(kind: Kind, versions: string[]): Desired<CustomResourceDefinition> {
  // The server asks for the second annotation in the groups of the Kubernetes project, such as the Gateway API's.
  const annotations = { [STAND_IN]: 'true', 'api-approved.kubernetes.io': 'unapproved, for a test' };
  return {
    metadata: { name: resourceName(kind), annotations },
    spec: {
      group: kind.group,
      names: { kind: kind.kind, plural: kind.plural },
      scope: kind.namespaced ? 'Namespaced' : 'Cluster',
      versions: versions.map((name, index) => ({
        name,
        served: true,
        storage: index === 0,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
        subresources: { status: {} },
      })),
    },
  };
}
