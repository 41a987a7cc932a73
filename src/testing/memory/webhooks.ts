import jsonPatch from 'fast-json-patch';
import { ApiError } from '../../../lib/api/api-error.js';
import { cloneJson } from '../../../lib/api/json.js';
import { resourceName, type AnyObject } from '../../../lib/api/kind.js';
import { matchesSelector, type Labels } from '../../../lib/api/selector.js';
import { messageOf } from '../../../lib/input-error.js';
import type { Logger } from '../../../lib/logger.js';
import type { OperatorModel } from '../../model/types.js';
import type { HookModel } from '../../model/webhook-types.js';
import { admit } from '../../webhooks/admission.js';
import { hookName, namespaceRequirements, type WebhookPlacement } from '../../webhooks/configurations.js';
import { Conversion } from '../../webhooks/conversion.js';
import type { Resolve } from '../../webhooks/invocation.js';
import type { Verdict } from '../../webhooks/review.js';
import type { Admission, WriteHooks } from './hooks.js';

/** The administrator of the local control plane, who makes the requests of a test on the real backend. */
const USER = { username: 'admin', groups: ['system:masters', 'system:authenticated'] };

export interface InMemoryWebhooks extends WebhookPlacement {
  model: OperatorModel;
  resolve: Resolve;
  log: Logger;
  labelsOfNamespace(name: string): Labels | undefined;
}

/** Calls an operator's webhooks as the API server would under its configurations, but with no socket in between. */
export function webhookHooks(setup: InMemoryWebhooks): Required<WriteHooks> {
  const { model, resolve, log } = setup;
  const conversion = new Conversion(model, resolve);
  const convert = (object: AnyObject, apiVersion: string): Promise<AnyObject> =>
    object.apiVersion === apiVersion || !model.crds.some(({ storage }) => storage.kind.kind === object.kind)
      ? Promise.resolve({ ...object, apiVersion })
      : conversion.convert(object, apiVersion).catch((error: unknown) => {
          throw new ApiError({
            code: 500,
            reason: 'InternalError',
            message: `conversion webhook failed: ${messageOf(error)}`,
          });
        });

  /** Gives the object as the hook saw it, with the hook's patch. */
  async function call(hook: HookModel, write: Admission): Promise<Verdict & { seen: AnyObject | undefined }> {
    const { apiVersion } = hook.handlers.length > 0 ? hook.kind : write.kind;
    const object = write.object && (await convert(write.object, apiVersion));
    const oldObject = write.old && (await convert(write.old, apiVersion));
    const { operation, dryRun, subresource: subResource } = write;
    const verdict = await admit(
      hook,
      { operation, object, oldObject, dryRun, subResource, userInfo: USER },
      resolve,
      log,
    );
    for (const warning of verdict.warnings) log.warn(warning);
    if (!verdict.status) return { ...verdict, seen: object };
    const message = `admission webhook "${hookName(hook, model.name)}" denied the request: ${verdict.status.message}`;
    throw new ApiError({ ...verdict.status, message });
  }

  return {
    convert: (object, to) => convert(object, to.apiVersion),
    async mutate(write) {
      let { object } = write;
      for (const hook of model.webhooks.hooks) {
        if (hook.role === 'validate' || !hears(hook, { ...write, object }, setup)) continue;
        const { patch, seen } = await call(hook, { ...write, object });
        if (!patch || !seen) continue;
        const { newDocument } = jsonPatch.applyPatch(
          cloneJson(seen),
          patch as jsonPatch.Operation[],
          false,
          true,
          false,
        );
        object = await convert(newDocument, object.apiVersion);
      }
      return object;
    },
    async validate(write) {
      for (const hook of model.webhooks.hooks) {
        if (hook.role === 'validate' && hears(hook, write, setup)) await call(hook, write);
      }
    },
  };
}

function hears(
  hook: HookModel,
  { kind, operation, subresource, object, old }: Admission,
  setup: InMemoryWebhooks,
): boolean {
  if (resourceName(kind) !== resourceName(hook.kind) || !hook.operations.includes(operation)) return false;
  if (subresource && !hook.subresources.includes(subresource)) return false;
  if (hook.handlers.length === 0 && ![kind.version, '*'].includes(hook.kind.version)) return false;
  if (![object, old].some((one) => one && matchesSelector(hook.selector, one.metadata.labels))) return false;

  const { metadata } = (object ?? old) as AnyObject;
  const isNamespace = resourceName(kind) === 'namespaces';
  const name = isNamespace ? metadata.name : metadata.namespace;
  if (!name) return true;
  const labels = {
    ...(isNamespace ? metadata.labels : setup.labelsOfNamespace(name)),
    'kubernetes.io/metadata.name': name,
  };
  return matchesSelector(namespaceRequirements(hook, setup.model, setup), labels);
}
