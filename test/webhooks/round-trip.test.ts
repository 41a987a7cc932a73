import { Operator } from 'kindsmith';
import { checkRoundTrip } from '../../src/testing/round-trip.js';
import { listOf, TEXT, twoVersions, WHOLE } from './versions.js';

const check = (versions, options?) => checkRoundTrip(twoVersions(versions).operator, options);

it('tells which fields each version cannot hold', async () => {
  const v1 = { legacy: TEXT, ports: listOf({ port: WHOLE }) };
  const v2 = { labels: { values: 'string' }, ports: listOf({ port: WHOLE, protocol: TEXT }) };
  expect(await check({ v1, v2 })).toEqual({
    'Widget v1 to v2': ['spec.legacy'],
    'Widget v2 to v1': ['spec.labels', 'spec.ports[*].protocol'],
  });
});

it('reports a conversion that rounds as carried', async () => {
  const up = ({ seconds }) => ({ millis: seconds && seconds * 1000 });
  const down = ({ millis }) => ({ seconds: millis && Math.floor(millis / 1000) });
  const [v1, v2] = [
    { seconds: { ...WHOLE, minimum: 0, maximum: 99 } },
    { millis: { ...WHOLE, minimum: 0, maximum: 99_999 } },
  ];
  expect(await check({ v1, v2, up, down })).toEqual({ 'Widget v1 to v2': [], 'Widget v2 to v1': ['spec.millis'] });
});

it('shows the smallest object on which a converter throws', async () => {
  const fields = { hosts: { items: 'string' }, note: TEXT };
  const up = (spec) => ({ ...spec, hosts: spec.hosts.map(String) });
  await expect(check({ v1: fields, v2: fields, up })).rejects.toThrow(/Hooks.up failed: .*\nFor example: {"spec":{}}$/);
});

it('refuses a result that the other schema does not accept', async () => {
  const versions = { v1: { size: { ...WHOLE, minimum: 0 } }, v2: { size: { ...WHOLE, minimum: 1 } } };
  await expect(check(versions)).rejects.toThrow(/v1 to v2: the result is not a valid Widget: spec.size.*\n.*"size":0/);
});

it.each([{}, { default: 'a' }])('finds a field of both versions that a converter forgets: %j', async (options) => {
  const fields = { size: WHOLE, image: { ...TEXT, ...options } };
  await expect(check({ v1: fields, v2: fields, up: ({ size }) => ({ size }) })).rejects.toThrow(
    'Widget v1 to v2: both versions have spec.image, but the converter never fills it in.',
  );
});

it('generates only objects that meet patterns, formats and rules', async () => {
  const fields = {
    name: { ...TEXT, pattern: '^[a-z]{3}-\\d$', required: true },
    since: { ...TEXT, format: 'date' },
    range: {
      type: 'object',
      properties: { min: WHOLE, max: WHOLE },
      required: ['min', 'max'],
      rules: [{ rule: 'self.min <= self.max' }],
    },
  };
  const seen = [];
  await check({ v1: fields, v2: fields, up: (spec) => (seen.push(spec), spec) });
  expect(new Set(seen.map(({ name }) => name)).size).toBeGreaterThan(50);
  expect(seen.filter(({ name, range }) => !/^[a-z]{3}-\d$/.test(name) || range?.min > range?.max)).toEqual([]);
});

it('asks for an example where it cannot meet a rule, and uses it', async () => {
  const code = { ...TEXT, maxLength: 20, required: true, rules: [{ rule: "self == 'open sesame'" }] };
  await expect(check({ v1: { code }, v2: { code } }, { runs: 2 })).rejects.toThrow(/spec.code.*@Field\({ example }\)/);
  const fields = { code: { ...code, example: 'open sesame' } };
  expect(await check({ v1: fields, v2: fields })).toEqual({ 'Widget v1 to v2': [], 'Widget v2 to v1': [] });
});

it('does not pass an operator that has nothing to check', async () => {
  await expect(checkRoundTrip(new Operator({ name: 'plain' }))).rejects.toThrow('has no @Converts method');
});
