import { randomBytes } from 'node:crypto';
import * as fc from 'fast-check';
import { Converts, Operator } from 'kindsmith';
import { Conversion } from '../../src/webhooks/conversion.js';
import { guardedAnnotations } from '../../src/webhooks/stash.js';
import { listOf, TEXT, twoVersions, webhookClass, WHOLE, widget, widgetClass } from './versions.js';

const STASH = 'conversion.kindsmith.dev/v2';

/** The stored spec after a client of v1 has read the object, edited its spec and written it back. */
async function writeThrough({ convert }, spec, edit) {
  const old = await convert(widget('v2', spec), 'v1');
  edit(old.spec);
  return (await convert(old, 'v2')).spec;
}

describe('a field that the older version cannot hold', () => {
  const versions = twoVersions({
    v1: { replicas: WHOLE, legacy: TEXT },
    v2: { size: WHOLE, image: { ...TEXT, default: 'stock' }, note: TEXT },
    up: ({ replicas }) => ({ size: replicas }),
    down: ({ size }) => ({ replicas: size }),
  });
  const { convert } = versions;

  it('survives a write, and leaves no annotation in storage', async () => {
    const old = await convert(widget('v2', { size: 1, image: 'mine' }), 'v1');
    expect(old.spec).toEqual({ replicas: 1 });
    expect(await convert({ ...old, spec: { replicas: 2 } }, 'v2')).toEqual(widget('v2', { size: 2, image: 'mine' }));
  });

  it('is carried in a format that later releases must read', async () => {
    const text = '{"kept":{"spec":{"image":"mine"}},"seen":{"spec":{"image":"stock"}}}';
    expect((await convert(widget('v2', { image: 'mine' }), 'v1')).metadata.annotations).toEqual({ [STASH]: text });
    expect((await convert(widget('v1', {}, { annotations: { [STASH]: text } }), 'v2')).spec).toEqual({ image: 'mine' });
  });

  it('is not carried while it has its default', async () => {
    expect(await convert(widget('v2', { size: 1, image: 'stock' }), 'v1')).toEqual(widget('v1', { replicas: 1 }));
  });

  it('has its counterpart: a field of the older version alone is stored in an annotation', async () => {
    const stored = await convert(widget('v1', { replicas: 1, legacy: 'x' }), 'v2');
    stored.spec.size = 4;
    expect(await convert(stored, 'v1')).toEqual(widget('v1', { replicas: 4, legacy: 'x' }));
  });

  it('is compressed when it is long', async () => {
    const spec = { image: 'stock', note: 'long '.repeat(100_000) };
    expect((await convert(widget('v2', spec), 'v1')).metadata.annotations[STASH].length).toBeLessThan(4096);
    expect(await writeThrough(versions, spec, () => {})).toEqual(spec);
  });

  it('refuses the write, but not the read, when it is too large to carry', async () => {
    const old = await convert(widget('v2', { size: 2, note: randomBytes(200_000).toString('hex') }), 'v1');
    expect(old.spec).toEqual({ replicas: 2 });
    await expect(convert(old, 'v2')).rejects.toThrow(/Widget shop\/a .* too large to carry/);
  });

  it.each(['', '{', 'null', '[]', '{"kept":1,"seen":2}', 'gzip:AAAA'])('ignores the annotation %j', async (text) => {
    const stored = await convert(widget('v1', { replicas: 2 }, { annotations: { [STASH]: text } }), 'v2');
    expect(stored).toEqual(widget('v2', { size: 2, image: 'stock' }));
  });
});

