import { IsDate, IsInt, IsOptional, IsString, ValidateBy } from 'class-validator';
import * as fc from 'fast-check';
import jsonPatch from 'fast-json-patch';
import { CustomResource, Denied, OnMutate, OnValidate, Operator, Resource, Spec } from 'kindsmith';
import { Secret } from 'kindsmith/kinds';
import { silentLogger } from '../../lib/logger.js';
import { admit } from '../../src/webhooks/admission.js';
import { mutationPatch } from '../../src/webhooks/mutation-patch.js';
import { webhookClass, widget } from './versions.js';

class WidgetSpec {
  @IsInt() size = 1;
  @IsOptional() @IsString() note?: string;
  @IsOptional() @IsDate() since?: Date;

  @IsOptional()
  @IsInt()
  @ValidateBy({ name: 'odd', validator: { validate: (n) => n % 2 === 1, defaultMessage: () => 'must be odd' } })
  voters?: number;
}

@CustomResource({ group: 'example.com', version: 'v1' })
class Widget extends Resource {
  @Spec() spec!: WidgetSpec;
}

function review(decorator, handler, input, log = silentLogger) {
  const Hooks = webhookClass({ handle: [decorator, handler] });
  const [hook] = new Operator({ name: 'shop', webhooks: [Hooks] }).model.webhooks.hooks;
  return admit(hook, input, () => new Hooks(), log);
}
const create = (spec) => ({ operation: 'CREATE', object: widget('v1', spec) });
const update = (from, to, metadata?) => ({
  operation: 'UPDATE',
  oldObject: widget('v1', from),
  object: widget('v1', to, metadata),
});
const throwing = (error) => () => {
  throw error;
};

describe('a validator', () => {
  it('gets typed objects and the request, and can warn', async () => {
    const input = { ...update({}, { size: 2 }), dryRun: true, userInfo: { username: 'dev', groups: ['ops'] } };
    let seen;
    const handler = (...values) => ((seen = values), values[2].warn('two\nlines'));
    expect(await review(OnValidate(Widget), handler, input)).toEqual({ warnings: ['two lines'] });
    const [object, old, request] = seen;
    expect([object instanceof Widget, object.spec.size, old.spec instanceof WidgetSpec, old.spec.size]).toEqual([
      true,
      2,
      true,
      1,
    ]);
    expect(request).toMatchObject({ operation: 'UPDATE', dryRun: true, user: input.userInfo });
  });

  it('gets the object that a delete would remove', async () => {
    const handler = ({ spec }) => throwing(new Denied(`holds ${spec.size}`))();
    const input = { operation: 'DELETE', oldObject: widget('v1', { size: 4 }) };
    const { status } = await review(OnValidate(Widget, { operations: ['DELETE'] }), handler, input);
    expect(status).toMatchObject({ code: 403, message: 'holds 4' });
  });

  it.each([
    [
      new Denied('no', { field: 'spec.size' }),
      { code: 422, details: { causes: [{ field: 'spec.size', message: 'no' }] } },
    ],
    [
      new Denied([
        { field: 'a', message: '1' },
        { field: 'b', message: '2' },
      ]),
      { code: 422, message: 'a: 1, b: 2' },
    ],
    [new Error('no'), { code: 403, message: 'no' }],
    [new TypeError('bug'), { code: 500, message: 'Hooks.handle failed: bug' }],
    [undefined, { code: 500 }],
  ])('denies by throwing %s', async (error, status) => {
    expect(await review(OnValidate(Widget), throwing(error), create({}))).toMatchObject({ status });
  });

  it('does not let a write through by returning false', async () => {
    expect((await review(OnValidate(Widget), () => false, create({}))).status.message).toContain('throws to deny');
  });

  it('is not asked about a change of finalizers alone, so that an invalid object can go away', async () => {
    const verdict = (metadata) => review(OnValidate(Widget), throwing(new Denied('no')), update({}, {}, metadata));
    expect((await verdict({ finalizers: [] })).status).toBeUndefined();
    expect((await verdict({ labels: { a: 'b' } })).status.code).toBe(403);
  });

  it('brings the validators that the schema cannot express, for the values that the write changes', async () => {
    const causes = async (input) => (await review(OnValidate(Widget), () => {}, input)).status?.details.causes;
    expect(await causes(create({ voters: 2 }))).toMatchObject([
      { field: 'spec.voters', message: expect.stringContaining('odd') },
    ]);
    expect(await causes(update({ voters: 2 }, { voters: 4 }))).toHaveLength(1);
    expect(await causes(update({ voters: 2 }, { voters: 2, size: 3 }))).toBeUndefined();
  });

  it("keeps a Secret's values out of the log and the denial", async () => {
    const lines = [];
    const log = { ...silentLogger, error: (_, fields) => lines.push(fields, String(fields.error)) };
    const object = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data: { key: 'hunter2' } };
    const { status } = await review(
      OnValidate(Secret),
      ({ data }) => JSON.parse(data.key),
      { operation: 'CREATE', object },
      log,
    );
    expect([status.code, lines.length]).toEqual([500, 2]);
    expect(JSON.stringify([status, lines])).not.toContain('hunter2');
  });
});

describe('a mutator', () => {
  it('patches only what it changed: no default, no respelled date, no unknown field', async () => {
    const input = create({ since: '2024-02-29T13:00:00.123456+01:00', future: { a: 1 } });
    expect((await review(OnMutate(Widget), ({ spec }) => (spec.note = 'n'), input)).patch).toEqual([
      { op: 'add', path: '/spec/note', value: 'n' },
    ]);
    expect(await review(OnMutate(Widget), () => {}, input)).toEqual({ warnings: [] });
  });

  it('does not lose its change by returning a copy', async () => {
    const { status } = await review(OnMutate(Widget), (object) => structuredClone(object), create({}));
    expect(status.message).toContain('changes its argument in place');
  });

  it('gives a patch that turns any object into any other', async () => {
    const { object } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.nat(2),
        fc.constant(null),
        fc.array(tie('value'), { maxLength: 4 }),
        tie('object'),
      ),
      object: fc.dictionary(fc.constantFrom('a', 'b/c', '~0', '', '-'), tie('value'), { noNullPrototype: true }),
    }));
    const property = fc.property(object, object, (before, after) => {
      expect(jsonPatch.applyPatch(before, mutationPatch(before, before, after), true, false).newDocument).toEqual(
        after,
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
