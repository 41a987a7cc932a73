import { CustomResourceDefinition, ConfigMap, Deployment, Event, Namespace, TokenReview } from '../../lib/api/kinds.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import { MemoryApi } from '../../src/testing/memory/memory-api.js';
import { eventually } from '../support/eventually.js';
import { apiContract, installWidgets } from './contract/contract.js';

describe('the in-memory API', () => {
  apiContract(async () => {
    const api = new MemoryApi();
    await new KubeClient(api).create(Namespace, { metadata: { name: 'kube-public' } });
    return api;
  });

  it.each([
    ['a strategic merge patch', (client) => client.patch(ConfigMap, 'a', {}, { strategic: true })],
    ['the scale subresource', (client) => client.patch(Deployment, 'a', {}, { subresource: 'scale' })],
    ['a review', (client) => client.create(TokenReview, { spec: {} })],
    ['an unknown field selector', (client) => client.list(Deployment, { fieldSelector: 'spec.replicas=1' })],
    ['the core view of Events', (client) => client.list(Event)],
  ])('refuses %s, and names the real backend', async (_, request) => {
    const client = new KubeClient(new MemoryApi());
    await client.create(ConfigMap, { metadata: { name: 'a' } });
    await expect(request(client)).rejects.toThrow("{ backend: 'real' }");
  });

  it('deletes the objects of a deleted CRD, and then ends its watches', async () => {
    const api = new MemoryApi();
    const client = new KubeClient(api);
    const Widget = await installWidgets(api, 'example.com');
    await client.create(Widget, { metadata: { name: 'a' } });
    const seen = [];
    const watch = client.watch(Widget, {}, ({ type }) => seen.push(type));
    await client.delete(CustomResourceDefinition, 'widgets.example.com');
    await watch;
    expect(seen).toEqual(['ADDED', 'DELETED']);
    await eventually(() => expect(client.list(Widget)).rejects.toMatchObject({ code: 404 }));
  });
});
