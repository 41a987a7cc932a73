import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Agent, request } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { listen } from '../../../lib/http/listen.js';

/**
 * A status code refuses the request. `reset` drops it, and `silence` leaves it unanswered. `lose` lets the server act
 * and drops the answer. `expire` ends a watch with 410.
 */
export type Fault = number | 'reset' | 'silence' | 'lose' | 'expire';

export interface Seen {
  verb: 'read' | 'watch' | 'write';
  method: string;
  /** As in `configmaps` or `widgets/status`. */
  resource: string;
  name: string | undefined;
  url: URL;
  at: number;
  fault?: Fault | undefined;
  code?: number | undefined;
}

const EXPIRED = `${JSON.stringify({ type: 'ERROR', object: { kind: 'Status', code: 410, reason: 'Expired' } })}\n`;
const PATH = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/[^/]+(?=\/))?\/([^/]+)(?:\/([^/]+))?(\/.+)?$/;

/** Stands between an operator and the real API server, records the requests and spoils those that it is told to. */
export async function startProxy(adminKubeconfig: string, namespace: string) {
  const { clusters, users } = JSON.parse(readFileSync(adminKubeconfig, 'utf8'));
  const agent = new Agent({ keepAlive: true, ca: atob(clusters[0].cluster['certificate-authority-data']) });
  const watches = new Map<ServerResponse, { seen: Seen; answer: IncomingMessage }>();

  async function forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await buffer(incoming);
    const { method = '', headers } = incoming;
    const url = new URL(incoming.url!, clusters[0].cluster.server);
    const [, plural, name, subresource = ''] = PATH.exec(url.pathname) ?? [];
    const verb = url.searchParams.has('watch') ? 'watch' : method === 'GET' ? 'read' : 'write';
    const seen: Seen = { verb, method, resource: plural + subresource, name, url, at: performance.now() };
    const fault = (seen.fault = proxy.fault?.(seen) || undefined);
    proxy.requests.push(seen);
    if (fault === 'silence') return;
    if (fault === 'reset') return void response.destroy();
    if (typeof fault === 'number') {
      response.writeHead(fault, fault === 429 ? { 'Retry-After': proxy.retryAfter } : {});
      return void response.end(JSON.stringify({ kind: 'Status', code: fault, message: 'Injected' }));
    }
    // The server's own cache of a built-in kind may still reach back to the start.
    if (fault === 'expire' && plural !== 'widgets') return void response.end(EXPIRED);
    if (fault === 'expire') url.searchParams.set('resourceVersion', '1');
    const authorization = `Bearer ${users[0].user.token}`;
    const upstream = request(
      url,
      { agent, method, headers: { ...headers, host: url.host, authorization } },
      (answer) => {
        seen.code = answer.statusCode;
        answer.on('error', () => response.destroy());
        if (fault === 'lose') return void answer.resume().on('end', () => response.destroy());
        response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
        answer.pipe(response);
        if (verb === 'watch') watches.set(response, { seen, answer });
      },
    );
    upstream.on('error', () => response.destroy()).end(body);
    response.on('close', () => watches.delete(response) && upstream.destroy());
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
    forward(incoming, response).catch(() => response.destroy());
  });
  const listener = await listen(server, { host: '127.0.0.1', port: 0 }, '');
  const folder = await mkdtemp(join(tmpdir(), 'proxy-'));

  const proxy = {
    kubeconfig: join(folder, 'kubeconfig'),
    requests: [] as Seen[],
    fault: undefined as ((request: Seen) => Fault | false | undefined) | undefined,
    retryAfter: 0,
    /** The requests of the watches that are open. */
    watches: () => [...watches.values()].map(({ seen }) => seen),
    /** Writes, Leases and Events apart. */
    writes: () => proxy.requests.filter(({ verb, resource }) => verb === 'write' && !/leases|events/.test(resource)),
    breakWatches: () => watches.forEach((_, response) => response.destroy()),
    /** The open watches stay open and never speak again. */
    stallWatches: () =>
      watches.forEach(({ answer }) =>
        answer
          .unpipe()
          .removeAllListeners('error')
          .on('error', () => {}),
      ),
    async stop() {
      server.closeAllConnections();
      agent.destroy();
      await Promise.all([listener.close(), rm(folder, { recursive: true, force: true })]);
    },
  };
  const config = {
    'current-context': 'proxy',
    clusters: [{ name: 'proxy', cluster: { server: `http://127.0.0.1:${listener.port}` } }],
    contexts: [{ name: 'proxy', context: { cluster: 'proxy', namespace } }],
  };
  await writeFile(proxy.kubeconfig, JSON.stringify(config));
  return proxy;
}
