import 'reflect-metadata';
import { IsString, Matches } from 'class-validator';
import { findCondition } from '../../../lib/api/conditions.js';
import { Field } from '../../../src/decorators/field.js';
import { Rule } from '../../../src/decorators/rules.js';
import { eventually } from '../../support/eventually.js';
import { boot, specOf, widgets } from './builds.js';
import { New, Old, Renamed, Retuned } from './specs.js';

describe('a first publish', () => {
  it.concurrent('stores exactly the generated CRD, and resolves once objects can be made', async () => {
    const { build, live, client, kind } = await widgets();
    await boot(build(New));
    const crd = await live();
    expect(crd.spec).toEqual(build(New).desired.spec);
    expect(crd.metadata.annotations).toBeUndefined();
    expect(findCondition(crd, 'Established')?.status).toBe('True');
    expect((await client.create(kind(), { metadata: { name: 'a' }, spec: {} })).spec).toEqual({
      size: 1,
      region: 'eu',
    });
  });

  it.concurrent('takes a CRD of 1 MB, and a change to it', async () => {
    const { build, liveSpec } = await widgets();
    const large = { adjust: (crd) => (specOf(crd).description = 'x'.repeat(2 ** 20)) };
    await boot(build(Old, large));
    await boot(build(New, large));
    expect((await liveSpec()).properties.region.default).toBe('eu');
    expect((await boot(build(New, large))).requests).toEqual(['get']);
  });

  it.concurrent('sends the requests of many CRDs at once', async () => {
    const kinds = await Promise.all([1, 2, 3].map(widgets));
    const { requests } = await boot(kinds.map(({ build }) => build(Old)));
    expect(requests.slice(0, 6)).toEqual(['get', 'get', 'get', 'patch', 'patch', 'patch']);
  });
});

describe('an upgrade', () => {
  it.concurrent('publishes new fields and stricter bounds, and after that costs one read', async () => {
    const { build, live } = await widgets();
    await boot(build(Old));
    expect(await boot(build(New))).toMatchObject({ warning: '' });
    expect((await live()).spec).toEqual(build(New).desired.spec);
    expect(await boot(build(New))).toEqual({ requests: ['get'], writes: 0, warning: '' });
  });

  it.concurrent('keeps a field that the code has dropped, with its stored values', async () => {
    const { build, client, kind, liveSpec } = await widgets();
    await boot(build(Old));
    await client.create(kind(), { metadata: { name: 'a' }, spec: { size: 4 } });
    expect((await boot(build(Renamed))).warning).toMatch(/keeps what this build lacks: v1 spec\.size.*replace-crds/);
    expect((await liveSpec()).properties.size).toEqual(specOf(build(Old).desired).properties.size);
    await eventually(async () => {
      expect((await client.patch(kind(), 'a', { spec: { count: 2 } })).spec).toEqual({ size: 4, count: 2 });
    });
    expect((await boot(build(Renamed))).writes).toBe(0);
  });

  it.concurrent('is not held back by a field that an earlier release dropped', async () => {
    const { build, liveSpec } = await widgets();
    await boot(build(Old));
    await boot(build(Renamed));
    await boot(build(Renamed, { adjust: (crd) => (specOf(crd).properties.count.maximum = 3) }));
    expect((await liveSpec()).properties).toMatchObject({ count: { maximum: 3 }, size: { maximum: 5 } });
  });

  it.concurrent('stops demanding a required field that it keeps', async () => {
    class Before {
      @IsString() image!: string;
    }
    const { build, liveSpec } = await widgets();
    await boot(build(Before));
    await boot(build(Old));
    expect(await liveSpec()).toHaveProperty('properties.image');
    expect((await liveSpec()).required).toBeUndefined();
  });

  it.concurrent('keeps what is stored in free-form JSON that it gives a schema', async () => {
    class Free {
      @Field({ type: 'object', preserveUnknownFields: true }) config!: object;
    }
    const db = { type: 'object', properties: { host: { type: 'string' }, user: { type: 'string', default: 'app' } } };
    const { build, client, kind } = await widgets();
    await boot(build(Free));
    await client.create(kind(), {
      metadata: { name: 'a' },
      spec: { config: { db: { host: 'h', port: 1 }, debug: true } },
    });
    const config = { type: 'object', properties: { db }, required: ['db'] };
    await boot(build(Free, { adjust: (crd) => (specOf(crd).properties = { config, added: { type: 'string' } }) }));
    await eventually(async () => {
      const { spec } = await client.get(kind(), 'a');
      expect(spec.config).toEqual({ db: { host: 'h', port: 1, user: 'app' }, debug: true });
    });
  });

  it.concurrent('gives a new version without a converter the fields that the stored one keeps', async () => {
    const { build, live } = await widgets();
    await boot(build(Old));
    await boot(build({ v1: Renamed, v2: Renamed }));
    const crd = await live();
    expect(specOf(crd, 1)).toEqual(specOf(crd, 0));
    expect(specOf(crd, 1)).toHaveProperty('properties.size');
  });

  it.concurrent('stops at a change of type or scope, and then writes none of its CRDs', async () => {
    class Retyped {
      @IsString() size = '1';
    }
    const [{ build, live }, other] = [await widgets(), await widgets()];
    await boot(build(Old));
    await expect(boot([other.build(Old), build(Retyped)])).rejects.toThrow(
      /v1 spec\.size: type changes from integer to string \(Retyped\.size\)\. Keep the type/,
    );
    await expect(boot(build(Old, { scope: 'Cluster' }))).rejects.toThrow(
      /scope changes from "Namespaced" to "Cluster"/,
    );
    expect((await live()).metadata.generation).toBe(1);
    await expect(other.live()).rejects.toMatchObject({ code: 404 });
  });
});

