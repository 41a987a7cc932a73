import * as fc from 'fast-check';
import { cloneJson, isObject, stringifyJson, type JsonObject } from '../../lib/api/json.js';
import type { AnyObject } from '../../lib/api/kind.js';
import { Clock } from '../../lib/clock.js';
import { InputError, messageOf } from '../../lib/input-error.js';
import { Logger, silentLogger } from '../../lib/logger.js';
import type { ResourceModel } from '../model/resource-types.js';
import { checkConversions } from '../model/webhooks.js';
import { OperatorContainer } from '../operator/container.js';
import type { Operator } from '../operator/operator.js';
import type { Provider } from '../operator/provider.js';
import { applyDefaults } from '../schema/defaults.js';
import { evaluateRules } from '../schema/rules.js';
import { validate } from '../schema/validate.js';
import { Conversion } from '../webhooks/conversion.js';
import { stashKey } from '../webhooks/names.js';
import { contentOf, readStash } from '../webhooks/stash.js';
import { CarriedFields } from './carried-fields.js';
import { describeDifference } from './describe.js';
import { differences } from './differences.js';
import { schemaValues } from './schema-values.js';

export interface RoundTripOptions {
  /** Objects to generate for each direction. Default: 100. */
  runs?: number;
  /** Default: 1, so that every run of a test sees the same objects. */
  seed?: number;
  /** Replace the operator's own, for converters that inject something. */
  providers?: readonly Provider[];
}

/**
 * Generates objects from the schema of each version, and converts them there and back. Rejects, with a small object
 * that shows it, if a converter throws, gives an invalid object, or leaves out a field that both versions have.
 * Gives, for each direction, the fields that come back only because the framework carried them.
 *
 * @example
 * const carried = await checkRoundTrip(operator);
 * expect(carried['Cache v1 to v1alpha1']).toEqual(['spec.image']);
 */
export async function checkRoundTrip(
  { model }: Operator,
  options: RoundTripOptions = {},
): Promise<Record<string, string[]>> {
  checkConversions(model.crds, model.webhooks);
  const { converters } = model.webhooks;
  if (converters.length === 0) throw new InputError(`${model.name} has no @Converts method, so nothing was checked.`);
  const framework = [
    { provide: Logger, useValue: silentLogger },
    { provide: Clock, useValue: new Clock() },
  ];
  const container = new OperatorContainer({ ...model, controllers: [] }, framework, options.providers);
  const conversion = new Conversion(model, (type) => container.resolve(type) as object);
  const carried: Record<string, string[]> = {};
  for (const { from, to } of converters) {
    carried[routeOf(from, to)] = await checkDirection(conversion, from, to, options);
  }
  return carried;
}

async function checkDirection(
  conversion: Conversion,
  from: ResourceModel,
  to: ResourceModel,
  { runs = 100, seed = 1 }: RoundTripOptions,
): Promise<string[]> {
  const fields = new CarriedFields(from.schema, to.schema);
  let refusal = '';
  const property = fc.property(await objectsOf(from), async (object) => {
    const faults = faultsOf(from, object) || describeFaults(await from.validate(cloneJson(object)));
    refusal = faults || refusal;
    fc.pre(!faults);
    const converted = await conversion.convert(object, to.kind.apiVersion);
    const invalid = faultsOf(to, converted);
    if (invalid) throw new Error(`the result is not a valid ${to.type.name}: ${invalid}`);
    const [lost] = differences(contentOf(object), contentOf(await conversion.convert(converted, object.apiVersion)));
    if (lost) throw new Error(`it comes back changed at ${describeDifference(lost, false)}`);
    fields.add(contentOf(converted), readStash(converted.metadata.annotations?.[stashKey(from.kind.version)]));
  });

  const route = routeOf(from, to);
  const explain = ({ failed, counterexample, errorInstance }: fc.RunDetails<[AnyObject]>): void => {
    if (counterexample) {
      const example = stringifyJson(contentOf(counterexample[0]));
      throw new Error(`${route}: ${messageOf(errorInstance)}\nFor example: ${example}`, { cause: errorInstance });
    }
    if (failed) {
      throw new InputError(
        `${route}: cannot make up enough valid objects (${refusal}). Give the fields a value with @Field({ example }).`,
      );
    }
  };
  await fc.assert(property, { numRuns: runs, seed, plugins: [() => ({ onAllRunsComplete: explain })] });
  const forgotten = fields.forgotten();
  if (forgotten.length === 0) return fields.all();
  throw new Error(`${route}: both versions have ${forgotten.join(', ')}, but the converter never fills it in.`);
}

/** As the API server would hand them to a converter: with their defaults. */
async function objectsOf({ kind, schema, type }: ResourceModel): Promise<fc.Arbitrary<AnyObject>> {
  const properties = contentOf(schema.properties ?? {}) as typeof schema.properties;
  const metadata = { name: 'example', ...(kind.namespaced && { namespace: 'default' }) };
  const contents = await schemaValues({ ...schema, properties }, type.name);
  return contents.map((content) => {
    const generated: JsonObject = isObject(content) ? cloneJson(content) : {};
    applyDefaults(schema, generated);
    return { ...generated, apiVersion: kind.apiVersion, kind: kind.kind, metadata };
  });
}

/** Empty for an object that the API server accepts. */
function faultsOf({ schema }: ResourceModel, object: AnyObject): string {
  return describeFaults(validate(schema, object)) || describeFaults(evaluateRules(schema, object).violations);
}

function describeFaults(violations: readonly { field: string; message: string }[]): string {
  return violations.map(({ field, message }) => `${field}: ${message}`).join(', ');
}

function routeOf(from: ResourceModel, to: ResourceModel): string {
  return `${from.kind.kind} ${from.kind.version} to ${to.kind.version}`;
}