describe('what a write changed', () => {
  it('wins over a finer value, which otherwise stays', async () => {
    const versions = twoVersions({
      v1: { seconds: WHOLE, note: TEXT },
      v2: { millis: WHOLE, note: TEXT },
      up: ({ seconds, note }) => ({ millis: seconds && seconds * 1000, note }),
      down: ({ millis, note }) => ({ seconds: millis && Math.floor(millis / 1000), note }),
    });
    const after = (edit) => writeThrough(versions, { millis: 1500 }, edit);
    expect(await after((spec) => (spec.note = 'n'))).toEqual({ millis: 1500, note: 'n' });
    expect(await after((spec) => (spec.seconds = 3))).toEqual({ millis: 3000 });
    expect(await after((spec) => delete spec.seconds)).toEqual({});
  });

  it('wins over a newer field that would shadow it', async () => {
    const versions = twoVersions({
      v1: { image: TEXT },
      v2: { image: TEXT, override: TEXT, note: TEXT },
      down: ({ image, override }) => ({ image: override ?? image }),
    });
    const spec = { image: 'a', override: 'b', note: 'n' };
    expect(await writeThrough(versions, spec, () => {})).toEqual(spec);
    expect(await writeThrough(versions, spec, (old) => (old.image = 'c'))).toEqual({ image: 'c', note: 'n' });
  });

  it('replaces the one item that the older version shows of a list', async () => {
    const versions = twoVersions({
      v1: { host: TEXT },
      v2: { hosts: { items: 'string' } },
      up: ({ host }) => ({ hosts: host && [host] }),
      down: ({ hosts }) => ({ host: hosts?.[0] }),
    });
    expect(await writeThrough(versions, { hosts: ['a', 'b'] }, (old) => (old.host = 'c'))).toEqual({
      hosts: ['c', 'b'],
    });
  });

  it('leaves each item of a list its own hidden fields, however it is reordered, cut, edited and extended', async () => {
    const versions = twoVersions({
      v1: { ports: listOf({ name: TEXT, port: WHOLE }) },
      v2: { ports: listOf({ name: TEXT, port: WHOLE, protocol: TEXT }) },
    });
    const names = fc.shuffledSubarray(['a', 'b', 'c', 'd', 'e']);
    const property = fc.property(names, names, fc.nat(1), async (before, after, port) => {
      const ports = before.map((name) => ({ name, port: 0, protocol: `of-${name}` }));
      const edit = (old) => (old.ports = after.map((name) => ({ name, port })));
      expect((await writeThrough(versions, { ports }, edit)).ports).toEqual(
        after.map((name) => ({ name, port, protocol: before.includes(name) ? `of-${name}` : undefined })),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('follows items that have no name by their content', async () => {
    const versions = twoVersions({
      v1: { rules: listOf({ path: TEXT, port: WHOLE }) },
      v2: { rules: listOf({ path: TEXT, port: WHOLE, secret: TEXT }) },
    });
    const [a, b] = [
      { path: '/a', port: 1, secret: 'A' },
      { path: '/b', port: 2, secret: 'B' },
    ];
    const after = async (edit) => (await writeThrough(versions, { rules: [a, b] }, edit)).rules;
    expect(await after(({ rules }) => rules.reverse())).toEqual([b, a]);
    expect(await after(({ rules }) => (rules.shift(), (rules[0].port = 3)))).toEqual([{ ...b, port: 3 }]);
  });
});

it('converts between two older versions by way of the stored one', async () => {
  const [v1, v2] = [widgetClass('v1', { size: WHOLE, one: TEXT }), widgetClass('v2', { size: WHOLE, two: TEXT })];
  const v3 = widgetClass('v3', { size: WHOLE, three: TEXT }, { storage: true });
  const routes = [v1, v2].flatMap((spoke) => [Converts(spoke, v3), Converts(v3, spoke)]);
  const Hooks = webhookClass(routes.map((route) => [route, ({ spec }) => ({ spec })]));
  const conversion = new Conversion(new Operator({ name: 'a', webhooks: [Hooks] }).model, () => new Hooks());
  let object = widget('v3', { size: 1, three: '3' });
  for (const [version, edit] of [
    ['v1', { one: '1' }],
    ['v2', { two: '2', size: 2 }],
  ]) {
    object = await conversion.convert(object, `example.com/${version as string}`);
    Object.assign(object.spec, edit);
  }
  const specs = ['v1', 'v2', 'v3'].map(
    async (version) => (await conversion.convert(object, `example.com/${version}`)).spec,
  );
  expect(await Promise.all(specs)).toEqual([
    { size: 2, one: '1' },
    { size: 2, two: '2' },
    { size: 2, three: '3' },
  ]);
});

it('keeps a field that a newer build added to the older version', async () => {
  const { convert } = twoVersions({ v1: { size: WHOLE }, v2: { size: WHOLE, note: TEXT } });
  const stored = widget('v2', { size: 1, future: 'x' });
  expect(await convert(await convert(stored, 'v1'), 'v2')).toEqual(stored);
  const written = widget('v1', { size: 1, future: 'x' });
  expect(await convert(await convert(written, 'v2'), 'v1')).toEqual(written);
});

it('keeps wide integers and keys such as __proto__ exactly, and leaves its argument alone', async () => {
  const { convert } = twoVersions({ v1: {}, v2: { id: WHOLE, map: { values: 'string' } } });
  const make = () => widget('v2', { id: 2n ** 62n + 1n, map: JSON.parse('{"__proto__":"a","constructor":"b"}') });
  const stored = make();
  const { spec } = await convert(await convert(stored, 'v1'), 'v2');
  expect([String(spec.id), JSON.stringify(spec.map)]).toEqual([
    '4611686018427387905',
    '{"__proto__":"a","constructor":"b"}',
  ]);
  expect(stored.metadata).toEqual(make().metadata);
});

it('names the object, the method and the cause when a converter fails', async () => {
  const { convert } = twoVersions({
    v1: { url: TEXT },
    v2: { host: TEXT },
    up: ({ url }) => ({ host: new URL(url).host }),
  });
  await expect(convert(widget('v1', { url: '?' }), 'v2')).rejects.toThrow(
    /^Cannot convert Widget shop\/a from example.com\/v1 to example.com\/v2: Hooks.up failed: .*Invalid URL/,
  );
  await expect(convert(widget('v2', {}), 'v9')).rejects.toThrow('this build has no class for example.com/v9');
});

describe('the guard', () => {
  const annotated = (annotations) => widget('v1', {}, { annotations });

  it('gives an update the stash of the object that it replaces', () => {
    const old = annotated({ [STASH]: 'current', a: '1' });
    expect(guardedAnnotations(annotated(undefined), old)).toEqual({ [STASH]: 'current' });
    expect(guardedAnnotations(annotated({ [STASH]: 'stale', b: '2' }), old)).toEqual({ [STASH]: 'current', b: '2' });
    expect(guardedAnnotations(annotated({ [STASH]: 'stale' }), annotated(undefined))).toEqual({});
  });

  it('lets a create restore spec from a backup, but not status', () => {
    const stash = (kept) => ({ [STASH]: JSON.stringify({ kept, seen: {} }) });
    const sent = annotated(stash({ spec: { a: 1 }, status: { b: 2 } }));
    expect(guardedAnnotations(sent, undefined)).toEqual(stash({ spec: { a: 1 } }));
  });
});

it('gives no default to the part of an object that a server-side apply converts, even if the converter needs more', async () => {
  const fields = { url: { ...TEXT, required: true }, port: { ...WHOLE, default: 80 } };
  const partOf = async (up) =>
    (await twoVersions({ v1: fields, v2: fields, up }).convert(widget('v1', undefined), 'v2')).spec;
  expect(await partOf(({ url, port }) => ({ url, port }))).toEqual({});
  expect(await partOf(({ url, port }) => ({ url: url.trim(), port }))).toEqual({ url: '' });
});
