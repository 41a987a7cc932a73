import { Type } from 'class-transformer';
import * as v from 'class-validator';
import { Field, ResourceStatus, Rule } from 'kindsmith';
import { toRe2 } from '../../src/model/field-pattern.js';
import { classWith, faultsOf, fieldWith, modelOf, schemaOf } from './kind-of-spec.js';

enum Level {
  Low,
  High,
}
class Port {
  @v.IsInt() port!: number;
}
const PORT = { type: 'object', required: ['port'], properties: { port: { type: 'integer' } } };
const each = { each: true };
const text = { type: 'string' };

describe('the schema of a field', () => {
  it.each([
    ['a numeric enum', [v.IsEnum(Level)], { type: 'integer', enum: [0, 1] }],
    ['a date', [v.IsDate()], { type: 'string', format: 'date-time' }],
    ['a string, from a check that takes only strings', [v.IsEmail()], text],
    ['a class', [Type(() => Port)], PORT],
    ['a list of a class', [v.ValidateNested(each), Type(() => Port)], { type: 'array', items: PORT }],
    ['a map of a class', [Field({ type: 'map' }), Type(() => Port)], { type: 'object', additionalProperties: PORT }],
    [
      'a map with bounded values',
      [Field({ type: 'map', maxProperties: 2 }), v.MaxLength(3, each)],
      { type: 'object', maxProperties: 2, additionalProperties: { type: 'string', maxLength: 3 } },
    ],
    [
      'a list with bounds on itself and on its items',
      [v.ArrayMaxSize(2), v.IsInt(each), v.Min(1, each)],
      { type: 'array', maxItems: 2, items: { type: 'integer', minimum: 1 } },
    ],
    [
      'a map of lists of a class',
      [Field({ values: { items: () => Port } })],
      { type: 'object', additionalProperties: { type: 'array', items: PORT } },
    ],
    ['free-form JSON', [Field({ type: 'json' })], { 'x-kubernetes-preserve-unknown-fields': true }],
    [
      'an embedded resource',
      [Field({ embeddedResource: true, preserveUnknownFields: true })],
      { type: 'object', 'x-kubernetes-embedded-resource': true, 'x-kubernetes-preserve-unknown-fields': true },
    ],
    ['the tighter of two bounds', [v.IsInt(), v.IsPositive(), v.Min(2)], { type: 'integer', minimum: 2 }],
    [
      'two patterns, which both hold',
      [v.Matches(/^a/), v.Contains('.')],
      { type: 'string', pattern: '^a', allOf: [{ pattern: '\\.' }] },
    ],
    ['no keyword that says only the default', [Field({ type: 'string', nullable: false, description: '' })], text],
  ])('describes %s', (_name, decorators, schema) => {
    expect(fieldWith(...decorators)).toEqual(schema);
  });

  it('takes defaults from initializers, and requires what has neither a default nor @IsOptional', () => {
    class Limits {
      @v.IsInt() max = 5;
    }
    class Spec {
      @v.IsString() name!: string;
      @v.IsOptional() @v.IsString() note?: string;
      @v.IsBoolean() paused = false;
      @Field({ required: true }) @v.IsInt() size = 0;
      @Type(() => Limits) limits = new Limits();
    }
    expect(schemaOf(Spec)).toMatchObject({
      required: ['name', 'size'],
      properties: { paused: { default: false }, size: { default: 0 }, limits: { default: { max: 5 } } },
    });
  });

  it('lets a spec that needs nothing be left out, so that its defaults still apply', () => {
    const { schema } = modelOf(classWith(v.IsOptional(), v.IsInt()));
    expect([schema.required, schema.properties.spec.default]).toEqual([undefined, {}]);
    expect(modelOf(Port).schema.required).toEqual(['spec']);
  });

  it('requires a top-level status field only when it says so itself', () => {
    class Status extends ResourceStatus {
      @Type(() => Port) main!: Port;
      @Field({ required: true }) @v.IsString() phase!: string;
    }
    const { schema, standardStatus } = modelOf(Port, Status);
    expect(schema.properties.status).toMatchObject({
      required: ['phase'],
      properties: { main: PORT, conditions: { 'x-kubernetes-list-map-keys': ['type'] } },
    });
    expect([standardStatus, modelOf(Port, Port).standardStatus]).toEqual([true, false]);
  });
});

describe('a property that a subclass decorates again', () => {
  class Base {
    @Field({ description: 'A name.', title: 'Base' })
    @Rule('self != "a"')
    @v.IsOptional()
    @v.IsLowercase()
    @v.MinLength(2)
    @v.MaxLength(3)
    name?: string;
  }
  class Child extends Base {
    @Field({ title: 'Child' }) @Rule('self != "b"') @v.MaxLength(6) @v.IsFQDN() @v.IsDefined() declare name: string;
  }

  it('keeps the inherited constraints in the schema, but for those that it repeats', () => {
    expect(schemaOf(Child)).toMatchObject({ required: ['name'] });
    expect(schemaOf(Child).properties.name).toEqual({
      type: 'string',
      description: 'A name.',
      title: 'Child',
      minLength: 2,
      maxLength: 6,
      'x-kubernetes-validations': [{ rule: 'self != "a"' }, { rule: 'self != "b"' }],
    });
    expect(schemaOf(Base).properties.name.maxLength).toBe(3);
  });

  it('is validated by the same rule', async () => {
    const names = ['ab.io', 'AB.io', 'abc', 'abcd.io'];
    const faults = await Promise.all(names.map((name) => faultsOf(modelOf(Child), { name })));
    expect(faults.map(({ length }) => length)).toEqual([0, 1, 1, 1]);
  });
});

describe('a regular expression', () => {
  it.each([
    [/^a\/b$/i, '(?i)^a/b$'],
    [/[[:a\]]\u00e9/, '[\\[:a\\]]\\x{00e9}'],
    [/\p{Lu}/u, '\\p{Lu}'],
    [/a(?=b)/, undefined],
    [/(a)\1/, undefined],
    [/[^]/, undefined],
    [/a{1001}/, undefined],
  ])('%s is %s in RE2', (expression, pattern) => {
    expect(toRe2(expression)).toBe(pattern);
  });
});
