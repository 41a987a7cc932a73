import { resourceName, wireKind, type AnyObject, type Kind } from '../../lib/api/kind.js';
import { formatSelector, type Requirement } from '../../lib/api/selector.js';
import { Informer } from '../../lib/cache/informer.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { ApiRequest } from '../../lib/client/transport.js';
import type { Clock } from '../../lib/clock.js';
import type { Logger } from '../../lib/logger.js';

export interface Need {
  readonly kind: Kind;
  readonly selector: readonly Requirement[];
  /** Empty for all. */
  readonly namespaces: readonly string[];
  readonly metadataOnly?: boolean;
  readonly optional?: boolean;
}

/** The informers of one operator, shared between its controllers. */
export class Caches {
  private readonly informers = new Map<string, Informer>();
  private readonly byResource = new Map<string, Informer[]>();

  constructor(private readonly options: { client: KubeClient; clock: Clock; log: Logger }) {}

  get all(): Informer[] {
    return [...this.informers.values()];
  }

  /** The informer that holds just this, if someone has asked for it. */
  find(need: Need): Informer | undefined {
    return this.informers.get(idOf(need));
  }

  open(need: Need): Informer {
    const { client, clock, log } = this.options;
    const { kind, selector, ...rest } = need;
    const known = this.find(need);
    if (known) return known;
    const informer = new Informer(client, wireKind(kind), { ...rest, selector: formatSelector(selector), clock, log });
    this.informers.set(idOf(need), informer);
    this.byResource.set(resourceName(kind), [...(this.byResource.get(resourceName(kind)) ?? []), informer]);
    return informer;
  }

  async start(): Promise<void> {
    await Promise.all(this.all.map((informer) => informer.start()));
  }

  stop(): void {
    for (const informer of this.all) informer.stop();
  }

  noteWrite(request: ApiRequest, answer: AnyObject): void {
    for (const informer of this.byResource.get(resourceName(request.kind)) ?? []) informer.noteWrite(request, answer);
  }
}

function idOf({ kind, selector, namespaces, metadataOnly = false, optional = false }: Need): string {
  const where = kind.namespaced ? namespaces : [];
  return JSON.stringify([kind.apiVersion, kind.plural, formatSelector(selector), where, metadataOnly, optional]);
}
