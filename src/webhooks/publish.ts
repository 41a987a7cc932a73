import { hasCode, unless } from '../../lib/api/api-error.js';
import { jsonEqual } from '../../lib/api/json.js';
import type { Kind } from '../../lib/api/kind.js';
import {
  CustomResourceDefinition,
  MutatingWebhookConfiguration,
  ValidatingWebhookConfiguration,
} from '../../lib/api/kinds.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { Clock } from '../../lib/clock.js';
import { InputError } from '../../lib/input-error.js';
import type { Logger } from '../../lib/logger.js';
import { LABELS } from '../reconcile/marks.js';
import { alsoWatching, type WebhookConfiguration } from './configurations.js';
import { webhookNames } from './names.js';
import { keepDoing } from './upkeep.js';

const SORTS: Kind<WebhookConfiguration>[] = [MutatingWebhookConfiguration, ValidatingWebhookConfiguration];

/** Writes what tells the API server about an operator's webhooks. What is already right is not written. */
export class Publisher {
  private readonly name: string;

  constructor(
    private readonly operator: string,
    private readonly client: KubeClient,
    private readonly log: Logger,
    /** Whether it is narrowed to some namespaces. Other shards then share its configurations. */
    private readonly shard = false,
  ) {
    this.name = webhookNames(operator).configuration;
  }

  /** At boot: the configurations get exactly these webhooks, and lose those of any earlier build. */
  publish(configurations: readonly WebhookConfiguration[]): Promise<void> {
    return this.eachSort(configurations, async (kind, live, desired) => {
      if (live && this.owns(live)) return this.setWebhooks(kind, live, this.shared(desired, live));
      if (!desired) return;
      if (live) throw new InputError(`${kind.kind} ${this.name} is someone else's. Delete it, or rename the operator.`);
      // No object has version 1, so an apply with it can only create.
      await this.client.apply(kind, { ...desired, metadata: { ...desired.metadata, resourceVersion: '1' } });
      this.log.info(`Created ${kind.kind} ${this.name}`);
    });
  }

  /**
   * Later on: keeps `caBundle` current, and undoes what a restarted replica of another build did to the set of
   * webhooks. An administrator's edits stay, and a deleted configuration stays deleted, as an uninstall needs.
   */
  maintain(configurations: readonly WebhookConfiguration[]): Promise<void> {
    return this.eachSort(configurations, async (kind, live, desired) => {
      if (!live || !this.owns(live)) return;
      const names = (of?: WebhookConfiguration): string[] => (of?.webhooks ?? []).map(({ name }) => name);
      if (!jsonEqual(names(live), names(desired))) return this.setWebhooks(kind, live, this.shared(desired, live));
      const caBundle = desired?.webhooks?.[0]?.clientConfig.caBundle;
      const trusting = this.shared(live, desired)?.map((hook) => ({
        ...hook,
        clientConfig: { ...hook.clientConfig, caBundle },
      }));
      return this.setWebhooks(kind, live, trusting);
    });
  }

  /**
   * For a build with no webhooks, where those of an earlier one would refuse every write. It may well have no right to
   * look. Resolves after the first look, and goes on only if the operator has had webhooks.
   */
  async retire(clock: Clock, signal: AbortSignal): Promise<void> {
    const remove = async (): Promise<boolean> => {
      const live = await Promise.all(SORTS.map((kind) => unless([403], this.client.find(kind, this.name, { signal }))));
      const had = live.some((one) => one && this.owns(one));
      if (had) await this.maintain([]);
      return had;
    };
    // A replica of the earlier build puts them back for as long as it runs. A failure here is no reason not to boot.
    if (await remove().catch(() => true)) {
      keepDoing('remove the webhooks of an earlier build', remove, { clock, log: this.log, signal });
    }
  }

  /** Keeps the `caBundle` of a CRD's conversion webhook current. */
  async trust(crd: string, caBundle: string): Promise<void> {
    const live = await this.client.find(CustomResourceDefinition, crd);
    const config = live?.spec.conversion?.webhook?.clientConfig;
    if (!config || config.caBundle === caBundle) return;
    const spec = { conversion: { webhook: { clientConfig: { caBundle } } } };
    await this.client.patch(CustomResourceDefinition, crd, { spec });
  }

  /** What the API server trusts at present. */
  async liveBundle(): Promise<string | undefined> {
    const live = await Promise.all(SORTS.map((kind) => this.client.find(kind, this.name)));
    return live.find((one) => one && this.owns(one) && one.webhooks)?.webhooks?.[0]?.clientConfig.caBundle;
  }

  private shared(own?: WebhookConfiguration, other?: WebhookConfiguration): WebhookConfiguration['webhooks'] {
    return this.shard && own && other ? alsoWatching(own, other) : own?.webhooks;
  }

  private owns(live: WebhookConfiguration): boolean {
    return live.metadata.labels?.[LABELS.operator] === this.operator;
  }

  /** A merge patch replaces the list whole, where an apply would leave the entries that the manifests brought. */
  private async setWebhooks(
    kind: Kind<WebhookConfiguration>,
    live: WebhookConfiguration,
    webhooks: WebhookConfiguration['webhooks'],
  ): Promise<void> {
    if (jsonEqual(live.webhooks, webhooks)) return;
    const { resourceVersion } = live.metadata;
    await this.client.patch(kind, this.name, { metadata: { resourceVersion }, webhooks: webhooks ?? null });
    this.log.info(`Updated ${kind.kind} ${this.name}`);
  }

  private async eachSort(
    configurations: readonly WebhookConfiguration[],
    write: (
      kind: Kind<WebhookConfiguration>,
      live?: WebhookConfiguration,
      desired?: WebhookConfiguration,
    ) => Promise<void>,
  ): Promise<void> {
    const attempt = async (kind: Kind<WebhookConfiguration>, left: number): Promise<void> => {
      const desired = configurations.find((configuration) => configuration.kind === kind.kind);
      try {
        await write(kind, await this.client.find(kind, this.name), desired);
      } catch (error) {
        // Another replica wrote first.
        if (!hasCode(error, 404, 409) || left === 0) throw error;
        await attempt(kind, left - 1);
      }
    };
    await Promise.all(SORTS.map((kind) => attempt(kind, 10)));
  }
}
