import { createServer } from 'node:http';
import { OnValidate, Operator } from 'kindsmith';
import { listen } from '../../lib/http/listen.js';
import { silentLogger } from '../../lib/logger.js';
import { reviewListener } from '../../src/webhooks/server.js';
import { TEXT, twoVersions, webhookClass, widget } from './versions.js';

const VALIDATE = '/validate.widgets.v2.example.com';
const { New, Hooks } = twoVersions({
  v1: { mode: TEXT },
  v2: { mode: TEXT },
  up: (spec) => (spec.mode === 'throw' ? spec.no.such : spec),
});
let signal;
const judge = ({ spec }, _old, request) => {
  ({ signal } = request);
  return spec.mode === 'hang' ? new Promise(() => {}) : spec.mode === 'throw' ? spec.no.such : undefined;
};
const Judge = webhookClass({ judge: [OnValidate(New, { timeout: '1s' }), judge] });
const { model } = new Operator({ name: 'shop', webhooks: [Hooks, Judge] });
const server = createServer(
  reviewListener({ model, resolve: (type) => new type(), log: silentLogger, metrics: { webhook() {} } }),
);
const listener = await listen(server, { host: '127.0.0.1', port: 0 }, '');
afterAll(() => (server.closeAllConnections(), listener.close()));

const post = (path, body, options = {}) =>
  fetch(`http://127.0.0.1:${listener.port}${path}`, { method: 'POST', body, ...options });
const answer = async (path, body) => (await (await post(path, body)).json()).response;
const admission = (request) =>
  JSON.stringify({
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    request: { uid: 'u', operation: 'CREATE', object: widget('v2', {}), ...request },
  });
const conversion = (objects) =>
  JSON.stringify({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'ConversionReview',
    request: { uid: 'u', desiredAPIVersion: 'example.com/v2', objects },
  });

afterEach(async () => expect(await answer(`${VALIDATE}?timeout=1s`, admission())).toEqual({ uid: 'u', allowed: true }));

it.each([
  ['nothing', VALIDATE, '', 'not JSON'],
  ['half a review', VALIDATE, admission().slice(0, 60), 'not JSON'],
  ['null', VALIDATE, 'null', 'kind AdmissionReview'],
  ['the other review', VALIDATE, conversion([]), 'kind AdmissionReview'],
  ['no uid', VALIDATE, admission({ uid: undefined }), 'request.uid'],
  ['an unknown operation', VALIDATE, admission({ operation: 'CONNECT' }), 'request.operation'],
  ['an update without the old object', VALIDATE, admission({ operation: 'UPDATE' }), 'request.oldObject'],
  ['another kind', VALIDATE, admission({ object: { ...widget('v2', {}), kind: 'Pod' } }), 'must be a Widget'],
  ['objects that are none', '/convert', conversion([1]), 'request.objects'],
])('answers 400 to %s', async (_, path, body, message) => {
  const response = await post(path, body);
  expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(message)]);
});

it('answers 404 and 405 to what is no review', async () => {
  expect((await post('/other', admission())).status).toBe(404);
  expect((await post(VALIDATE, undefined, { method: 'GET' })).status).toBe(405);
});

it('answers 413 past 8 MiB, whether or not the length is announced', async () => {
  const body = admission().padEnd(8 * 1024 * 1024);
  expect((await post(VALIDATE, body)).status).toBe(200);
  for (const longer of [`${body} `, new Blob([body, ' ']).stream()]) {
    const response = await post(VALIDATE, longer, { duplex: 'half' });
    expect([response.status, await response.text()]).toEqual([413, expect.stringContaining('at most 8 MiB')]);
  }
});

it('denies an object that is nested deeper than it can follow', async () => {
  const nested = (levels) =>
    admission({ object: widget('v2', { deep: 'here' }) }).replace('"here"', '['.repeat(levels) + ']'.repeat(levels));
  const denial = { allowed: false, status: { message: 'The object is nested more than 1000 levels deep.' } };
  // The object and its spec are the first two levels.
  expect(await answer(VALIDATE, nested(998))).toMatchObject({ allowed: true });
  expect(await answer(VALIDATE, nested(999))).toMatchObject(denial);
  expect(await answer(VALIDATE, nested(1e5))).toMatchObject(denial);
});

it('denies an update that is nested deeper than it can compare', async () => {
  const object = widget('v2', { deep: 'here' });
  const body = admission({ operation: 'UPDATE', object, oldObject: object }).replaceAll(
    '"here"',
    '['.repeat(1e5) + ']'.repeat(1e5),
  );
  expect(await answer(VALIDATE, body)).toMatchObject({ allowed: false });
});

it.each([
  ['throw', 'Hooks.judge failed: Cannot read', false],
  ['hang', 'Hooks.judge failed: no answer within the timeout of 1s', true],
])('denies the write when the handler should %s', async (mode, message, aborted) => {
  const { allowed, status } = await answer(VALIDATE, admission({ object: widget('v2', { mode }) }));
  expect([allowed, status.message, signal.aborted]).toEqual([false, expect.stringContaining(message), aborted]);
});

it('converts a list in order, and names the one object of it that fails', async () => {
  const list = (version) => Array.from({ length: 450 }, (_, i) => widget(version, {}, { name: `w${i}` }));
  expect(await answer('/convert', conversion(list('v1')))).toEqual({
    uid: 'u',
    result: { status: 'Success' },
    convertedObjects: list('v2'),
  });
  const { result } = await answer(
    '/convert',
    conversion(list('v1').with(300, widget('v1', { mode: 'throw' }, { name: 'bad' }))),
  );
  expect(result).toEqual({ status: 'Failure', message: expect.stringContaining('Widget shop/bad') });
});
