import { cloneJson, isObject, jsonEqual, type JsonObject } from '../../lib/api/json.js';
import { keyOf, type AnyObject, type ObjectMeta } from '../../lib/api/kind.js';
import { messageOf } from '../../lib/input-error.js';
import type { ResourceModel } from '../model/resource-types.js';
import type { OperatorModel } from '../model/types.js';
import type { ConverterModel } from '../model/webhook-types.js';
import { applyDefaults } from '../schema/defaults.js';
import { prune } from '../schema/prune.js';
import { invoke, nameOf, type Resolve } from './invocation.js';
import { stashKey } from './names.js';
import { addRequired, keepOnly, withoutDefaults } from './partial-objects.js';
import { restore } from './restore.js';
import { contentOf, readStash, stashBetween, TOO_LARGE, writeStash } from './stash.js';

/** Converts objects between the versions of the operator's kinds, by way of the storage version, and loses nothing. */
export class Conversion {
  constructor(
    private readonly model: OperatorModel,
    private readonly resolve: Resolve,
  ) {}

  /** Rejects with an error that names the object. Never changes `object`. */
  async convert(object: AnyObject, apiVersion: string): Promise<AnyObject> {
    try {
      const { versions = [], storage } = this.model.crds.find((crd) => isVersionOf(crd.storage, object)) ?? {};
      const [from, to] = [object.apiVersion, apiVersion].map((wanted) => {
        const version = versions.find(({ kind }) => kind.apiVersion === wanted);
        if (!version) throw new Error(`this build has no class for ${wanted}. Run a build that has.`);
        return version;
      });
      if (!from || !to || !storage || from === to) return object;
      return await this.step(await this.step(object, from, storage, true), storage, to, false);
    } catch (error) {
      const name = keyOf({ name: '(unnamed)', ...(object.metadata as Partial<ObjectMeta>) });
      const route = `from ${object.apiVersion} to ${apiVersion}`;
      throw new Error(`Cannot convert ${object.kind} ${name} ${route}: ${messageOf(error)}`, { cause: error });
    }
  }

  private async step(object: AnyObject, from: ResourceModel, to: ResourceModel, storing: boolean): Promise<AnyObject> {
    if (from === to) return object;
    const { apiVersion, kind, version } = to.kind;
    const [forth, back] = [this.converter(from, to), this.converter(to, from)];
    if (!forth || !back) return { ...object, apiVersion };

    const { annotations: { ...annotations } = {}, managedFields, ...rest } = object.metadata ?? {};
    const stashed = annotations[stashKey(version)];
    delete annotations[stashKey(version)];
    delete annotations[stashKey(from.kind.version)];
    if (stashed === TOO_LARGE) throw tooLarge(to, from);
    const metadata = withAnnotations(rest, { ...annotations });

    const written = contentOf(object);
    let last: { content: JsonObject; view: JsonObject } | undefined;
    const view = async (content: JsonObject): Promise<JsonObject> => {
      if (last?.content !== content) last = { content, view: await this.run(back, metadata, content) };
      return last.view;
    };
    const converted = await this.run(forth, metadata, written);
    const stash = readStash(stashed);
    const content = stash ? await restore(stash, { written, converted, schema: to.schema, view }) : converted;

    writeStash(annotations, stashKey(from.kind.version), stashBetween(written, await view(content)));
    if (storing && annotations[stashKey(from.kind.version)] === TOO_LARGE) throw tooLarge(from, to);
    return { apiVersion, kind, metadata: withAnnotations({ ...rest, managedFields }, annotations), ...content };
  }

  private converter(from: ResourceModel, to: ResourceModel): ConverterModel | undefined {
    return this.model.webhooks.converters.find((converter) => converter.from === from && converter.to === to);
  }

  /** The converter's result as the server would store it. For part of an object, the matching part of that. */
  private async run(converter: ConverterModel, metadata: ObjectMeta, content: JsonObject): Promise<JsonObject> {
    const { from, to } = converter;
    const completed = cloneJson(content);
    addRequired(from.schema, completed);
    applyDefaults(from.schema, completed);
    const whole = jsonEqual(completed, content);
    const result = await this.call(converter, metadata, completed);
    if (whole) applyDefaults(to.schema, result);
    else keepOnly(result, (await this.callOnPart(converter, metadata, content)) ?? result);
    return result;
  }

  /** What the converter makes of part of an object, given as few of the missing required fields as it will take. */
  private async callOnPart(converter: ConverterModel, meta: ObjectMeta, part: JsonObject): Promise<unknown> {
    for (const types of [[], ['object'], undefined]) {
      const given = cloneJson(part);
      addRequired(converter.from.schema, given, types);
      const result = await this.call(converter, meta, cloneJson(given), given).catch(() => undefined);
      if (result) return result;
    }
    return undefined;
  }

  private async call(
    converter: ConverterModel,
    meta: ObjectMeta,
    content: JsonObject,
    only?: JsonObject,
  ): Promise<JsonObject> {
    const { from, to } = converter;
    const { apiVersion, kind } = from.kind;
    const hadStatus = content.status !== undefined;
    const object = from.kind.decode({ apiVersion, kind, metadata: cloneJson(meta), ...content });
    if (only) withoutDefaults(from.shape, object, only);
    let returned: unknown;
    try {
      returned = await invoke(this.resolve, converter, object);
    } catch (error) {
      throw new Error(`${nameOf(converter)} failed: ${messageOf(error)}`, { cause: error });
    }
    if (!isObject(returned))
      throw new Error(`${nameOf(converter)} must return the spec and status of a ${to.type.name}.`);
    const result = contentOf(cloneJson(to.kind.encode(contentOf(returned))));
    // Decoding gives every object a status, but one that has none yet must not gain it.
    if (from.hasStatus && !hadStatus) delete result.status;
    prune(to.schema, result);
    return result;
  }
}

function isVersionOf({ kind }: ResourceModel, object: AnyObject): boolean {
  return object.kind === kind.kind && object.apiVersion.startsWith(`${kind.group}/`);
}

function withAnnotations(metadata: Partial<ObjectMeta>, annotations: Record<string, string>): ObjectMeta {
  return (Object.keys(annotations).length > 0 ? { ...metadata, annotations } : metadata) as ObjectMeta;
}

function tooLarge(richer: ResourceModel, poorer: ResourceModel): Error {
  const [rich, poor] = [richer.kind.version, poorer.kind.version];
  return new Error(`the fields of ${rich} that ${poor} cannot hold are too large to carry. Make them smaller.`);
}
