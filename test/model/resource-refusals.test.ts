import { Exclude, Expose, Transform, Type } from 'class-transformer';
import * as v from 'class-validator';
import * as k from 'kindsmith';
import { kindOf } from '../../lib/api/kind.js';
import { InputError } from '../../lib/input-error.js';
import { groupCrds } from '../../src/model/crds.js';
import { originOf } from '../../src/model/origin.js';
import { resourceModel } from '../../src/model/resource.js';
import { classWith, modelOf } from './kind-of-spec.js';

function expectRefusal(act, message) {
  expect(act).toThrow(InputError);
  expect(act).toThrow(message);
  expect(act).not.toThrow('\n');
}

function withInitializer(initial, ...decorators) {
  return class Sample extends classWith(...decorators) {
    value = initial();
  };
}

function kind(options, className = 'Thing') {
  const type = Object.defineProperty(class extends k.Resource {}, 'name', { value: className });
  k.CustomResource({ group: 'example.com', version: 'v1', ...options })(type);
  return resourceModel(type);
}

const writtenAs = (type) => Reflect.metadata('design:type', type);

class Item {
  @v.IsOptional() @v.IsString() name?: string;
}

describe('a field that cannot be honoured is refused by class and property', () => {
  it.each([
    ['no clear type', [k.Field({ description: 'x' })], 'cannot tell the type of this field. Add @IsString()'],
    ['a number of no clear kind', [v.Min(0)], 'cannot tell the type of this field. Add @IsInt() or @IsNumber().'],
    ['items of no clear type', [v.IsArray()], 'each: true'],
    ['an object of no clear type', [v.IsObject()], "@Field({ type: 'json' })"],
    ['an object that would be emptied', [k.Field({ type: 'object' })], 'would drop every key'],
    ['an unknown type', [k.Field({ type: 'Podspec' })], '"Podspec" is not a type'],
    ['a misspelt option', [k.Field({ type: 'string', maxlength: 1 })], '"maxlength" is not a keyword'],
    ['a constraint of another type', [v.IsInt(), v.MaxLength(2)], 'maxLength constraint cannot hold'],
    ['a constraint that lacks each', [k.Field({ items: 'string' }), v.MaxLength(2)], 'Add { each: true }'],
    ['a map that would be a list', [v.IsObject(), v.IsString({ each: true })], "@Field({ type: 'map' })"],
    ['a count with a fraction', [v.MaxLength(1.5)], 'its maxLength is 1.5. Give it a whole number.'],
    ['a bound that is no number', [v.IsInt(), k.Field({ maximum: NaN })], 'its maximum is NaN'],
    ['a misspelt option of a rule', [v.IsInt(), k.Rule('true', { mesage: 'x' })], 'no option "mesage"'],
    ['a misspelt option of a column', [v.IsInt(), k.PrinterColumn('A', { priorty: 1 })], 'no option "priorty"'],
    ['a validator that would never run', [v.IsInt(), v.Validate(Item)], 'Put @ValidatorConstraint() on that class'],
    [
      'a number that would be text',
      [v.IsPort(), writtenAs(Number)],
      'declared as number, but its decorators make it string',
    ],
    ['a Date that would be text', [k.Field({ type: 'time' }), writtenAs(Date)], 'Use @IsDate()'],
    ['a class that is undefined', [Type(() => undefined)], 'import cycle'],
    ['a Map', [Type(() => Map)], 'JSON has no Map'],
    ['a pattern that is not RE2', [k.Field({ type: 'string', pattern: '(?!a)' })], 'Write it in RE2'],
    ['a default that is not valid', [v.IsInt(), v.Min(1), k.Field({ default: 0 })], 'its default, 0, is not valid'],
    ['an optional list key', [k.Field({ items: () => Item, listMapKeys: ['name'] })], 'key "name" is optional'],
    ['an unknown list key', [k.Field({ items: () => Item, listMapKeys: ['id'] })], 'no scalar field "id"'],
    ['an immutable list item', [k.Field({ items: () => classWith(k.Immutable(), v.IsInt()) })], 'listMapKeys'],
    ['a discriminator', [Type(() => Item, { discriminator: { property: 't', subTypes: [] } })], '@ExactlyOneOf'],
    ['a transformed object', [k.Field({ values: 'string' }), Transform(({ value }) => value)], 'in a getter'],
    ['exposure by group', [v.IsInt(), Expose({ groups: ['a'] })], 'Remove groups from @Expose'],
    ['exclusion in one direction', [v.IsInt(), Exclude({ toPlainOnly: true })], 'Use a plain @Exclude()'],
    ['a selectable list', [k.Field({ items: 'string' }), k.Selectable()], 'only a string, integer or boolean'],
    ['a scale that is no integer', [v.IsBoolean(), k.Scale()], '@Scale() takes one integer'],
  ])('%s', (_name, decorators, message) => {
    const act = () => modelOf(classWith(...decorators));
    expectRefusal(act, /^Sample\.value(\[\*\])?: /);
    expectRefusal(act, message);
  });

  it.each([
    ['a random default', () => `${Math.random()}`, v.IsString()],
    ['the time as a default', () => new Date(), v.IsDate()],
    ['the day as a default', () => Math.floor(Date.now() / 8.64e7), v.IsInt()],
  ])('%s', (_name, initial, decorator) => {
    expectRefusal(
      () => modelOf(withInitializer(initial, decorator)),
      'Sample.value: its initializer gives another value',
    );
  });

  it('a property with no decorator', () => {
    class Spec {
      size?: number;
    }
    expectRefusal(() => modelOf(Spec), 'Spec.size: has no decorator');
  });

  it('an array that is declared as one value', () => {
    class Spec {
      @Type(() => Item) items!: Item[];
    }
    expectRefusal(
      () => modelOf(Spec),
      'Spec.items: is an array, but its decorators describe one value. Add @IsArray().',
    );
  });

  it('a recursive class', () => {
    class Tree {
      @k.Field({ items: () => Branch }) branches!: object[];
    }
    class Branch {
      @Type(() => Tree) tree!: Tree;
    }
    expectRefusal(() => modelOf(Tree), 'Branch.tree: Tree contains itself (Tree.branches -> Branch.tree)');
  });

  it('a group that names no field', () => {
    @k.ExactlyOneOf('name', 'nmae')
    class Spec extends Item {}
    expectRefusal(() => modelOf(Spec), 'Spec.nmae: @ExactlyOneOf names it, but it is no field.');
  });
});

