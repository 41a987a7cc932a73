import { setImmediate as tick } from 'node:timers/promises';
import { ConfigMap, Deployment, Lease, Secret } from '../../../lib/api/kinds.js';
import { InputError } from '../../../lib/input-error.js';
import { selfSigned } from '../../../lib/tls/certificates.js';
import { eventually } from '../../support/eventually.js';
import { clientOf, fakeServer, kubeconfigFile, OBJECT } from '../../support/fake-server.js';

const A = { metadata: { name: 'a' } };

async function connected(handle?, options?, prefix = '') {
  const server = await fakeServer(handle);
  return { ...server, client: await clientOf(kubeconfigFile({ server: server.url + prefix }), options) };
}

describe('requests', () => {
  it('share one connection when they follow each other', async () => {
    const { client, sockets } = await connected();
    for (let i = 0; i < 5; i++) await client.get(ConfigMap, 'a');
    expect(sockets).toHaveLength(1);
  });

  it("keep the server's path prefix, and carry names and selectors as text", async () => {
    const { client, requests } = await connected(undefined, {}, '/k8s/c-1/');
    await client.get(Deployment, 'a b?c#%é');
    await client.list(ConfigMap, { fieldSelector: 'metadata.name=a&watch=true' });
    expect(requests.map(({ url }) => url)).toEqual([
      '/k8s/c-1/apis/apps/v1/namespaces/default/deployments/a%20b%3Fc%23%25%C3%A9',
      '/k8s/c-1/api/v1/configmaps?fieldSelector=metadata.name%3Da%26watch%3Dtrue&limit=500',
    ]);
  });

  it.each(['.', '..', 'a/b'])('are not sent for the name or namespace %p', async (name) => {
    const { client, requests } = await connected();
    await expect(client.delete(ConfigMap, name)).rejects.toThrow('not a valid name for a ConfigMap');
    await expect(client.delete(ConfigMap, { name: 'a', namespace: name })).rejects.toThrow('not a valid namespace');
    expect(requests).toEqual([]);
  });

  it('send a body with multi-byte characters whole', async () => {
    const { client, requests } = await connected();
    await client.apply(ConfigMap, { ...A, data: { text: '日本語 🙂' } });
    expect(JSON.parse(requests[0].body).data.text).toBe('日本語 🙂');
  });

  it('pass on warnings, except about Secrets', async () => {
    const warnings = [];
    const { client } = await connected(
      (_, response) => response.setHeader('Warning', ['299 - "unknown field \\"a, b\\""', '299 - "old"']).end(OBJECT),
      { onWarning: (text) => warnings.push(text) },
    );
    await client.create(ConfigMap, A);
    await client.create(Secret, A);
    expect(warnings).toEqual(['unknown field "a, b"', 'old']);
  });
});

it('keeps few background writes in flight, and lets any other pass them', async () => {
  const held = [];
  const { client } = await connected(({ method }, response) =>
    method === 'POST' ? held.push(response) : response.end(OBJECT),
  );
  const request = { verb: 'create', kind: ConfigMap, body: OBJECT, background: true };
  void Promise.allSettled(Array.from({ length: 70 }, () => client.transport.send(request)));
  await eventually(() => expect(held).toHaveLength(16));
  await client.update(ConfigMap, A);
  expect(held).toHaveLength(16);
});

describe('with every connection busy', () => {
  async function saturated() {
    const held = [];
    const server = await connected(({ method }, response) =>
      method === 'POST' ? held.push(response) : response.end(method === 'GET' ? '' : OBJECT),
    );
    const writes = Array.from({ length: 70 }, () => server.client.create(ConfigMap, A));
    await eventually(() => expect(held).toHaveLength(64));
    async function drain() {
      await eventually(() => {
        for (const response of held) if (!response.writableEnded) response.end(OBJECT);
        expect(held).toHaveLength(70);
      });
      await Promise.all(writes);
    }
    return { ...server, held, writes, drain };
  }

  it('more writes wait, while a Lease renewal and a watch go ahead', async () => {
    const { client, held, drain } = await saturated();
    await client.update(Lease, A);
    await client.watch(ConfigMap, {}, () => {});
    expect(held).toHaveLength(64);
    await drain();
  });

  it('a write that is aborted while it waits is never sent', async () => {
    const { client, requests, drain } = await saturated();
    const stop = new AbortController();
    const write = client.delete(ConfigMap, 'a', { signal: stop.signal });
    stop.abort(new Error('Too late'));
    await expect(write).rejects.toThrow('Too late');
    await drain();
    await client.update(ConfigMap, A);
    expect(requests.map(({ method }) => method)).not.toContain('DELETE');
  });

  it('closing rejects what is in flight and what waits', async () => {
    const { client, writes } = await saturated();
    client.close();
    const outcomes = await Promise.allSettled(writes);
    expect(new Set(outcomes.map(({ status }) => status))).toEqual(new Set(['rejected']));
    await client.update(ConfigMap, A);
  });
});

