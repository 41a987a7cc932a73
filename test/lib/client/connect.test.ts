import { readFileSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { jest } from '@jest/globals';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { ConfigMap } from '../../../lib/api/kinds.js';
import { connect } from '../../../lib/client/connect.js';
import { createAuthority, issueCertificate } from '../../../lib/tls/certificates.js';
import { clientOf, fakeServer, kubeconfigFile, OBJECT } from '../../support/fake-server.js';
import { run } from '../../support/run.js';
import { scratchFolder } from '../../support/scratch.js';

const environment = { ...process.env };
const tokensOf = (requests) => requests.map(({ headers }) => headers.authorization.replace('Bearer ', ''));
const beside = (kubeconfig, name) => join(dirname(kubeconfig), name);
const later = (milliseconds) => jest.spyOn(Date, 'now').mockReturnValue(Date.now() + milliseconds);

let authority, serving;
beforeAll(async () => {
  authority = await createAuthority('test');
  serving = await issueCertificate(authority, ['127.0.0.1', 'cluster.localhost']);
});
beforeEach(() => {
  process.env = Object.fromEntries(Object.entries(environment).filter(([name]) => !/proxy/i.test(name)));
});
afterEach(() => void jest.restoreAllMocks());

describe('finding the cluster', () => {
  const yaml = (name, port) =>
    [
      `current-context: ${name}`,
      `clusters: [{ name: shared, cluster: { server: 'https://127.0.0.1:${port}' } }, { name: unfinished }]`,
      `contexts: [{ name: ${name}, context: { cluster: shared, <<: { namespace: ${name}-space } } }]`,
    ].join('\n');

  it('is an error, not a guess, when there is no kubeconfig and no pod', async () => {
    const home = scratchFolder();
    const script = `import('./dist/lib/client/connect.js').then((m) => m.connect()).catch((e) => console.log(e.message))`;
    const env = { HOME: home, USERPROFILE: home, KUBECONFIG: undefined };
    expect((await run(process.execPath, ['-e', script], { env })).stdout).toMatch(/^Found no kubeconfig.*\n$/);
  });

  it('merges the files of KUBECONFIG as kubectl does, where the first entry wins', async () => {
    const folder = scratchFolder({ a: yaml('a', 1), b: yaml('b', 2) });
    process.env.KUBECONFIG = ['absent', 'a', 'b'].map((name) => join(folder, name)).join(delimiter);
    expect(await connect()).toMatchObject({ server: 'https://127.0.0.1:1', namespace: 'a-space', inCluster: false });
    expect(await connect({ context: 'b' })).toMatchObject({ server: 'https://127.0.0.1:1', namespace: 'b-space' });
  });

  it('does not move on to another cluster when KUBECONFIG names no file', async () => {
    process.env.KUBECONFIG = join(scratchFolder(), 'absent');
    await expect(connect()).rejects.toThrow(/KUBECONFIG names .*absent/);
  });

  it('reads a file with a BOM, CRLF, comments and an empty document', async () => {
    const folder = scratchFolder({ a: `\uFEFF# mine\n---\n${yaml('a', 1)}\n---\n`.replaceAll('\n', '\r\n') });
    expect((await connect({ kubeconfig: join(folder, 'a') })).namespace).toBe('a-space');
  });

  it.each([
    ['no context "b". Pass --context with one of: a', yaml('a', 1).replace('context: a', 'context: b')],
    ['no server URL for the cluster "shared"', yaml('a', 1).replace('https://', '')],
    ['no user "ghost"', yaml('a', 1).replace('cluster: shared', 'cluster: shared, user: ghost')],
    ['no current context', ''],
    ['in line 3', 'users:\n- user: { token: hunter2 }\n\tname: a'],
    ['would get credentials unencrypted', yaml('a', 1).replace('https://127.0.0.1', 'http://cluster.localhost')],
  ])('says in one line: %s', async (cause, text) => {
    const error = await connect({ kubeconfig: join(scratchFolder({ a: text }), 'a') }).catch((error) => error);
    expect(error).toMatchObject({ name: 'InputError', message: expect.stringContaining(cause) });
    expect(error.message).not.toMatch(/\n|hunter2/);
  });

  it("takes a loaded KubeConfig, with the user's own authenticator", async () => {
    const { url, requests } = await fakeServer();
    const config = new KubeConfig();
    config.loadFromClusterAndUser({ name: 'c', server: url }, { name: 'u' });
    config.addAuthenticator({
      isAuthProvider: () => true,
      applyAuthentication: async (_, options) => (options.headers.Authorization = 'Bearer own'),
    });
    await (await clientOf(config)).get(ConfigMap, 'a');
    expect(tokensOf(requests)).toEqual(['own']);
  });

  it('runs no plugin that a loaded KubeConfig forbids', async () => {
    const { url, requests } = await fakeServer();
    const config = new KubeConfig();
    const exec = { command: process.execPath, args: ['-p', 'JSON.stringify({ status: { token: "t" } })'] };
    config.loadFromClusterAndUser({ name: 'c', server: url }, { name: 'u', exec });
    config.setExecCredentialPluginPolicy({ credentialPluginPolicy: 'DenyAll' });
    await expect(clientOf(config).then((client) => client.get(ConfigMap, 'a'))).rejects.toThrow('DenyAll');
    expect(requests).toEqual([]);
  });
});

describe('certificates', () => {
  it("trusts the kubeconfig's authority, also without a user, and no other", async () => {
    const { url: server } = await fakeServer(undefined, serving);
    const trusting = (ca) => clientOf(kubeconfigFile({ server, 'certificate-authority': 'ca' }, undefined, { ca }));
    await (await trusting(authority.cert)).get(ConfigMap, 'a');
    const stranger = await trusting((await createAuthority('other')).cert);
    await expect(stranger.get(ConfigMap, 'a')).rejects.toThrow("Check the kubeconfig's server, certificate authority");
  });

  it('presents the client certificate, and a renewed one after a minute', async () => {
    const { url, requests } = await fakeServer(undefined, { ...serving, ca: authority.cert, requestCert: true });
    const [first, second] = await Promise.all(
      ['first', 'second'].map((name) => issueCertificate(authority, [], { subject: { name } })),
    );
    const kubeconfig = kubeconfigFile(
      { server: url, 'certificate-authority-data': btoa(authority.cert) },
      { 'client-certificate': 'cert', 'client-key': 'key' },
      first,
    );
    const client = await clientOf(kubeconfig);
    await client.get(ConfigMap, 'a');
    writeFileSync(beside(kubeconfig, 'cert'), second.cert);
    later(61_000);
    await expect(client.get(ConfigMap, 'a')).rejects.toThrow(/^Cannot load the credentials.*mismatch/);
    writeFileSync(beside(kubeconfig, 'key'), second.key);
    await client.get(ConfigMap, 'a');
    expect(requests.map(({ caller }) => caller)).toEqual(['first', 'second']);
  });
});

describe('a token file', () => {
  async function withToken(handle?) {
    const server = await fakeServer(handle);
    const kubeconfig = kubeconfigFile({ server: server.url }, { tokenFile: 'token' }, { token: 'old\r\n' });
    const client = await clientOf(kubeconfig);
    await client.get(ConfigMap, 'a');
    writeFileSync(beside(kubeconfig, 'token'), 'new\n');
    return { ...server, client };
  }

  it('is read again after a minute, and the connection is kept', async () => {
    const { client, requests, sockets } = await withToken();
    later(61_000);
    await client.get(ConfigMap, 'a');
    expect(tokensOf(requests)).toEqual(['old', 'new']);
    expect(sockets).toHaveLength(1);
  });

  it('is read again at once after a 401, for a watch too', async () => {
    const { client, requests } = await withToken(({ number }, response) =>
      response.writeHead(number === 2 ? 401 : 200).end(number === 1 ? OBJECT : ''),
    );
    await client.watch(ConfigMap, {}, () => {});
    expect(tokensOf(requests)).toEqual(['old', 'old', 'new']);
  });

  it('gets one more try, and no more', async () => {
    const { client, requests } = await withToken(({ number }, response) =>
      response.writeHead(number === 1 ? 200 : 401).end(OBJECT),
    );
    await expect(client.get(ConfigMap, 'a')).rejects.toThrow('refused the credentials');
    expect(requests).toHaveLength(3);
  });
});

describe('an exec plugin', () => {
  const counting = (lifetime) => `
    const fs = require('fs'), file = __dirname + '/runs';
    fs.appendFileSync(file, 'x');
    const { apiVersion } = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
    const expirationTimestamp = ${lifetime} && new Date(Date.now() + ${lifetime});
    console.log(JSON.stringify({ apiVersion, status: { token: fs.readFileSync(file, 'utf8'), expirationTimestamp } }));`;

  async function withPlugin(script, handle?) {
    const server = await fakeServer(handle);
    const plugin = join(scratchFolder({ 'plugin.cjs': script }), 'plugin.cjs');
    const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: process.execPath, args: [plugin] };
    return { ...server, plugin, client: await clientOf(kubeconfigFile({ server: server.url }, { exec })) };
  }

  it('runs once for a burst of requests, and again when its credential has expired', async () => {
    const { client, requests } = await withPlugin(counting(30_000));
    await Promise.all([client.get(ConfigMap, 'a'), client.get(ConfigMap, 'b')]);
    await client.get(ConfigMap, 'a');
    later(31_000);
    await client.get(ConfigMap, 'a');
    expect(tokensOf(requests)).toEqual(['x', 'x', 'x', 'xx']);
  });

  it('without an expiry runs again only after a 401', async () => {
    const { client, requests } = await withPlugin(counting(undefined), ({ number }, response) =>
      response.writeHead(number === 2 ? 401 : 200).end(OBJECT),
    );
    await client.get(ConfigMap, 'a');
    later(3_600_000);
    await client.get(ConfigMap, 'a');
    expect(tokensOf(requests)).toEqual(['x', 'x', 'xx']);
  });

  it('does not let out a write that was aborted while it ran', async () => {
    const { client, requests, plugin } = await withPlugin(counting(undefined));
    const stop = new AbortController();
    const write = client.delete(ConfigMap, 'a', { signal: stop.signal });
    stop.abort(new Error('Too late'));
    await expect(write).rejects.toThrow('Too late');
    await client.get(ConfigMap, 'a');
    expect(requests.map(({ method }) => method)).toEqual(['GET']);
    expect(readFileSync(beside(plugin, 'runs'), 'utf8')).toBe('x');
  });

  it.each([
    ['Please log in', `console.error('Please\\nlog in'); process.exit(1)`],
    ['it printed no ExecCredential', `console.log('hunter2')`],
  ])('that fails is reported in one line: %s', async (cause, script) => {
    const { client } = await withPlugin(script);
    await expect(client.get(ConfigMap, 'a')).rejects.toThrow(
      new RegExp(`^The credential plugin .* failed: ${cause}.*$`),
    );
  });
});

