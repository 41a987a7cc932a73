import { Converts, OnMutate, OnValidate, Operator } from 'kindsmith';
import { Pod } from 'kindsmith/kinds';
import { checkConversions } from '../../src/model/webhooks.js';
import { webhookConfigurations } from '../../src/webhooks/configurations.js';
import { urlEndpoint } from '../../src/webhooks/endpoint.js';
import { TEXT, webhookClass, WHOLE, widgetClass } from './versions.js';

const modelOf = (decorators, resources = []) => {
  const webhooks = decorators.length > 0 ? [webhookClass(decorators.map((one) => [one, () => {}]))] : [];
  const { model } = new Operator({ name: 'shop', webhooks, resources });
  checkConversions(model.crds, model.webhooks);
  return model;
};
const entriesOf = (decorators, placement = {}) =>
  webhookConfigurations(modelOf(decorators), { namespace: 'ops', ...placement }).flatMap(({ webhooks }) => webhooks);

const [V1, V2] = [widgetClass('v1', { size: TEXT }), widgetClass('v2', { size: WHOLE })];
const V3 = widgetClass('v3', { size: WHOLE }, { storage: true });

it.each([
  ['versions that differ and have no converter', [], [V1, V3], /differ at spec.size. Add @Converts.* and @Converts/],
  ['a converter for one direction', [Converts(V2, V3)], [], 'convert only one way'],
  ['a converter that passes by the stored version', [Converts(V1, V2)], [V3], 'neither version is the storage'],
  ['two converters for one direction', [Converts(V1, V3), Converts(V1, V3)], [], 'Hooks.1: Hooks.0 already does'],
  ['a converter within a version', [Converts(V1, V1)], [], 'not two versions of one kind'],
  ['a converter of a built-in kind', [Converts(Pod, V1)], [], 'two @CustomResource classes'],
  ['a mutator of deletes', [OnMutate(Pod, { operations: ['DELETE'] })], [], 'one or more of CREATE, UPDATE.'],
  [
    'a timeout past the most',
    [OnValidate(Pod, { timeout: '1m' })],
    [],
    "Hooks.0: timeout must be whole seconds from '1s'",
  ],
  ['a subresource of another kind', [OnValidate(Pod, { subresources: ['scale'] })], [], 'does not carry the object'],
  ['a misspelt failure policy', [OnValidate(Pod, { failurePolicy: 'ignore' })], [], "'Fail' or 'Ignore'"],
  ['a version that is not served', [OnValidate(widgetClass('v1', {}, { served: false }))], [], 'is not served'],
])('refuses %s', (_, decorators, resources, message) => {
  expect(() => modelOf(decorators, resources)).toThrow(message);
});

it('refuses a class that has no webhook', () => {
  expect(() => new Operator({ name: 'shop', webhooks: [class Idle {}] }).model).toThrow('Idle is listed in webhooks');
});

it('needs no converter, and no server, for versions with the same fields', () => {
  expect(modelOf([], [V2, V3]).webhooks.served).toBe(false);
});

it('fails closed, behind the Service', () => {
  expect(entriesOf([OnValidate(V3)])).toMatchObject([
    {
      name: 'shop.validate.widgets.v3.example.com',
      failurePolicy: 'Fail',
      timeoutSeconds: 10,
      clientConfig: { service: { namespace: 'ops', name: 'shop-webhook', path: '/validate.widgets.v3.example.com' } },
    },
  ]);
});

it("leaves out kube-system and the operator's namespace for a built-in kind only", () => {
  const [pods, widgets] = entriesOf([OnValidate(Pod), OnValidate(V3)]).map((entry) => entry.namespaceSelector);
  const key = 'kubernetes.io/metadata.name';
  expect(pods).toEqual({ matchExpressions: [{ key, operator: 'NotIn', values: ['kube-system', 'ops'] }] });
  expect(widgets).toEqual({});
  expect(entriesOf([OnValidate(V3)], { watchNamespaces: ['a'] })[0].namespaceSelector).toEqual({
    matchExpressions: [{ key, operator: 'In', values: ['a'] }],
  });
});

it('sends one request for the handlers of a kind that share their options', () => {
  const decorators = [OnValidate(Pod), OnValidate(Pod, { operations: ['DELETE'] }), OnValidate(Pod, { timeout: '2s' })];
  expect(entriesOf(decorators).map(({ name, rules }) => [name, rules[0].operations])).toEqual([
    ['shop.validate.pods.v1', ['CREATE', 'DELETE', 'UPDATE']],
    ['shop.validate.pods.v1.2', ['CREATE', 'UPDATE']],
  ]);
});

it.each(['127.0.0.1:9443', 'http://127.0.0.1:9443', 'https://127.0.0.1:9443/hooks', 'https://me@127.0.0.1', ''])(
  'refuses the address %j',
  (url) => expect(() => urlEndpoint(url)).toThrow('must be https://host:port'),
);