describe('an aborted write', () => {
  it('is not sent once its connection is ready', async () => {
    const pair = await selfSigned(['127.0.0.1']);
    const { url, server, requests } = await fakeServer(undefined, pair);
    const client = await clientOf(kubeconfigFile({ server: url, 'certificate-authority-data': btoa(pair.cert) }));
    const stop = new AbortController();
    server.once('connection', () => stop.abort(new Error('Too late')));
    await expect(client.create(ConfigMap, A, { signal: stop.signal })).rejects.toThrow('Too late');
    await client.get(ConfigMap, 'a');
    expect(requests.map(({ method }) => method)).toEqual(['GET']);
  });

  it('is not tried again after a 429', async () => {
    const stop = new AbortController();
    const { client, requests } = await connected(
      (_, response) => response.writeHead(429, { 'Retry-After': 20 }).end(),
      {
        onResponse: () => setImmediate(() => stop.abort(new Error('Too late'))),
      },
    );
    await expect(client.create(ConfigMap, A, { signal: stop.signal })).rejects.toThrow('Too late');
    expect(requests).toHaveLength(1);
  });
});

describe('failures', () => {
  it('waits as long as Retry-After says before trying again', async () => {
    const times = [];
    const { client } = await connected(({ number }, response) => {
      times.push(performance.now());
      response.writeHead(number === 1 ? 429 : 200, { 'Retry-After': 1 }).end(OBJECT);
    });
    await client.create(ConfigMap, A);
    expect(times[1] - times[0]).toBeGreaterThan(990);
  });

  it('hands a lasting 429 to the caller', async () => {
    const { client, requests } = await connected((_, response) => response.writeHead(429, { 'Retry-After': 0 }).end());
    await expect(client.get(ConfigMap, 'a')).rejects.toMatchObject({ code: 429, retryAfterSeconds: 0 });
    expect(requests).toHaveLength(6);
  });

  it('repeats a read on a connection that had gone stale, but never a write', async () => {
    const { client, requests } = await connected(({ number, socket }, response) =>
      number % 2 === 0 ? socket.destroy() : response.end(OBJECT),
    );
    await client.get(ConfigMap, 'a');
    await client.get(ConfigMap, 'a');
    await expect(client.create(ConfigMap, A)).rejects.toThrow('Cannot reach');
    expect(requests.map(({ method }) => method)).toEqual(['GET', 'GET', 'GET', 'POST']);
  });

  it.each([
    ['no answer', () => {}],
    ['half an answer', (_, response) => response.write('{')],
  ])('gives up on %s at the deadline', async (_name, handle) => {
    const { client } = await connected(handle, { deadline: 100 });
    await expect(client.get(ConfigMap, 'a')).rejects.toThrow('no answer within 0.1 s');
  });

  it('does not take an answer that was cut short for a whole one', async () => {
    const { client } = await connected(({ socket }, response) => response.write('{', () => socket.destroy()));
    await expect(client.get(ConfigMap, 'a')).rejects.toThrow('Cannot reach');
  });

  it('says in one line which server cannot be reached', async () => {
    const codes = [];
    const { client, server, url } = await connected(undefined, { onResponse: (...seen) => codes.push(seen) });
    server.on('connection', (socket) => socket.destroy());
    const error = await client.get(ConfigMap, 'a').catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(new RegExp(`^Cannot reach the API server at ${url}: .*cluster is running.*$`));
    expect(codes).toEqual([['GET', undefined]]);
  });

  it("turns a proxy's error page into one short line", async () => {
    const { client } = await connected((_, response) =>
      response.writeHead(502).end('<h1>Bad\ngateway</h1>'.repeat(99)),
    );
    const error = await client.get(ConfigMap, 'a').catch((error) => error);
    expect(error).toMatchObject({ code: 502, message: expect.stringMatching(/^.*Bad gateway.{0,200}$/) });
  });
});

describe('a watch', () => {
  const line = (text) => `${JSON.stringify({ type: 'ADDED', object: { ...A, data: { text } } })}\n`;

  it('gives whole events, wherever the stream is cut', async () => {
    const big = 'ü'.repeat(1_000_000);
    const { client } = await connected(async (_, response) => {
      for (const byte of Buffer.from(line('日本🙂'))) await tick(response.write(Buffer.of(byte)));
      response.end(line(big) + line('last') + '{"type":"unfinished');
    });
    const texts = [];
    await client.watch(ConfigMap, {}, ({ object }) => texts.push(object.data.text));
    expect(texts).toEqual(['日本🙂', big, 'last']);
  });

  it('gives no more events once it is aborted, and closes its connection', async () => {
    const { client, sockets } = await connected((_, response) => response.write(line('1') + line('2')));
    const stop = new AbortController();
    const texts = [];
    const watch = client.watch(ConfigMap, { signal: stop.signal }, ({ object }) => {
      texts.push(object.data.text);
      stop.abort(new Error('Enough'));
    });
    await expect(watch).rejects.toThrow('Enough');
    expect(texts).toEqual(['1']);
    await eventually(() => expect(sockets[0].destroyed).toBe(true));
  });

  it('rejects with an error that the server sends inside the stream', async () => {
    const { client } = await connected((_, response) => response.write('{"type":"ERROR","object":{"code":410}}\n'));
    await expect(client.watch(ConfigMap, {}, () => {})).rejects.toMatchObject({ code: 410 });
  });
});
