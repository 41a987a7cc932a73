// What the in-memory API promises to do as kube-apiserver does. The same tests run against both.
import { randomBytes } from 'node:crypto';
import { defineKind } from '../../../lib/api/kind.js';
import { Namespace } from '../../../lib/api/kinds.js';
import { KubeClient } from '../../../lib/client/kube-client.js';
import { ForeignCrds } from '../../../src/testing/foreign-crds.js';
import { applyContract } from './apply.js';
import { deletionContract } from './deletion.js';
import { objectContract } from './objects.js';
import { readContract } from './reads.js';

export const unique = (prefix) => `${prefix}-${randomBytes(4).toString('hex')}`;

const string = { type: 'string' };
const spec = {
  type: 'object',
  properties: {
    size: { type: 'integer', minimum: 0, default: 1 },
    colour: string,
    shape: { ...string, 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'is immutable' }] },
    args: { type: 'array', items: string },
    tags: { type: 'array', items: string, 'x-kubernetes-list-type': 'set' },
    parts: {
      type: 'array',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['name'],
      items: { type: 'object', required: ['name'], properties: { name: string, a: string, b: string } },
    },
    settings: { type: 'object', additionalProperties: string },
    free: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  },
};
const status = { type: 'object', properties: { phase: string, count: { type: 'integer' } } };

/** Publishes the kind Widget in `group`. */
export async function installWidgets(transport, group) {
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec, status } } };
  const version = {
    served: true,
    schema,
    subresources: { status: {} },
    selectableFields: [{ jsonPath: '.spec.colour' }],
  };
  await new ForeignCrds(new KubeClient(transport)).add({
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [
        { name: 'v1', storage: true, ...version },
        { name: 'v2', storage: false, ...version },
      ],
    },
  });
  return defineKind(`${group}/v1`, 'Widget', 'widgets');
}

/** A client whose bare names are in a new namespace. */
export async function inNewNamespace(transport, namespace = unique('contract')) {
  const client = new KubeClient(transport, { namespace, fieldManager: 'me' });
  await client.create(Namespace, { metadata: { name: namespace } });
  return client;
}

export function apiContract(open) {
  const api = { transport: undefined, client: undefined, Widget: undefined };
  beforeAll(async () => {
    api.transport = await open();
    api.Widget = await installWidgets(api.transport, `${unique('contract')}.example.com`);
  });
  beforeEach(async () => void (api.client = await inNewNamespace(api.transport)));
  afterAll(() => api.transport.close());

  describe('objects', () => objectContract(api));
  describe('apply', () => applyContract(api));
  describe('lists and watches', () => readContract(api));
  describe('deletion', () => deletionContract(api));
}