describe('a rollback', () => {
  const scaled = {
    adjust: (crd) =>
      (crd.spec.versions[0].subresources = {
        scale: { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' },
      }),
  };

  it.concurrent.each([
    ['that ran here before', [Old]],
    ['that never ran here', []],
  ])('to a build %s leaves the newer CRD in place, and says so', async (_, earlier) => {
    const { build, live, client, kind } = await widgets();
    for (const spec of earlier) await boot(build(spec));
    await boot(build(New, scaled));
    const spec = { size: 9, mode: 'b', region: 'us' };
    await eventually(() => client.create(kind(), { metadata: { name: 'a' }, spec }));

    const { requests, warning } = await boot(build(Old));
    expect(requests).toEqual(['get']);
    expect(warning).toMatch(/looks newer than this build.*v1 \/scale, v1 spec\.region/);
    expect((await live()).spec).toEqual(build(New, scaled).desired.spec);
    expect((await client.patch(kind(), 'a', { spec: { size: 8 } })).spec).toEqual({ ...spec, size: 8 });
  });

  it.concurrent('between builds with the same fields accepts the values of both', async () => {
    const { build, liveSpec } = await widgets();
    await boot(build(Old));
    await boot(build(Retuned));
    expect((await liveSpec()).properties).toMatchObject({ size: { minimum: 1, maximum: 9 }, mode: { enum: ['b'] } });
    expect((await boot(build(Old))).warning).toMatch(/does not enforce: .*maximum changes from 9 to 5/);
    const { size, mode } = (await liveSpec()).properties;
    expect([size.minimum, size.maximum, mode.enum]).toEqual([undefined, 9, ['b', 'a']]);
  });

  it.concurrent('drops a newer rule and accepts either pattern', async () => {
    class Lower {
      @Matches(/^[a-z]+$/) id!: string;
    }
    class Digits {
      @Rule('size(self) < 3') @Matches(/^[0-9]+$/) id!: string;
    }
    const { build, liveSpec } = await widgets();
    for (const spec of [Lower, Digits, Lower, Digits, Lower]) await boot(build(spec));
    expect((await liveSpec()).properties.id).toEqual({ type: 'string', pattern: '(?:^[0-9]+$)|(?:^[a-z]+$)' });
  });

  it.concurrent('keeps the newer storage version, columns and short names', async () => {
    const { build, live } = await widgets();
    const older = build(
      { v1: New, v2: New },
      {
        adjust: (crd) =>
          crd.spec.versions.forEach((version) => {
            version.storage = version.name === 'v1';
            delete version.additionalPrinterColumns;
          }),
      },
    );
    const newer = build({ v1: New, v2: New }, { shortNames: ['wdg'] });
    await boot(older);
    await boot(newer);
    expect((await boot(older)).writes).toBe(0);
    expect((await live()).spec).toEqual(newer.desired.spec);
  });
});

describe('old and new replicas that boot at once', () => {
  it.concurrent('end with the newer CRD, and write nothing after that', async () => {
    const { build, live } = await widgets();
    const all = () => Promise.all([Old, New, Old, New, Old].map((spec) => boot(build(spec))));
    await all();
    expect((await live()).spec).toEqual(build(New).desired.spec);
    expect((await all()).map(({ writes }) => writes)).toEqual([0, 0, 0, 0, 0]);
  });

  it.concurrent.each([Retuned, Renamed])('come to rest also where neither is plainly newer (%p)', async (other) => {
    const { build, liveSpec } = await widgets();
    const all = () => Promise.all([other, Old, other, Old].map((spec) => boot(build(spec))));
    await all();
    await all();
    expect((await all()).map(({ writes }) => writes)).toEqual([0, 0, 0, 0]);
    expect(Object.keys((await liveSpec()).properties)).toEqual(
      expect.arrayContaining(Object.keys(specOf(build(other).desired).properties)),
    );
    expect((await liveSpec()).properties.mode.enum).toContain('a');
  });
});
