import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { CustomResourceDefinition, Namespace } from 'kindsmith/kinds';
import { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from 'kindsmith/kinds';
import { connect } from '../../../lib/client/connect.js';
import { KubeClient } from '../../../lib/client/kube-client.js';
import { boot } from '../../../src/operator/boot.js';
import { sharedControlPlane } from '../../../src/testing/control-plane/shared.js';

export const { kubeconfig } = await sharedControlPlane();
/** What the API server warned of. */
export const warnings = [];
const { transport } = await connect({ kubeconfig, onWarning: (warning) => warnings.push(warning) });
const cleanUps = [];

afterAll(async () => {
  await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
  transport.close();
});

/** An operator's name, an API group and a namespace that no other test has. The operator lives in `home`. */
export async function site() {
  const name = `w${randomUUID().slice(0, 8)}`;
  const [group, home] = [`${name}.example.com`, `${name}-system`];
  const client = new KubeClient(transport, { namespace: name });
  for (const namespace of [name, home]) await client.create(Namespace, { metadata: { name: namespace } });
  const runtimes = [];
  cleanUps.push(async () => {
    await client.delete(MutatingWebhookConfiguration, name);
    await client.delete(ValidatingWebhookConfiguration, name);
    await Promise.all(runtimes.map((runtime) => runtime.stop()));
    // A conversion webhook that is gone would hold up the deletion, and other tests' garbage collection with it.
    const spec = { conversion: { strategy: 'None', webhook: null } };
    if (await client.find(CustomResourceDefinition, `widgets.${group}`)) {
      await client.patch(CustomResourceDefinition, `widgets.${group}`, { spec });
      await client.delete(CustomResourceDefinition, `widgets.${group}`);
    }
  });

  async function start({ model }, options = {}) {
    const connection = { transport, namespace: home };
    const runtime = await boot(model, {
      connection,
      webhookUrl: 'https://127.0.0.1:0',
      logLevel: 'silent',
      ...options,
    });
    runtimes.push(runtime);
    return runtime;
  }
  return { name, group, home, client, start };
}
