import type { ApiStatus } from '../../lib/api/api-error.js';
import { cloneJson, isObject, jsonEqual, own, type JsonObject } from '../../lib/api/json.js';
import { keyOf, resourceName, type AnyObject, type Kind, type KubeObject } from '../../lib/api/kind.js';
import type { JsonPatchOperation } from '../../lib/client/options.js';
import { messageOf } from '../../lib/input-error.js';
import type { Logger } from '../../lib/logger.js';
import type { ResourceModel } from '../model/resource-types.js';
import type { HookModel } from '../model/webhook-types.js';
import { invoke, nameOf, within, type Resolve } from './invocation.js';
import { mutationPatch } from './mutation-patch.js';
import { Denied, type AdmissionRequest } from './request.js';
import type { AdmissionInput, Verdict } from './review.js';
import { contentOf, guardedAnnotations } from './stash.js';

/** The share of the API server's timeout that handlers get. The rest is for the denial to arrive. */
const HANDLER_SHARE = 0.9;
const MAX_DEPTH = 1000;

/** Runs one webhook's handlers on a write. Never rejects: whatever goes wrong is a denial. */
export async function admit(hook: HookModel, input: AdmissionInput, resolve: Resolve, log: Logger): Promise<Verdict> {
  const admission = new Admission(hook, input, resolve);
  const { warnings } = admission;
  try {
    const patch = await within(hook.timeoutSeconds * 1000 * HANDLER_SHARE, admission.run(), () => admission.expire());
    return patch.length > 0 ? { patch, warnings } : { warnings };
  } catch (error) {
    const object = (input.object ?? input.oldObject) as AnyObject;
    const secret = resourceName(hook.kind) === 'secrets';
    const fields = { kind: hook.kind.kind, object: keyOf(object.metadata), handler: admission.running };
    const { name } = Object(error) as Partial<Error>;
    if (error instanceof Denied || name === 'Error' || typeof error === 'string') {
      log.debug('Denied a write', fields);
      return { status: denial(error, hook.kind, object), warnings };
    }
    // Errors that the author did not word, such as those of JSON.parse, may quote a value.
    const cause =
      secret && !(error instanceof Overdue) ? `${name}, whose text is withheld for a Secret` : messageOf(error);
    log.error('A webhook failed, so the write was denied', { ...fields, error: secret ? cause : error });
    return {
      status: { code: 500, reason: 'InternalError', message: `${admission.running} failed: ${cause}` },
      warnings,
    };
  }
}

class Overdue extends Error {
  override name = 'TimeoutError';
}

class Admission {
  readonly warnings: string[] = [];
  running = 'Decoding';
  private readonly abort = new AbortController();

  constructor(
    private readonly hook: HookModel,
    private readonly input: AdmissionInput,
    private readonly resolve: Resolve,
  ) {}

  async run(): Promise<JsonPatchOperation[]> {
    const { role, resource } = this.hook;
    const { object, oldObject } = this.input;
    // On a delete, the object is the one that is about to go.
    const [sent, old] = object ? [object, oldObject ?? undefined] : [oldObject as AnyObject, undefined];
    if (role === 'guard') {
      const { metadata } = sent;
      return mutationPatch(
        metadata,
        metadata,
        { ...metadata, annotations: guardedAnnotations(sent, old) },
        '/metadata',
      );
    }
    if (old && !changesContent(sent, old)) return [];
    if (nestsDeeper(sent, MAX_DEPTH)) throw new Error(`The object is nested more than ${MAX_DEPTH} levels deep.`);
    if (role === 'mutate') return this.mutate(sent, old);
    if (object && resource?.hasCodeValidators) await validateInCode(resource, sent, old);
    await this.callHandlers(() => this.decode(sent), old);
    return [];
  }

  expire(): Error {
    const error = new Overdue(`no answer within the timeout of ${this.hook.timeoutSeconds}s`);
    this.abort.abort(error);
    return error;
  }

  private async mutate(sent: AnyObject, old: AnyObject | undefined): Promise<JsonPatchOperation[]> {
    const { kind } = this.hook;
    const object = this.decode(sent);
    const before = kind.encode ? cloneJson(kind.encode(object)) : sent;
    await this.callHandlers(() => object, old);
    return mutationPatch(sent, before, cloneJson(kind.encode?.(object) ?? object));
  }

  private async callHandlers(objectFor: () => KubeObject, old: AnyObject | undefined): Promise<void> {
    const { operation, userInfo, dryRun = false, subResource } = this.input;
    const { signal } = this.abort;
    const user = { username: '', groups: [], ...userInfo };
    // The API server drops a warning that has a control character.
    const warn = (message: string): void => void this.warnings.push(message.replace(/\p{Cc}+/gu, ' '));
    const request: AdmissionRequest = { operation, user, dryRun, subresource: subResource, signal, warn };
    for (const handler of this.hook.handlers) {
      if (signal.aborted || !handler.operations.includes(operation)) continue;
      const object = objectFor();
      this.running = nameOf(handler);
      checkResult(this.hook, object, await invoke(this.resolve, handler, object, old && this.decode(old), request));
    }
  }

  private decode(wire: AnyObject): KubeObject {
    return this.hook.kind.decode?.(cloneJson(wire)) ?? cloneJson(wire);
  }
}

/** Catches the habits of other frameworks, which would otherwise let the write through as it was. */
function checkResult({ role }: HookModel, object: KubeObject, result: unknown): void {
  if (role === 'validate' && result === false) throw new TypeError('it returned false. A validator throws to deny.');
  if (
    role === 'mutate' &&
    result !== object &&
    isObject(result) &&
    'metadata' in result &&
    result.kind === object.kind
  ) {
    throw new TypeError('it returned another object. A mutator changes its argument in place.');
  }
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeper(child, levels - 1));
}

/** False for an update of finalizers or owners alone. An invalid object must still be able to go away. */
function changesContent(object: AnyObject, old: AnyObject): boolean {
  const content = ({ metadata: { labels, annotations }, ...rest }: AnyObject): unknown => [labels, annotations, rest];
  return !jsonEqual(content(object), content(old));
}

/** As with the schema, a fault that is already stored does not hold up a change elsewhere in the object. */
async function validateInCode(resource: ResourceModel, object: AnyObject, old: AnyObject | undefined): Promise<void> {
  let violations = await resource.validate(cloneJson(object));
  if (violations.length > 0 && old) {
    const stored = new Set((await resource.validate(cloneJson(old))).map(({ field, message }) => field + message));
    const unchanged = (field: string): boolean => jsonEqual(valueAt(object, field), valueAt(old, field));
    violations = violations.filter(({ field, message }) => !stored.has(field + message) || !unchanged(field));
  }
  if (violations.length > 0) throw new Denied(violations);
}

/** The value at a field's path, or the nearest one above it where the path cannot be followed. */
function valueAt(object: AnyObject, field: string): unknown {
  let value: unknown = contentOf(object);
  for (const key of field.split(/[.[\]]+/)) {
    const child = typeof value === 'object' && value !== null ? own(value as JsonObject, key) : undefined;
    if (child === undefined) break;
    value = child;
  }
  return value;
}

function denial(error: unknown, { kind }: Kind, { metadata }: AnyObject): ApiStatus {
  const message = messageOf(error);
  if (!(error instanceof Denied) || error.violations.length === 0) return { code: 403, reason: 'Forbidden', message };
  const causes = error.violations.map((violation) => ({ reason: 'FieldValueInvalid', ...violation }));
  return { code: 422, reason: 'Invalid', message, details: { kind, name: metadata.name, causes } };
}
