import { sharedControlPlane } from '../../src/testing/control-plane/shared.js';
import { eventually } from '../support/eventually.js';
import { kubectl } from '../support/programs.js';

describe('the shared control plane', () => {
  let k;
  beforeAll(async () => {
    const { kubeconfig } = await sharedControlPlane();
    k = (line, input) => kubectl(kubeconfig, line.split(' '), { input });
    await k('create namespace plane');
  });

  it('enforces RBAC', async () => {
    await expect(k('get secrets --as nobody')).rejects.toThrow('forbidden');
  });

  it('gives Services loopback addresses', async () => {
    expect(await k('-n plane create service clusterip web --tcp 80 -o jsonpath={.spec.clusterIP}')).toMatch(/^127\./);
  });

  it('refuses an owner reference that blocks deletion to whoever may not update finalizers', async () => {
    await k('-n plane create role maker --verb create --resource configmaps');
    await k('-n plane create rolebinding maker --role maker --user maker');
    const ownerReferences = [{ apiVersion: 'v1', kind: 'Secret', name: 'a', uid: '1', blockOwnerDeletion: true }];
    const child = JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', ownerReferences } });
    await eventually(() => expect(k('-n plane create --as maker -f -', child)).rejects.toThrow('blockOwnerDeletion'));
  });
});
