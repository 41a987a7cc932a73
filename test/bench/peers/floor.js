// Not an operator: it lists once and sends only the needed writes, each by its cheapest verb, and recovers from nothing.
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { load } from 'js-yaml';
import { childrenOf, statusOf } from './desired.js';

const { clusters, users } = load(readFileSync(process.env.KUBECONFIG, 'utf8'));
const { server, 'certificate-authority-data': authority } = clusters[0].cluster;
const agent = new Agent({ keepAlive: true, ca: Buffer.from(authority, 'base64') });
const headers = { authorization: `Bearer ${users[0].user.token}`, 'content-type': 'application/json' };
const APPS = '/apis/bench.example.com/v1/namespaces/default/webapps';
const PATHS = {
  ConfigMap: '/api/v1/namespaces/default/configmaps',
  Deployment: '/apis/apps/v1/namespaces/default/deployments',
  Service: '/api/v1/namespaces/default/services',
};

function send(method, path, body) {
  return new Promise((resolve, reject) => {
    const outgoing = request(server + path, { method, agent, headers }, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk));
      response.on('end', () => (response.statusCode < 300 ? resolve : reject)(Buffer.concat(chunks).toString()));
    });
    outgoing.on('error', reject).end(JSON.stringify(body));
  });
}

const apps = JSON.parse(await send('GET', APPS)).items.values();
async function work() {
  for (const app of apps) {
    for (const [kind, child] of Object.entries(childrenOf(app))) await send('POST', PATHS[kind], child);
    await send('PUT', `${APPS}/${app.metadata.name}/status`, { ...app, status: statusOf(app, 0) });
  }
}
await Promise.all(Array.from({ length: 32 }, work));

// Stays, so that its CPU time and memory can be read.
setInterval(() => {}, 60_000);
