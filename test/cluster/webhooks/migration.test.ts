import { Clock, Operator } from 'kindsmith';
import { CustomResourceDefinition } from 'kindsmith/kinds';
import { KubeClient } from '../../../lib/client/kube-client.js';
import { intercept } from '../../../lib/client/transport.js';
import { migrate } from '../../../src/webhooks/migration.js';
import { eventually } from '../../support/eventually.js';
import { together } from '../../support/together.js';
import { TEXT, twoVersions, widgetClass } from '../../webhooks/versions.js';
import { site } from './site.js';

/** Three objects that are stored as v1, and a running build that stores v2. */
async function upgraded(versions = {}) {
  const place = await site();
  const { name, group, client, start } = place;
  const First = widgetClass('v1', { url: TEXT }, { group });
  const first = new Operator({ name, resources: [First] });
  await start(first);
  await Promise.all(['a', 'b', 'c'].map((one) => client.apply(First, { metadata: { name: one }, spec: { url: one } })));
  const { New, operator } = twoVersions({ group, v1: { url: TEXT }, v2: { url: TEXT, note: TEXT }, ...versions });
  const runtime = await start(operator);
  await eventually(() => client.get(New, 'a'));
  const crd = `widgets.${group}`;
  const stored = async () => (await client.get(CustomResourceDefinition, crd)).status.storedVersions;

  /** `before` runs ahead of each write to an object. */
  function run({ build = operator, before = async (_name) => {} } = {}) {
    const { transport } = client;
    const interposed = intercept(transport, async (request) => {
      if (request.verb === 'patch' && request.kind.group === group) await before(request.name);
      return transport.send(request);
    });
    return migrate(build.model.crds[0], { client: new KubeClient(interposed), clock: new Clock(), onProgress() {} });
  }
  return { ...place, first, New, runtime, crd, stored, run };
}

together('keeps an edit, and passes over a delete, that come between its list and its write', async () => {
  const { client, New, run, stored } = await upgraded();
  const before = async (name) => {
    if (name === 'a') await client.patch(New, name, { spec: { note: 'live' } });
    if (name === 'b') await client.delete(New, name);
  };
  expect(await run({ before })).toEqual({ version: 'v2', dropped: ['v1'], objects: 3 });
  const left = await client.list(New);
  expect(left.map(({ spec }) => ({ ...spec }))).toEqual([{ url: 'a', note: 'live' }, { url: 'c' }]);
  expect(await stored()).toEqual(['v2']);
  expect(await run()).toEqual({ version: 'v2', dropped: [], objects: 0 });
  expect(await client.list(New)).toEqual(left);
});

together('names an object that cannot be written, and leaves storedVersions alone', async () => {
  const { run, stored, name } = await upgraded();
  const before = async (one) => {
    if (one === 'b') throw new Error('refused');
  };
  await expect(run({ before })).rejects.toThrow(new RegExp(`1 of 3 widgets are not migrated.*\n  ${name}/b: refused`));
  expect(await stored()).toEqual(['v1', 'v2']);
});

together('names an object that cannot be converted, and goes on once the converter is mended', async () => {
  let mended = false;
  const up = (spec) => (spec.url === 'b' && !mended ? spec.no.such : spec);
  const { run, stored, name } = await upgraded({ up });
  await expect(run()).rejects.toThrow(`Cannot convert Widget ${name}/b from`);
  expect(await stored()).toEqual(['v1', 'v2']);
  mended = true;
  expect((await eventually(run)).dropped).toEqual(['v1']);
});

together('leaves storedVersions alone when the CRD changes meanwhile', async () => {
  const { client, crd, run, stored } = await upgraded();
  const before = () => client.patch(CustomResourceDefinition, crd, { spec: { names: { categories: ['things'] } } });
  await expect(run({ before })).rejects.toThrow('changed during the migration');
  expect(await stored()).toEqual(['v1', 'v2']);
});

together('refuses a build that stores another version, and says when the operator is down', async () => {
  const { first, runtime, run, stored } = await upgraded();
  await expect(run({ build: first })).rejects.toThrow('stores v2, but this build stores v1');
  await runtime.stop();
  await expect(run()).rejects.toThrow(/Is the operator running|are not migrated/);
  expect(await stored()).toEqual(['v1', 'v2']);
});
