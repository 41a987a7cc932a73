import { keyOf, type AnyObject, type Kind } from '../../lib/api/kind.js';
import { Namespace } from '../../lib/api/kinds.js';
import { KubeClient } from '../../lib/client/kube-client.js';
import { InputError, messageOf } from '../../lib/input-error.js';
import { webhookHooks, type InMemoryWebhooks } from '../testing/memory/webhooks.js';
import type { View } from './view.js';

/** Puts the given objects of a kind through the operator's own mutators, as applying them would. */
export async function admitGiven(
  view: View,
  kind: Kind,
  setup: Omit<InMemoryWebhooks, 'labelsOfNamespace'>,
): Promise<Map<string, AnyObject>> {
  const given = await view.givenOf(kind);
  const mutators = setup.model.webhooks.hooks.filter(({ role }) => role === 'mutate');
  if (mutators.length === 0) return given;
  for (const [key, object] of given) {
    const { name, namespace } = object.metadata;
    const matters = namespace && mutators.some(({ namespaceSelector }) => namespaceSelector.length > 0);
    const home = matters ? await new KubeClient(view).find(Namespace, namespace) : undefined;
    const hooks = webhookHooks({ ...setup, labelsOfNamespace: () => home?.metadata.labels });
    const old = await view.stored({ verb: 'get', kind, namespace, name });
    try {
      given.set(
        key,
        await hooks.mutate({
          kind,
          operation: old ? 'UPDATE' : 'CREATE',
          object,
          old,
          dryRun: true,
          subresource: undefined,
        }),
      );
    } catch (error) {
      throw new InputError(`${kind.kind} ${keyOf(object.metadata)}: ${messageOf(error)}`, { cause: error });
    }
  }
  return given;
}