describe('a proxy', () => {
  /** The proxy leads to the test's server, whatever it is asked for. */
  async function tunnelsFor(host, configure) {
    const { port } = await fakeServer(
      ({ url }, response) => response.end(url.includes('watch') ? '' : OBJECT),
      serving,
    );
    const proxy = await fakeServer();
    const tunnels = [];
    proxy.server.on('connect', ({ url }, socket) => {
      tunnels.push(url.replace(`:${port}`, ''));
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(createConnection(port, '127.0.0.1').on('error', () => {})).pipe(socket);
    });
    const cluster = { server: `https://${host}:${port}`, 'certificate-authority-data': btoa(authority.cert) };
    configure(cluster, proxy.url);
    const client = await clientOf(kubeconfigFile(cluster));
    await Promise.all([client.get(ConfigMap, 'a'), client.watch(ConfigMap, {}, () => {})]);
    await client.get(ConfigMap, 'a');
    return tunnels;
  }
  const fromEnvironment = (_, url) => (process.env.HTTPS_PROXY = url);

  it('in proxy-url carries requests and watches, over tunnels that are kept', async () => {
    const tunnels = await tunnelsFor('127.0.0.1', (cluster, url) => (cluster['proxy-url'] = url));
    expect(tunnels).toEqual(['127.0.0.1', '127.0.0.1']);
  });

  it('in HTTPS_PROXY does the same', async () => {
    expect(await tunnelsFor('cluster.localhost', fromEnvironment)).toEqual(['cluster.localhost', 'cluster.localhost']);
  });

  it('in HTTPS_PROXY is not used for a loopback address', async () => {
    expect(await tunnelsFor('127.0.0.1', fromEnvironment)).toEqual([]);
  });
});
