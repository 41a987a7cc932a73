import { differences } from '../../../lib/apply/differences.js';
import { shapeOf } from '../../../lib/apply/shape.js';

function paths(spec, live, { foreign, builtIn = true } = {}) {
  const metadata = { managedFields: foreign && [{ fieldsV1: { 'f:spec': foreign } }] };
  return differences({ spec }, { metadata, spec: live }, builtIn).map(({ path }) => path);
}

describe('differences', () => {
  it('names the fields that differ, and ignores what the server added', () => {
    expect(paths({ a: 1, list: [{ name: 'x' }] }, { a: 1, b: 2, list: [{ name: 'x', policy: 'Always' }] })).toEqual([]);
    expect(paths({ a: 1, list: [{ name: 'x' }] }, { a: 2, list: [{ name: 'y' }] })).toEqual([
      'spec.a',
      'spec.list.0.name',
    ]);
  });

  it('compares quantities by value, in the quantity fields of built-in kinds only', () => {
    const [desired, live] = [{ limits: { cpu: 0.5, memory: '1024Mi' } }, { limits: { cpu: '500m', memory: '1Gi' } }];
    expect(paths(desired, live)).toEqual([]);
    expect(paths(desired, live, { builtIn: false })).toHaveLength(2);
    expect(paths({ env: [{ value: '1000m' }] }, { env: [{ value: '1' }] })).toEqual(['spec.env.0.value']);
  });

  it('leaves a list item that another manager added, but not one that nobody claims', () => {
    const [desired, live] = [{ containers: [{ name: 'app' }] }, { containers: [{ name: 'sidecar' }, { name: 'app' }] }];
    expect(paths(desired, live, { foreign: { 'f:containers': { 'k:{"name":"sidecar"}': { '.': {} } } } })).toEqual([]);
    expect(paths(desired, live)).not.toEqual([]);
  });

  it('sees a key that someone added to an atomic map', () => {
    const [desired, live] = [{ selector: { app: 'web' } }, { selector: { app: 'web', extra: 'x' } }];
    expect(paths(desired, live, { foreign: { 'f:selector': {} } })).toEqual(['spec.selector']);
  });
});

describe('a shape', () => {
  it('changes when a field or a list key goes, but not with other values or their order', () => {
    const shape = shapeOf({ a: 1, ports: [{ port: 80 }], b: 'x' }, true);
    expect(shapeOf({ b: 'y', a: 2, ports: [{ port: 80 }] }, true)).toBe(shape);
    expect(shapeOf({ a: 1, ports: [{ port: 80 }] }, true)).not.toBe(shape);
    expect(shapeOf({ a: 1, ports: [{ port: 81 }], b: 'x' }, true)).not.toBe(shape);
  });
});
