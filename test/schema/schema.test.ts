import { applyDefaults } from '../../src/schema/defaults.js';
import { patternProblem } from '../../src/schema/pattern.js';
import { prune } from '../../src/schema/prune.js';
import { evaluateRules } from '../../src/schema/rules.js';
import { validate } from '../../src/schema/validate.js';

it('gives the paths that it prunes, and keeps what every resource has', () => {
  const schema = { type: 'object', properties: { list: { type: 'array', items: { type: 'object' } } } };
  const resource = { kind: 'A', metadata: { name: 'a', nmae: 'a' }, list: [{}, { b: 1 }], toString: 1 };
  expect(prune(schema, resource)).toEqual(['list[1].b', 'metadata.nmae', 'toString']);
  expect(resource).toEqual({ kind: 'A', metadata: { name: 'a' }, list: [{}, {}] });
});

it('gives each value its own copy of a default, also under the key __proto__', () => {
  const schema = JSON.parse('{"properties":{"__proto__":{"default":{"list":[]}}}}');
  const [first, second] = [{}, {}];
  applyDefaults(schema, first);
  Object.values(first)[0].list.push(1);
  applyDefaults(schema, second);
  expect(JSON.stringify([first, second])).toBe('[{"__proto__":{"list":[1]}},{"__proto__":{"list":[]}}]');
  expect({}.list).toBeUndefined();
});

it('reads patterns as RE2, and so finishes one on which JavaScript would backtrack for ever', () => {
  expect(patternProblem('(?i)^\\pL+\\z')).toBeUndefined();
  expect(patternProblem('^(?!a)')).toContain('(?!');
  expect(validate({ type: 'string', pattern: '^(a+)+$' }, `${'a'.repeat(10_000)}b`)).toHaveLength(1);
});

it('compares an integer too wide for a double exactly', () => {
  const schema = { type: 'integer', maximum: 2 ** 53 };
  expect(validate(schema, 2n ** 53n)).toEqual([]);
  expect(validate(schema, 2n ** 53n + 1n)[0].message).toContain('9007199254740993');
});

it('leaves a rule that it cannot evaluate to the server, and evaluates the others', () => {
  const unknown = ["url(self).getHost() == 'a'", 'semver(self).major() == 1', '[self].all(i, v, i == 1)'];
  const schema = { type: 'string', 'x-kubernetes-validations': [...unknown, "self == 'a'"].map((rule) => ({ rule })) };
  const { violations, skipped } = evaluateRules(schema, 'b');
  expect(skipped).toEqual(unknown);
  expect(violations.map(({ message }) => message)).toEqual([`Invalid value: "string": failed rule: self == 'a'`]);
});
