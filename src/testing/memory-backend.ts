import type { DependencyContainer, InjectionToken } from 'tsyringe';
import { Namespace } from '../../lib/api/kinds.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import type { Clock } from '../../lib/clock.js';
import type { Logger } from '../../lib/logger.js';
import type { OperatorModel } from '../model/types.js';
import type { Runtime } from '../operator/options.js';
import type { Provider } from '../operator/provider.js';
import { OPERATOR_NAMESPACE, type Backend, type Launch } from './backend.js';
import { MemoryApi } from './memory/memory-api.js';
import { enforce, namespacesOf, rolesFor } from './permissions.js';

export class MemoryBackend implements Backend {
  readonly admin: MemoryApi;
  private readonly client: KubeClient;
  private hasOptionalKinds = false;

  constructor(clock: Clock) {
    this.admin = new MemoryApi(clock);
    this.client = new KubeClient(this.admin);
  }

  get busy(): boolean {
    return this.admin.busy;
  }

  async prepare(model: OperatorModel, watchNamespaces: readonly string[], log: Logger): Promise<Launch> {
    const roles = rolesFor(model.name, model, watchNamespaces);
    for (const name of namespacesOf(roles)) {
      if (!this.admin.peek(Namespace, name)) await this.client.create(Namespace, { metadata: { name } });
    }
    this.hasOptionalKinds = model.controllers.some(({ owns, watches }) =>
      [...owns, ...watches].some(({ optional }) => optional),
    );
    Object.assign(this.admin.hooks, { mutate: undefined, validate: undefined, convert: undefined });
    return {
      // No port opens: the API calls the webhooks directly.
      model: { ...model, webhooks: { ...model.webhooks, served: false } },
      transport: enforce(this.admin, model.name, roles),
      options: { providers: model.webhooks.served ? [await this.webhooksOf(model, watchNamespaces, log)] : [] },
    };
  }

  /** A watch has heard everything once the API is not busy. Only a cache that waits for a CRD can still be behind. */
  async converge(runtime: Runtime): Promise<boolean> {
    return !this.hasOptionalKinds || runtime.caughtUp(this.client);
  }

  async close(): Promise<void> {
    this.admin.close();
  }

  /** A provider, since those are made first of all, and filling the caches may already need a converter. */
  private async webhooksOf(model: OperatorModel, watchNamespaces: readonly string[], log: Logger): Promise<Provider> {
    const { webhookHooks } = await import('./memory/webhooks.js');
    const useFactory = (container: DependencyContainer): object =>
      Object.assign(
        this.admin.hooks,
        webhookHooks({
          model,
          log,
          namespace: OPERATOR_NAMESPACE,
          watchNamespaces,
          resolve: (type) => container.resolve(type as InjectionToken<object>),
          labelsOfNamespace: (name) => this.admin.peek(Namespace, name)?.metadata.labels,
        }),
      );
    return { provide: Symbol('webhooks'), useFactory };
  }
}
