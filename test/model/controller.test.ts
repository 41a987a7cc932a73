import { Controller, OnReconcile, Operator, Owns, Permission, Watches } from 'kindsmith';
import { ConfigMap, PersistentVolumeClaim, Pod, Secret } from 'kindsmith/kinds';
import { HelloApp } from '../../samples/hello-app/hello-app.js';

const modelOf = (...controllers) => new Operator({ name: 'test', controllers }).model;

/** A controller `Shop` with a method for each key, decorated by its value. */
function shop(methods = {}, options = {}) {
  class Shop {}
  for (const [name, decorators] of Object.entries(methods)) {
    Shop.prototype[name] = () => null;
    for (const decorate of [decorators].flat()) decorate(Shop.prototype, name);
  }
  Controller(HelloApp, options)(Shop);
  return Shop;
}

it.each([
  [{ a: Owns(ConfigMap, { after: 'b' }) }, "Shop.a: 'after' names 'b', which is no @Owns method"],
  [{ a: Owns(ConfigMap, { after: 'b' }), b: Owns(Secret, { after: 'a' }) }, 'wait for each other: a after b after a'],
  [{ a: Owns(ConfigMap, { createonly: true }) }, "Shop.a: @Owns takes no option 'createonly'"],
  [{ a: Owns(ConfigMap, { createOnly: true, recreate: true }) }, 'Shop.a: createOnly and recreate exclude each other'],
  [{ a: Owns(PersistentVolumeClaim, { recreate: true }) }, 'Shop.a: recreating a PersistentVolumeClaim loses its data'],
  [{ a: [Owns(ConfigMap), Owns(Secret)] }, 'Shop.a: a method can own one kind'],
  [{ a: Owns(undefined) }, 'Shop.a: the kind in @Owns is undefined. Check its import'],
  [{ a: Permission(Pod, ['*']) }, 'takes no wildcard'],
  [{ a: Permission(Pod, ['get'], { resourceNames: [] }) }, 'resourceNames is empty'],
  [{ a: Watches(Secret, { selector: 'a b c' }) }, 'Shop.a: '],
])('refuses a method that it cannot honour (%#)', (methods, message) => {
  expect(() => modelOf(shop(methods))).toThrow(message);
});

it('refuses bad options, names and lists', () => {
  expect(() => modelOf(shop({}, { concurrency: 0 }))).toThrow('Shop: concurrency and timeout must be above zero');
  expect(() => modelOf(shop({}, { name: 'No_Good' }))).toThrow('cannot be the name of a controller');
  expect(() => modelOf(class Plain {})).toThrow('Plain is listed as a controller. Put @Controller(Kind) on it.');
  expect(() => modelOf(undefined)).toThrow('controllers[0] is not a class');
  expect(() => new Operator({ name: 'My Operator' }).model).toThrow('cannot be the name of an operator');
});

it('lets one controller of a kind write status, whatever the order of the list', () => {
  @Controller(HelloApp)
  class DnsRecordsController {}
  @Controller(HelloApp)
  class HelloAppController {}
  const { controllers } = modelOf(DnsRecordsController, HelloAppController);
  expect(
    controllers.map(({ fieldManager, finalizer, writesStatus }) => [fieldManager, finalizer, writesStatus]),
  ).toEqual([
    ['test/dns-records', 'test.kindsmith.dev/dns-records', false],
    ['test/helloapp', 'test.kindsmith.dev/helloapp', true],
  ]);
  expect(() => modelOf(shop({}, { status: true }), shop({}, { status: true }))).toThrow('Only one can write it');
});

it('inherits methods, and lets a subclass replace one', () => {
  class Base {
    @Owns(ConfigMap) config() {}
    @Owns(Secret) secret() {}
    @OnReconcile() report() {}
  }
  @Controller(HelloApp)
  class Derived extends Base {
    @Owns(Secret, { createOnly: true }) secret() {}
  }
  const [{ owns, onReconcile }] = modelOf(Derived).controllers;
  expect(owns.map(({ method, createOnly }) => [method, createOnly])).toEqual([
    ['config', false],
    ['secret', true],
  ]);
  expect(onReconcile).toEqual(['report']);
});
