import * as fc from 'fast-check';
import { cloneJson, parseJson, stringifyJson } from '../../../lib/api/json.js';

it('copies any value as it would arrive over the wire', async () => {
  const key = fc.constantFrom('a', 'b', 'constructor', '__proto__', 'toString');
  const anything = fc.anything({ key, withDate: true, withSparseArray: false, withNullPrototype: true, withMap: true });
  await fc.assert(
    fc.property(anything, (value) => {
      expect(stringifyJson(cloneJson([value]))).toBe(stringifyJson(parseJson(stringifyJson([value]))));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it('shares nothing with the original, and refuses a cycle', () => {
  const original = { list: [{}], wide: 2n ** 60n };
  const copy = cloneJson(original);
  expect(copy).toEqual(original);
  expect(copy.list[0]).not.toBe(original.list[0]);
  original.list.push(original);
  expect(() => cloneJson({ list: [original.list.at(-1).list] })).toThrow(/circular/);
});

it('keeps a wide integer digit for digit, and its neighbours as they are', () => {
  const text = '{"__proto__":[-9007199254740993,9007199254740991,1e+300,0.5,":12345678901234567"]}';
  const parsed = parseJson(text);
  expect(Object.values(parsed)).toEqual([[-9007199254740993n, 9007199254740991, 1e300, 0.5, ':12345678901234567']]);
  expect(stringifyJson(parsed)).toBe(text);
});
