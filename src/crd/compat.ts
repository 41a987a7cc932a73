import { jsonEqual, own } from '../../lib/api/json.js';
import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { RESOURCE_FIELDS, valuesOf } from '../schema/navigate.js';
import { describeChange, newlyRequired, tightenings } from './compat-keywords.js';

export type CrdVersion = CustomResourceDefinition['spec']['versions'][number];

/** Property names, with `null` for every item of a list or value of a map. */
export type SchemaPath = readonly (string | null)[];

/** One way in which a CRD may break the objects or the clients of the one before it. */
export interface Change {
  /**
   * `shape`: a type, the scope or the kind differs. `version`: one is gone. `unserved`: one is no longer served.
   * `loss`: what is stored there would be dropped. `stricter`: what was accepted may be refused. `default`: an unset
   * field reads differently.
   */
  effect: 'shape' | 'version' | 'unserved' | 'loss' | 'stricter' | 'default';
  /** Empty for a change to the whole CRD. */
  version: string;
  path: SchemaPath;
  description: string;
}

const EMBEDDED = 'x-kubernetes-embedded-resource';

/** The keywords without which the server drops a stored value, and what it drops. */
export const KEEPING_KEYWORDS = {
  'x-kubernetes-preserve-unknown-fields': 'undeclared fields',
  [EMBEDDED]: 'apiVersion, kind and metadata',
  nullable: 'null values',
} as const;

export function schemaOf(version: CrdVersion | undefined): JsonSchema {
  return (version?.schema?.openAPIV3Schema ?? {}) as JsonSchema;
}

export function versionOf(crd: CustomResourceDefinition, name: string): CrdVersion | undefined {
  return crd.spec.versions.find((version) => version.name === name);
}

/** `v1 spec.ports[*].name` */
export function placeOf({ version, path }: Pick<Change, 'version' | 'path'>): string {
  const field = path.map((step, i) => (step === null ? '[*]' : i === 0 ? step : `.${step}`)).join('');
  return `${version} ${field}`.trim();
}

export function formatChange(change: Change): string {
  return [placeOf(change), change.description].filter(Boolean).join(': ');
}

/** The breaking changes on the way from one CRD to another. */
export function breakingChanges(from: CustomResourceDefinition, to: CustomResourceDefinition): Change[] {
  const identity = ({ spec }: CustomResourceDefinition): Record<string, string> => ({
    scope: spec.scope,
    kind: spec.names.kind,
  });
  const changes = Object.entries(identity(from))
    .filter(([what, before]) => before !== identity(to)[what])
    .map(([what, before]): Change => {
      return { effect: 'shape', version: '', path: [], description: describeChange(what, before, identity(to)[what]) };
    });
  return changes.concat(from.spec.versions.flatMap((version) => versionChanges(version, versionOf(to, version.name))));
}

export function versionChanges(from: CrdVersion, to: CrdVersion | undefined): Change[] {
  const changes: Change[] = [];
  const report: Report = (effect, path, description) => changes.push({ effect, version: from.name, path, description });
  if (!to) {
    report('version', [], 'version is removed');
    return changes;
  }
  if (from.served && !to.served) report('unserved', [], 'version is no longer served');
  for (const name of ['status', 'scale'] as const) {
    if (from.subresources?.[name] && !to.subresources?.[name]) report('loss', [`/${name}`], 'subresource is removed');
  }
  for (const { jsonPath } of from.selectableFields ?? []) {
    const kept = to.selectableFields?.some((field) => field.jsonPath === jsonPath);
    if (!kept) report('stricter', [jsonPath.slice(1)], 'field is no longer selectable');
  }
  compare(schemaOf(from), schemaOf(to), [], report);
  return changes;
}

type Report = (effect: Change['effect'], path: SchemaPath, description: string) => void;

export function shapeOf(schema: JsonSchema): string {
  if (schema['x-kubernetes-int-or-string']) return 'int-or-string';
  return schema.additionalProperties ? 'map' : (schema.type ?? 'any');
}

/** What the server stores in a field that a free-form object does not declare, put in the terms of its new schema. */
export function freeForm(like: JsonSchema): JsonSchema {
  const { type, items } = like;
  const values = valuesOf(like);
  if (items) return { type, items: freeForm(items) };
  if (values) return { type, additionalProperties: freeForm(values) };
  if (shapeOf(like) === 'object') return { type, 'x-kubernetes-preserve-unknown-fields': true };
  return like;
}

function compare(from: JsonSchema, to: JsonSchema, path: SchemaPath, report: Report): void {
  if (shapeOf(from) !== shapeOf(to))
    return report('shape', path, `type changes from ${shapeOf(from)} to ${shapeOf(to)}`);
  for (const [keyword, values] of Object.entries(KEEPING_KEYWORDS) as [keyof typeof KEEPING_KEYWORDS, string][]) {
    if (from[keyword] && !to[keyword]) report('loss', path, `${values} are no longer kept`);
  }
  if (to[EMBEDDED] && !from[EMBEDDED]) report('stricter', path, 'value must now be a Kubernetes object');
  for (const description of tightenings(from, to)) report('stricter', path, description);
  for (const name of newlyRequired(from, to)) report('stricter', [...path, name], 'field is newly required');
  if (!jsonEqual(from.default, to.default))
    report('default', path, describeChange('default', from.default, to.default));

  for (const name of new Set([...Object.keys(from.properties ?? {}), ...Object.keys(to.properties ?? {})])) {
    const [before, after] = [own(from.properties, name), own(to.properties, name)];
    if (before && after) compare(before, after, [...path, name], report);
    else if (isImplied(name, to, path)) continue;
    else if (before && !to['x-kubernetes-preserve-unknown-fields']) report('loss', [...path, name], 'field is removed');
    else if (after && from['x-kubernetes-preserve-unknown-fields']) {
      report('stricter', [...path, name], `free-form field is now of type ${shapeOf(after)}`);
      compare(freeForm(after), after, [...path, name], report);
    } else if (after?.default !== undefined && (to.oneOf ?? to.not)) {
      report('default', [...path, name], 'new field has a default, which counts in oneOf and not');
    }
  }
  const [before, after] = [from.items ?? valuesOf(from), to.items ?? valuesOf(to)];
  if (before && after) compare(before, after, [...path, null], report);
}

/** Whether the server keeps the field whatever the schema says, as it does `metadata` and all that is in it. */
function isImplied(name: string, parent: JsonSchema, path: SchemaPath): boolean {
  if (path[0] === 'metadata') return true;
  return (path.length === 0 || parent[EMBEDDED] === true) && RESOURCE_FIELDS.includes(name);
}
