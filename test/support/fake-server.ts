import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { connect } from '../../lib/client/connect.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import { listen } from '../../lib/http/listen.js';
import { scratchFolder } from './scratch.js';

const cleanUps: (() => unknown)[] = [];

afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

export const OBJECT = JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, items: [] });

/** A loopback server that records requests and answers as told, until the test ends. */
export async function fakeServer(handle = (_request, response) => response.end(OBJECT), tls?) {
  const server = tls ? https.createServer(tls) : http.createServer();
  const requests = [];
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket));
  server.on('request', async (request, response) => {
    const { method, url, headers, socket } = request;
    const caller = socket.getPeerCertificate?.().subject?.CN;
    const seen = { method, url, headers, socket, caller, body: await text(request), number: requests.length + 1 };
    requests.push(seen);
    handle(seen, response);
  });
  const listener = await listen(server, { host: '127.0.0.1', port: 0 }, '');
  cleanUps.push(() => (sockets.forEach((socket) => socket.destroy()), listener.close()));
  const { port } = listener;
  return { server, port, url: `http${tls ? 's' : ''}://127.0.0.1:${port}`, requests, sockets };
}

/** The path of a kubeconfig with one cluster and at most one user, beside `files`. */
export function kubeconfigFile(cluster, user?, files = {}): string {
  const config = {
    'current-context': 'test',
    clusters: [{ name: 'test', cluster }],
    users: user && [{ name: 'test', user }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: user && 'test' } }],
  };
  return join(scratchFolder({ config: JSON.stringify(config), ...files }), 'config');
}

/** A client that is closed when the test ends. */
export async function clientOf(kubeconfig, options = {}): Promise<KubeClient> {
  const client = new KubeClient((await connect({ kubeconfig, ...options })).transport);
  cleanUps.push(() => client.close());
  return client;
}
