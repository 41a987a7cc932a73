import { once } from 'node:events';
import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { KubeClient } from '../../lib/client/kube-client.js';
import { intercept } from '../../lib/client/transport.js';
import { silentLogger as log } from '../../lib/logger.js';
import { serveMetrics } from '../../src/operator/metrics-server.js';
import { createMetrics } from '../../src/operator/prometheus.js';
import { sharedControlPlane } from '../../src/testing/control-plane/shared.js';
import { eventually } from '../support/eventually.js';
import { kubectl } from '../support/programs.js';

let admin, server, reviews, failure;
const tokens = {};

beforeAll(async () => {
  const { kubeconfig } = await sharedControlPlane();
  const k = (line) => kubectl(kubeconfig, ['-n', 'scrape', ...line.split(' ')]);
  admin = await KubeClient.connect({ kubeconfig });
  await k('create namespace scrape');
  await k('create clusterrole scrape --verb get --non-resource-url /metrics');
  await k('create clusterrolebinding scrape --clusterrole scrape --serviceaccount scrape:prometheus');
  for (const name of ['prometheus', 'stranger']) {
    await k(`create serviceaccount ${name}`);
    tokens[name] = (await k(`create token ${name}`)).trim();
  }
  await eventually(() => k('auth can-i get /metrics --as system:serviceaccount:scrape:prometheus'));
});
afterAll(() => admin.close());
afterEach(() => server.close());

async function serve(secure) {
  [reviews, failure] = [0, undefined];
  const send = (request) => (reviews++, failure ? Promise.reject(failure) : admin.transport.send(request));
  const client = new KubeClient(intercept(admin.transport, send));
  server = await serveMetrics({ address: '127.0.0.1:0', secure, metrics: createMetrics(), client, log });
}

async function scrape(token?) {
  const options = { rejectUnauthorized: false, agent: false, headers: token && { authorization: `Bearer ${token}` } };
  const [response] = await once(get(`https://127.0.0.1:${server.port}/metrics`, options), 'response');
  return { code: response.statusCode, body: await text(response) };
}

describe('the metrics server', () => {
  it('answers a caller who may get /metrics, and does not ask the API server at every scrape', async () => {
    await serve(true);
    await scrape(tokens.prometheus);
    expect(await scrape(tokens.prometheus)).toEqual({
      code: 200,
      body: expect.stringContaining('process_cpu_seconds'),
    });
    expect(reviews).toBe(2);
  });

  it('refuses everyone else', async () => {
    await serve(true);
    expect(await scrape()).toEqual({ code: 401, body: 'Unauthorized\n' });
    expect(await scrape('made-up')).toEqual({ code: 401, body: 'Unauthorized\n' });
    expect(await scrape(tokens.stranger)).toEqual({ code: 403, body: 'Forbidden\n' });
  });

  it('stays closed while the API server cannot be asked, and does not remember that', async () => {
    await serve(true);
    failure = new Error('Down');
    expect((await scrape(tokens.prometheus)).code).toBe(500);
    failure = undefined;
    expect((await scrape(tokens.prometheus)).code).toBe(200);
  });

  it('answers anyone over plain HTTP when told to', async () => {
    await serve(false);
    expect(await (await fetch(`http://127.0.0.1:${server.port}/metrics`)).text()).toContain('workqueue_depth');
  });
});
