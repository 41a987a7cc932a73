import { createHash } from 'node:crypto';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import { hostname } from 'node:os';
import { collectDefaultMetrics } from 'prom-client';
import { SubjectAccessReview, TokenReview } from '../../lib/api/kinds.js';
import type { KubeClient } from '../../lib/client/kube-client.js';
import { listen, parseAddress, reply, type Listener } from '../../lib/http/listen.js';
import { messageOf } from '../../lib/input-error.js';
import type { Logger } from '../../lib/logger.js';
import { Recent } from '../../lib/recent.js';
import type { Metrics } from './metrics.js';

const FLAG = '--metrics-address';
const PATH = '/metrics';
const ALLOWED_FOR = 60_000;
const REFUSED_FOR = 10_000;
/** Anyone who reaches the port can cause a review, and reviews must not crowd out the passes' requests. */
const MOST_REVIEWS = 8;

type Verdict = 200 | 401 | 403 | 429;

export interface MetricsServerOptions {
  address: string;
  /** TLS, and only for callers whom the cluster allows to get `/metrics`. */
  secure: boolean;
  metrics: Metrics;
  client: KubeClient;
  log: Logger;
}

export async function serveMetrics(options: MetricsServerOptions): Promise<Listener> {
  const { secure, metrics, client, log } = options;
  const { registry } = metrics;
  const address = parseAddress(options.address, FLAG);
  const gate = secure ? new Gate(client) : undefined;

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.url?.split('?')[0] !== PATH) return reply(response, 404, 'not found\n');
    const verdict = (await gate?.judge(request.headers.authorization)) ?? 200;
    if (verdict === 200) reply(response, 200, await registry.metrics(), registry.contentType);
    else reply(response, verdict, `${http.STATUS_CODES[verdict]}\n`);
  }

  const server = secure ? https.createServer(await certificate(address.host)) : http.createServer();
  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    answer(request, response).catch((error: unknown) => {
      log.error('Cannot serve metrics', { error: messageOf(error) });
      reply(response, 500, "See the operator's log.\n");
    });
  });
  const listener = await listen(server, address, FLAG);
  // Only now, since these sample the event loop whether or not anyone reads them.
  if (!registry.getSingleMetric('process_cpu_seconds_total')) collectDefaultMetrics({ register: registry });
  log.info(`Serving ${PATH}`, { port: listener.port, secure });
  return listener;
}

async function certificate(host: string | undefined): Promise<{ cert: string; key: string }> {
  const { selfSigned } = await import('../../lib/tls/certificates.js');
  return selfSigned([...new Set([host ?? hostname(), 'localhost', '127.0.0.1'])]);
}

/** Asks the API server who a caller is and whether they may read metrics. */
class Gate {
  private readonly verdicts = new Recent<string, { verdict: Verdict; until: number }>(256);
  private reviews = 0;

  constructor(private readonly client: KubeClient) {}

  async judge(authorization = ''): Promise<Verdict> {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    if (!token) return 401;
    const key = createHash('sha256').update(token).digest('base64');
    const known = this.verdicts.get(key);
    if (known && performance.now() < known.until) return known.verdict;
    if (this.reviews >= MOST_REVIEWS) return 429;
    this.reviews++;
    const verdict = await this.review(token).finally(() => this.reviews--);
    this.verdicts.set(key, { verdict, until: performance.now() + (verdict === 200 ? ALLOWED_FOR : REFUSED_FOR) });
    return verdict;
  }

  private async review(token: string): Promise<Verdict> {
    const { status } = await this.client.create(TokenReview, { spec: { token } });
    if (!status?.authenticated) return 401;
    const { username: user, uid, groups, extra } = status.user ?? {};
    const spec = { user, uid, groups, extra, nonResourceAttributes: { path: PATH, verb: 'get' } };
    const access = await this.client.create(SubjectAccessReview, { spec });
    return access.status?.allowed ? 200 : 403;
  }
}
