import { ApiError } from '../../lib/api/api-error.js';
import { own, stringifyJson } from '../../lib/api/json.js';
import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import { InputError } from '../../lib/input-error.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { valuesOf } from '../schema/navigate.js';
import { placeOf, schemaOf, type SchemaPath } from './compat.js';

/** `Class.property` for a path in one version, where this build declares it. */
export type Origin = (place: { version: string; path: SchemaPath }) => string | undefined;

interface Node {
  version: string;
  path: SchemaPath;
  schema: JsonSchema;
}

/** Rewords the server's refusal of a CRD in terms of the classes. Any other error is given back as it is. */
export function explainCrdRefusal(error: unknown, crd: CustomResourceDefinition, origin: Origin): unknown {
  if (!(error instanceof ApiError)) return error;
  const name = (node: Node): string => origin(node) ?? placeOf(node);
  const refused = (why: string): InputError =>
    new InputError(`The API server refused CRD ${crd.metadata.name}: ${why}`.replace(/\s*\n\s*/g, ' '), {
      cause: error,
    });

  if (error.code === 413 || /request is too large|larger than max/.test(error.message))
    return refused(tooLarge(crd, name));
  if (error.code === 403) {
    // The client's advice to add @Permission does not help here.
    const reason = error.message.replace(/^Missing permission.*?\. \((.*)\)$/s, '$1');
    return refused(
      `${reason}. Apply the current manifests, or apply the CRDs yourself and run with --no-publish-crds.`,
    );
  }
  if (error.code !== 422) return error.code === 400 ? refused(error.message) : error;

  const faults = error.causes.map(({ field = '', message = '' }) => {
    const { trail, rest } = locate(crd, field);
    const node = trail.at(-1);
    if (!node) return `${field}: ${message}.`;
    const rule =
      node.schema['x-kubernetes-validations']?.[Number(/^\.x-kubernetes-validations\[(\d+)\]/.exec(rest)?.[1])]?.rule;
    if (/cost total for entire/.test(message)) return '';
    if (rule && /cost exceeds|contributed to estimated/.test(message)) return tooCostly(trail, rule, name);
    // The server prints the whole rule or schema as a Go value before it says what is wrong.
    const reason = message.replace(/^Invalid value: [\w.]*\{.*?\}: /s, '').replace(/\n \|.*/g, '');
    return `${name(node)}: ${rule ? `the rule ${JSON.stringify(rule)}` : rest.slice(1) || 'its schema'}: ${reason}.`;
  });
  const distinct = [...new Set(faults)].filter(Boolean);
  const more = distinct.length > 3 ? ` And ${distinct.length - 3} more.` : '';
  return refused(distinct.slice(0, 3).join(' ') + more || error.message);
}

/** The nodes from the root to the one that a field of the server's error names, and what is left of that field. */
function locate(crd: CustomResourceDefinition, field: string): { trail: Node[]; rest: string } {
  // Where all versions have the same schema, the server calls it `spec.validation`.
  const [root, index = '0'] = /^spec\.(?:validation|versions\[(\d+)\]\.schema)\.openAPIV3Schema/.exec(field) ?? [];
  const version = crd.spec.versions[Number(index)];
  if (!root || !version) return { trail: [], rest: field };
  const trail: Node[] = [];
  let node: Node | undefined = { version: version.name, path: [], schema: schemaOf(version) };
  let rest = field.slice(root.length);
  while (node) {
    trail.push(node);
    const [step, property] = /^\.(?:properties\[(.*?)\]|items|additionalProperties)(?=\.|$)/.exec(rest) ?? [];
    node = step === undefined ? undefined : childrenOf(node).find(({ path }) => path.at(-1) === (property ?? null));
    if (node) rest = rest.slice(step?.length);
  }
  return { trail, rest };
}

function childrenOf({ version, path, schema }: Node): Node[] {
  const element = schema.items ?? valuesOf(schema);
  if (element) return [{ version, path: [...path, null], schema: element }];
  return Object.keys(schema.properties ?? {}).map((key) => ({
    version,
    path: [...path, key],
    schema: own(schema.properties, key)!,
  }));
}

/** The decorator that would bound the size of a node, if nothing does yet. */
function missingBound({ schema, path }: Node): string | undefined {
  const element = path.at(-1) === null;
  if (schema.items && schema.maxItems === undefined) return element ? 'maxItems on its elements' : '@ArrayMaxSize(n)';
  if (valuesOf(schema) && schema.maxProperties === undefined)
    return element ? 'maxProperties on its elements' : '@Field({ maxProperties: n })';
  const isText = schema.type === 'string' || schema['x-kubernetes-int-or-string'];
  if (!isText || schema.maxLength !== undefined || schema.enum) return undefined;
  return element ? '@MaxLength(n, { each: true })' : '@MaxLength(n)';
}

/** The server reckons with the largest value that the schema allows, times the lists and maps around the rule. */
function tooCostly(trail: Node[], rule: string, name: (node: Node) => string): string {
  const node = trail.at(-1)!;
  const words = new Set(rule.match(/\w+/g));
  const read = (parent: Node): Node[] =>
    childrenOf(parent)
      .filter(({ path }) => path.at(-1) === null || words.has(path.at(-1)!))
      .flatMap((child) => [child, ...read(child)]);
  const bounds = [...trail, ...read(node)].flatMap((candidate) => {
    const bound = missingBound(candidate);
    return bound ? [`${bound} to ${name(candidate)}`] : [];
  });
  const mend =
    bounds.length > 0 ? `Add ${bounds.join(', ')}` : 'Lower the bounds of the values that it reads, or simplify it';
  return `${name(node)}: the rule ${JSON.stringify(rule)} may cost more than the server allows. ${mend}.`;
}

function tooLarge(crd: CustomResourceDefinition, name: (node: Node) => string): string {
  const kib = (value: unknown): number => Math.round(Buffer.byteLength(stringifyJson(value)) / 1024);
  const largest = crd.spec.versions
    .flatMap((version) => childrenOf({ version: version.name, path: [], schema: schemaOf(version) }))
    .flatMap(childrenOf)
    .map((node) => ({ node, size: kib(node.schema) }))
    .sort((a, b) => b.size - a.size)
    .slice(0, 3);
  return (
    `it is ${kib(crd)} KiB, and etcd stores 1536 KiB unless it is set up for more. The largest parts are ` +
    `${largest.map(({ node, size }) => `${name(node)} (${size} KiB)`).join(', ')}. ` +
    'Shorten their descriptions, declare them as free-form JSON, or remove a version.'
  );
}
