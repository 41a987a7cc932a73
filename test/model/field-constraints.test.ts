import { readFileSync } from 'node:fs';
import { Type } from 'class-transformer';
import * as v from 'class-validator';
import { Field } from 'kindsmith';
import { classWith, faultsOf, fieldWith, modelOf, thing } from './kind-of-spec.js';

class Inner {
  @v.IsUrl() url!: string;
}
class Even {
  validate = async (value) => value % 2 === 0;
}
v.ValidatorConstraint({ async: true })(Even);

const STRINGS = [
  '',
  'a',
  'abc',
  'ABC',
  'a b!',
  '0x1F',
  '0o17',
  '18',
  '23:59',
  '2460',
  'é',
  'a\n',
  '10.0.0.1',
  '10.0.0.01',
  '::1',
];
const UUIDS = ['3f2504e0-4f89-41d3-9a0c-0305e82c3301', '3f2504e04f8941d39a0c0305e82c3301'];
const VALUES = [
  ...STRINGS,
  ...UUIDS,
  -1,
  0,
  1.5,
  2,
  3,
  200,
  true,
  [],
  ['a'],
  ['a', 'a'],
  ['b', 'c', 'd'],
  {},
  { a: 1 },
];
const DATES = [new Date('2020-01-01T00:00:00Z'), new Date('2040-01-01T00:00:00Z'), 7];
const NOW = new Date('2030-01-01T00:00:00Z');

/** The arguments of the decorators that need some. */
const ARGUMENTS = {
  ...Object.fromEntries(
    'Min Max MinLength MaxLength ArrayMinSize ArrayMaxSize IsDivisibleBy'.split(' ').map((name) => [name, [2]]),
  ),
  ...Object.fromEntries(['IsIn', 'IsNotIn', 'ArrayContains', 'ArrayNotContains'].map((name) => [name, [['a']]])),
  ...Object.fromEntries(['Equals', 'NotEquals', 'Contains', 'NotContains'].map((name) => [name, ['a']])),
  IsByteLength: [1, 2],
  IsEnum: [{ A: 'a' }],
  IsHash: ['md5'],
  IsIP: [4],
  IsIdentityCard: ['any'],
  IsPassportNumber: ['US'],
  IsPostalCode: ['US'],
  Length: [1, 2],
  Matches: [/^[a-c]+$/i],
  MaxDate: [NOW],
  MinDate: [NOW],
  Validate: [Even],
  ValidateBy: [{ name: 'odd', validator: { validate: (value) => value % 2 === 1 } }],
};

/** A second decorator for those that leave the type open. */
function companionOf(name) {
  if (/^(Array|IsArray)/.test(name)) return [v.IsString({ each: true })];
  if (/^(Min|Max|IsPositive|IsNegative|IsDivisibleBy|IsLatitude|IsLongitude|Validate|ValidateBy)$/.test(name))
    return [v.IsNumber()];
  if (name.endsWith('Object')) return [v.IsObject(), Field({ type: 'json' })];
  return /^(IsDefined|IsEmpty|IsNotEmpty|IsNotIn|NotEquals)$/.test(name) ? [v.IsString()] : [];
}

/** Those that test no value, or only the class of one. They have their own tests below. */
const STRUCTURAL = ['Allow', 'IsInstance', 'IsOptional', 'ValidateIf', 'ValidateNested', 'ValidatePromise'];
const exported = { ...v };
const DECORATORS = Object.keys(v).filter(
  (name) =>
    /^[A-Z][a-z]/.test(name) &&
    typeof exported[name] === 'function' &&
    !/^(Validation|Validator|MetadataStorage)/.test(name),
);

describe("class-validator's decorators", () => {
  it.each(DECORATORS.filter((name) => !STRUCTURAL.includes(name)))(
    '@%s accepts what it would by itself',
    async (name) => {
      const Sample = classWith(exported[name](...(ARGUMENTS[name] ?? [])), ...companionOf(name));
      const model = modelOf(Sample);
      const values = name.endsWith('Date') ? DATES : VALUES;
      const theirs = [];
      const ours = [];
      for (const value of values) {
        if ((await v.validate(Object.assign(new Sample(), { value }))).length === 0) theirs.push(value);
        if ((await faultsOf(model, JSON.parse(JSON.stringify({ value })))).length === 0) ours.push(value);
      }
      expect(ours).toEqual(theirs);
      expect(theirs.length).toBeLessThan(values.length);
    },
  );

  it('are all in the manual', () => {
    const manual = readFileSync(new URL('../../docs/validators.md', import.meta.url), 'utf8');
    expect(DECORATORS.length).toBeGreaterThan(100);
    expect(DECORATORS.filter((name) => !new RegExp(`@${name}\\b`).test(manual))).toEqual([]);
  });

  it('@IsInstance names the class, and @Allow and @ValidatePromise change nothing', () => {
    expect(fieldWith(v.IsInstance(Inner))).toEqual(fieldWith(Type(() => Inner)));
    expect(fieldWith(v.Allow(), v.ValidatePromise(), v.IsInt())).toEqual({ type: 'integer' });
  });

  it('@ValidateIf makes a field optional, and its constraints hold only under the condition', async () => {
    class Spec {
      @v.IsBoolean() tls = false;
      @v.ValidateIf((spec) => spec.tls) @v.MinLength(3) secret?: string;
    }
    const model = modelOf(Spec);
    expect(await faultsOf(model, { secret: 'a' })).toEqual([]);
    expect(await faultsOf(model, { tls: true })).toEqual(['spec.secret']);
    expect(await faultsOf(model, { tls: true, secret: 'abc' })).toEqual([]);
  });

  it('run inside lists and maps, with the path of each fault', async () => {
    class Spec {
      @v.IsArray() @Type(() => Inner) list!: Inner[];
      @Field({ values: () => Inner }) map!: Record<string, Inner>;
      @Field({ type: 'map' }) @v.IsEmail({}, { each: true }) owners!: Record<string, string>;
      @v.IsOptional() @v.Matches(/^(?!kube-)/) prefix?: string;
    }
    const [good, bad] = [{ url: 'https://example.com' }, { url: 'no url' }];
    const model = modelOf(Spec);
    expect(await faultsOf(model, { list: [good], map: { a: good }, owners: { a: 'a@example.com' } })).toEqual([]);
    expect(
      await faultsOf(model, { list: [good, bad], map: { constructor: bad }, owners: { a: 'a' }, prefix: 'kube-' }),
    ).toEqual(expect.arrayContaining(['spec.list[1].url', 'spec.map.constructor.url', 'spec.owners', 'spec.prefix']));
  });

  it('in a status hold up no pass, and can be run before it is written', async () => {
    const model = modelOf(classWith(v.IsInt()), Inner);
    const object = thing({ value: 1 }, { status: { url: 'no url' } });
    expect([model.hasCodeValidators, model.validate(object)]).toEqual([false, []]);
    expect(await model.validateStatus(object)).toEqual([{ field: 'status.url', message: 'url must be a URL address' }]);
  });
});
