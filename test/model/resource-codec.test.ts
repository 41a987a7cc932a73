import { Exclude, Expose, Transform, Type } from 'class-transformer';
import { IsArray, IsDate, IsInt, IsOptional, IsString, MaxLength } from 'class-validator';
import * as fc from 'fast-check';
import { Field, ResourceStatus } from 'kindsmith';
import { cloneJson, jsonEqual, parseJson } from '../../lib/api/json.js';
import { classWith, faultsOf, modelOf, thing } from './kind-of-spec.js';

class Port {
  @IsInt() port!: number;
  address() {
    return `:${this.port}`;
  }
}
class Spec {
  @IsOptional() @Type(() => Port) main?: Port;
  @IsOptional() @IsArray() @Type(() => Port) list?: Port[];
  @IsOptional() @Field({ values: () => Port }) map?: Record<string, Port>;
  @IsOptional() @Field({ type: 'json' }) free?: unknown;
  @IsOptional() @IsDate() at?: Date;
  @IsOptional() @Expose({ name: 'max-surge' }) @IsInt() maxSurge?: number;
  @IsOptional() @Transform(({ value }) => value.trim()) @IsString() @MaxLength(3) name?: string;
  @IsOptional()
  @Field({ type: 'string' })
  @Transform(({ value, obj }) => value.split(obj.separator ?? ','), { toClassOnly: true })
  @Transform(({ value }) => value.join(','), { toPlainOnly: true })
  hosts?: string[];
  @Exclude() scratch = 'local';
}
class Status extends ResourceStatus {
  @IsString() phase = 'Pending';
  @Field({ items: 'string', default: ['a'] }) seen!: string[];
}
const model = modelOf(Spec, Status);
const decode = (wire) => model.kind.decode(wire);
const encode = (object) => model.kind.encode(object);
const specOf = (spec) => decode(thing(spec)).spec;
const roundTrip = (spec) => encode(decode(thing(cloneJson(spec)))).spec;

describe('decoding', () => {
  it('gives instances, in lists and maps too', () => {
    const object = decode(thing({ main: { port: 1 }, list: [{ port: 2 }], map: { constructor: { port: 3 } } }));
    const { main, list, map } = object.spec;
    expect(object).toBeInstanceOf(model.type);
    expect([main, list[0], map.constructor].map((port) => port.address())).toEqual([':1', ':2', ':3']);
  });

  it('gives each object a status of its own, with its defaults', () => {
    decode(thing({})).status.seen.push('b');
    expect(decode(thing({})).status).toBeInstanceOf(Status);
    expect(decode(thing({})).status).toMatchObject({ phase: 'Pending', seen: ['a'] });
  });

  it('follows @Expose, @Exclude and @Transform', async () => {
    const spec = specOf({ 'max-surge': 2, name: ' web ', hosts: 'a;b', separator: ';' });
    expect(spec).toMatchObject({ maxSurge: 2, name: 'web', hosts: ['a', 'b'], scratch: 'local' });
    const { properties } = model.schema.properties.spec;
    expect(Object.keys(properties)).toEqual(['at', 'free', 'hosts', 'list', 'main', 'map', 'max-surge', 'name']);
    expect([await faultsOf(model, { name: ' web ' }), await faultsOf(model, { name: 'long' })]).toEqual([
      [],
      ['spec.name'],
    ]);
  });

  it('finds an object invalid when a transform throws on it', async () => {
    const linked = modelOf(
      classWith(
        IsString(),
        Transform(({ value }) => new URL(value)),
      ),
    );
    expect(await faultsOf(linked, { value: 'no url' })).toEqual(['spec.value']);
  });

  it('lets no unknown key hide a method', () => {
    const main = parseJson('{"port":1,"address":"x","__proto__":{"port":2},"constructor":3}');
    expect(specOf({ main }).main.address()).toBe(':1');
    expect(jsonEqual(roundTrip({ main }), { main })).toBe(true);
  });

  it('takes a spec that is not valid', async () => {
    const spec = { main: 'text', list: { a: 1 }, map: [1], at: 'soon', name: 5, hosts: 7 };
    expect(roundTrip(spec)).toEqual(spec);
    expect(await faultsOf(model, spec)).toHaveLength(6);
  });
});

describe('encoding', () => {
  it('keeps unknown fields and wide integers', () => {
    const spec = { main: { port: 2n ** 63n - 1n, newer: [1] }, free: { toString: 1, n: 2n ** 60n }, scratch: 'theirs' };
    expect(roundTrip(spec)).toEqual(spec);
  });

  it('keeps the text of a time and of a transformed value until they change', () => {
    const stored = { at: '2030-01-02T03:04:05.123456+02:00', name: ' web ', hosts: 'a' };
    const object = decode(thing({ ...stored }));
    expect(encode(object).spec).toEqual(stored);
    object.spec.at.setUTCMilliseconds(0);
    object.spec.hosts.push('b');
    object.spec.name = undefined;
    expect(encode(object).spec).toEqual({ at: '2030-01-02T01:04:05Z', hosts: 'a,b' });
  });

  it('takes a partial plain object, and adds nothing to it', () => {
    const partial = { spec: { maxSurge: 1, at: new Date(0), hosts: ['a', 'b'], main: undefined } };
    expect(encode(partial)).toEqual({ spec: { 'max-surge': 1, at: '1970-01-01T00:00:00Z', hosts: 'a,b' } });
  });

  it('shares nothing with the instance', () => {
    const object = decode(thing({ free: { list: [1] } }));
    const wire = encode(object);
    object.spec.free.list.push(2);
    expect(wire.spec.free.list).toEqual([1]);
  });

  it('gives back whatever was stored', async () => {
    const keys =
      'main list map free at max-surge maxSurge name hosts scratch port address constructor toString toJSON then';
    const { object } = fc.letrec((tie) => ({
      object: fc.dictionary(fc.constantFrom(...keys.split(' ')), tie('value'), { maxKeys: 4, noNullPrototype: true }),
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, 1, true, ' a,b', '2030-01-01'),
        tie('object'),
        fc.array(tie('value'), { maxLength: 2 }),
      ),
    }));
    await fc.assert(
      fc.property(object, (spec) => jsonEqual(roundTrip(spec), spec)),
      { seed: 1, numRuns: 1000 },
    );
  });
});
