import { createServer } from 'node:https';
import { CustomResourceDefinition } from '../../lib/api/kinds.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import type { Clock } from '../../lib/clock.js';
import { listen } from '../../lib/http/listen.js';
import { InputError } from '../../lib/input-error.js';
import { convertedCrds } from '../model/webhooks.js';
import type { BootOptions } from '../operator/options.js';
import { filesIn, sharedSecret } from './certificate-sources.js';
import { webhookConfigurations, type WebhookPlacement } from './configurations.js';
import { withConversion } from './conversion-config.js';
import { serviceEndpoint, urlEndpoint } from './endpoint.js';
import { Publisher } from './publish.js';
import { reviewListener, type Handling } from './server.js';
import { keepDoing } from './upkeep.js';

/** Longer than the API server keeps an idle connection, so that it never sends on one that we are closing. */
const KEEP_ALIVE = 120_000;

export interface WebhookSetup extends Handling {
  client: KubeClient;
  clock: Clock;
  options: BootOptions;
  inCluster: boolean;
}

export interface RunningWebhooks {
  /** The CRD with the conversion webhook that reaches this server. */
  configure(crd: CustomResourceDefinition): CustomResourceDefinition;
  /** Publishes the webhook configurations, and from then on keeps the certificate and its `caBundle` current. */
  publish(): Promise<void>;
  stop(): Promise<void>;
}

/** Gets a certificate and serves the webhooks. The API server hears of them only from `configure` and `publish`. */
export async function startWebhooks(setup: WebhookSetup): Promise<RunningWebhooks> {
  const { model, client, clock, log, options, inCluster } = setup;
  const { webhookUrl, webhookCertDir: folder } = options;
  if (webhookUrl === undefined && !inCluster) {
    throw new InputError(
      `${model.name} has webhooks, and the API server must be able to reach them. ` +
        'Pass --webhook-url https://HOST:PORT, or use `kindsmith dev`.',
    );
  }
  const endpoint = webhookUrl === undefined ? serviceEndpoint(model.name, client.namespace) : urlEndpoint(webhookUrl);
  // Whoever mounts a certificate into the pod, as cert-manager and OLM do, brings the configurations too.
  const publishes = !folder || webhookUrl !== undefined;
  const publisher = new Publisher(model.name, client, log, Boolean(options.namespaces?.length));
  const converted = convertedCrds(model.crds, model.webhooks).map(({ name }) => name);
  const source = folder
    ? filesIn(folder)
    : sharedSecret({
        operator: model.name,
        hosts: endpoint.hosts,
        client,
        clock,
        liveBundle: () => publisher.liveBundle(),
      });

  let served = await source();
  const foreign = !publishes && !served.caBundle ? converted : [];
  const theirs = await Promise.all(foreign.map((name) => client.find(CustomResourceDefinition, name)));
  const server = createServer(
    { cert: served.cert, key: served.key, keepAliveTimeout: KEEP_ALIVE },
    reviewListener(setup),
  );
  const listener = await listen(server, endpoint.address, '--webhook-url');
  const url = endpoint.urlAt(listener.port);
  const placement = (caBundle = served.caBundle): WebhookPlacement => ({
    namespace: client.namespace,
    watchNamespaces: options.namespaces,
    url,
    caBundle,
  });
  log.info('Serving webhooks', { address: url ?? `:${listener.port}` });

  const trust = async (caBundle: string | undefined): Promise<void> => {
    if (!caBundle || (!publishes && options.publishCrds === false)) return;
    await Promise.all(converted.map((name) => publisher.trust(name, caBundle)));
  };
  /** A certificate is served only once the API server has been told to trust it. */
  const renew = async (): Promise<void> => {
    const next = await source();
    if (publishes) await publisher.maintain(webhookConfigurations(model, placement(next.caBundle)));
    await trust(next.caBundle);
    if (next.cert !== served.cert) {
      server.setSecureContext({ cert: next.cert, key: next.key });
      log.info('Serving webhooks with a renewed certificate');
    }
    served = next;
  };

  const stopping = new AbortController();
  return {
    configure(crd) {
      const conversion = theirs.find((live) => live?.metadata.name === crd.metadata.name)?.spec.conversion;
      if (conversion?.webhook) return { ...crd, spec: { ...crd.spec, conversion } };
      return withConversion(crd, model, placement());
    },
    async publish() {
      if (publishes) await publisher.publish(webhookConfigurations(model, placement()));
      await trust(served.caBundle);
      keepDoing('renew the webhook certificate', renew, { clock, log, signal: stopping.signal });
    },
    stop() {
      stopping.abort();
      return listener.close();
    },
  };
}