describe('a kind that cannot be honoured is refused by its class', () => {
  it.each([
    [{ group: 'apps' }, 'the group "apps"'],
    [{ group: 'Example.com' }, 'the group "Example.com"'],
    [{ version: undefined }, 'the version undefined'],
    [{ version: 'V1' }, 'the version "V1"'],
    [{ kind: 'My_Thing' }, 'the kind "My_Thing"'],
    [{ plural: 'Things' }, 'the plural "Things"'],
    [{ shortNames: ['t t'] }, 'the short name "t t"'],
    [{ scope: 'cluster' }, 'the scope "cluster"'],
    [{ shortName: 't' }, 'the option "shortName"'],
  ])('%j', (options, message) => {
    expectRefusal(() => kind(options), /^Thing: /);
    expectRefusal(() => kind(options), message);
  });

  it.each([
    ['two classes for one version', { kind: 'Thing' }, 'Thing and Other: both declare Thing in example.com/v1'],
    ['two kinds for one plural', { plural: 'things' }, 'Thing and Other: they share a CRD, but one has the kind'],
    ['versions of two scopes', { kind: 'Thing', version: 'v2', scope: 'Cluster' }, 'the scope "Namespaced"'],
    ['versions of which none is stored', { kind: 'Thing', version: 'v2' }, 'set storage: true'],
  ])('%s', (_name, options, message) => {
    expectRefusal(() => groupCrds([kind({}), kind(options, 'Other')]), message);
  });

  it("a group of Kubernetes' own, unless some version has the approval", () => {
    const group = 'mine.k8s.io';
    expectRefusal(() => groupCrds([kind({ group })]), /^Thing: .*reserved for Kubernetes/);
    const annotations = { 'api-approved.kubernetes.io': 'unapproved, experimental' };
    expect(groupCrds([kind({ group }), kind({ group, version: 'v2', storage: true, annotations })])).toHaveLength(1);
  });

  it('a class without @CustomResource, or without its base', () => {
    class Bare extends k.Resource {}
    @k.CustomResource({ group: 'example.com', version: 'v1' })
    class Alone {}
    expectRefusal(() => kindOf(Bare), 'Bare: is not a kind. Add @CustomResource');
    expectRefusal(() => resourceModel(Alone), 'Alone: a @CustomResource class needs "extends Resource"');
  });

  it('a spec whose class the compiler did not tell', () => {
    expectRefusal(() => modelOf(undefined), 'Thing.spec: cannot tell its class. Write @Spec(ItsClass)');
  });

  it('standard decorators', () => {
    expectRefusal(
      () => k.Field()(undefined, { kind: 'field', name: 'size' }),
      /^size: @Field .* "experimentalDecorators"/,
    );
  });
});

it('traces a path in the schema to its class and property', () => {
  const model = modelOf(classWith(k.Field({ items: () => Item })));
  const paths = [[], ['spec', 'value', 'name'], ['spec', 'value', 'other']];
  expect(paths.map((path) => originOf(model, path))).toEqual(['Thing', 'Item.name', 'Sample.value']);
});
