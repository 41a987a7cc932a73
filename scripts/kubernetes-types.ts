// Writes the Kubernetes types that a field can have, from the OpenAPI of a local kube-apiserver.
// Run it with `npm run generate`, after moving to a newer Kubernetes.
import { writeFile } from 'node:fs/promises';
import { get, type RequestOptions } from 'node:https';
import { json } from 'node:stream/consumers';
import { connect } from '../lib/client/connect.js';
import { mapSubschemas, storedForm } from '../src/crd/stored-form.js';
import type { JsonSchema } from '../src/schema/json-schema.js';
import { startControlPlane } from '../src/testing/control-plane/control-plane.js';

type OpenApiSchema = JsonSchema & { $ref?: string };

/** By API path, the types that are offered along with all that they contain. */
const ROOTS = {
  'api/v1': `PodTemplateSpec PersistentVolumeClaim ServiceSpec LoadBalancerStatus ResourceQuotaSpec LimitRangeSpec
    ObjectReference SecretReference Taint`,
  'apis/apps/v1': 'DeploymentSpec StatefulSetSpec DaemonSetSpec',
  'apis/batch/v1': 'CronJobSpec',
  'apis/autoscaling/v2': 'HorizontalPodAutoscalerSpec',
  'apis/networking.k8s.io/v1': 'IngressSpec NetworkPolicySpec',
  'apis/policy/v1': 'PodDisruptionBudgetSpec Condition',
  'apis/rbac.authorization.k8s.io/v1': 'PolicyRule RoleRef Subject',
};

/** The types that `@Field` has a name of its own for. */
const NAMED: Record<string, string> = { Quantity: 'quantity', IntOrString: 'int-or-string', Time: 'time' };

/** What embedded metadata keeps. The rest is set by the API server, and means nothing in a template. */
const METADATA = ['annotations', 'finalizers', 'labels', 'name', 'namespace'];

/** Where client-node's name is not the version followed by the type. */
const MODEL_NAMES: Record<string, string> = { Subject: 'RbacV1Subject', ResourceClaim: 'CoreV1ResourceClaim' };

const nameOf = (reference: string): string => reference.slice(reference.lastIndexOf('.') + 1);

async function readOpenApi(): Promise<{ version: string; documents: Map<string, Record<string, OpenApiSchema>> }> {
  const plane = await startControlPlane({ controllers: false });
  try {
    const { kubeConfig, server } = await connect({ kubeconfig: plane.kubeconfig });
    const options: RequestOptions = {};
    await kubeConfig.applyToHTTPSOptions(options);
    const read = <T>(path: string): Promise<T> =>
      new Promise((resolve, reject) => {
        get(`${server}/${path}`, options, (response) => resolve(json(response) as Promise<T>)).on('error', reject);
      });
    const documents = new Map<string, Record<string, OpenApiSchema>>();
    for (const path of Object.keys(ROOTS)) {
      const { components } = await read<{ components: { schemas: Record<string, OpenApiSchema> } }>(
        `openapi/v3/${path}`,
      );
      documents.set(path, components.schemas);
    }
    const { major, minor } = await read<{ major: string; minor: string }>('version');
    return { version: `${major}.${minor}`, documents };
  } finally {
    await plane.stop();
  }
}

const { version, documents } = await readOpenApi();
const all = Object.assign({}, ...documents.values()) as Record<string, OpenApiSchema>;
const types = new Map<string, { id: string; schema: JsonSchema }>();

function add(id: string): void {
  const name = nameOf(id);
  const other = types.get(name)?.id ?? id;
  if (other !== id) throw new Error(`${id} and ${other} have the same name.`);
  if (name in NAMED || types.has(name)) return;
  const schema = all[id]!;
  const kept = Object.entries(schema.properties ?? {}).filter(
    ([key]) => name !== 'ObjectMeta' || METADATA.includes(key),
  );
  types.set(name, { id, schema: convert({ ...schema, properties: Object.fromEntries(kept) }) });
}

/** A schema that a CRD can hold, once each `$ref` is replaced by the type that it names. */
function convert({ $ref, allOf, description, ...rest }: OpenApiSchema): OpenApiSchema {
  const id = targetOf({ $ref, allOf });
  if (id) add(id);
  // The built-in schemas give Go's zero values as defaults, which in a CRD would be written into every object.
  const meant = rest.default && typeof rest.default !== 'object';
  const schema = storedForm(
    mapSubschemas(
      { ...rest, description: firstSentence(description), default: meant ? rest.default : undefined },
      convert,
    ),
  );
  const keys = rest['x-kubernetes-list-map-keys'];
  if (keys && schema.items) {
    // A CRD's list keys must be required or have a default.
    const item = all[targetOf(rest.items ?? {}) ?? '']!;
    const loose = keys.filter((key) => !item.required?.includes(key) && !item.properties?.[key]?.default);
    if (loose.length > 0) schema.items.required = [...(item.required ?? []), ...loose];
  }
  return { ...schema, $ref: id && (NAMED[nameOf(id)] ?? nameOf(id)) };
}

function targetOf({ $ref, allOf }: OpenApiSchema): string | undefined {
  return ($ref ?? (allOf?.[0] as OpenApiSchema | undefined)?.$ref)?.split('/').at(-1);
}

/** Whole descriptions would make up most of a CRD, whose size is limited. */
function firstSentence(text: string | undefined): string | undefined {
  return text?.split(/(?<=(?<!\b(?:e\.g|i\.e|etc|ex))\.)\s|\n\n/i)[0];
}

for (const [path, names] of Object.entries(ROOTS)) {
  const ids = Object.keys(documents.get(path)!);
  for (const name of names.split(/\s+/)) add(ids.find((id) => nameOf(id) === name)!);
}

const sorted = [...types].sort(([a], [b]) => (a < b ? -1 : 1));
const quoted = (schema: JsonSchema): string => `'${JSON.stringify(schema).replace(/[\\']/g, '\\$&')}'`;
const modelOf = (name: string, id: string): string => MODEL_NAMES[name] ?? id.split('.').at(-2)!.toUpperCase() + name;

await writeFile(
  new URL('../src/model/kubernetes-schemas.ts', import.meta.url),
  `// Generated by scripts/kubernetes-types.ts from the OpenAPI of Kubernetes ${version}, with shortened descriptions.
// Copyright The Kubernetes Authors. Licensed under the Apache License, Version 2.0.

/** The schema of each type as JSON text, so that only those in use are parsed. */
export const KUBERNETES_SCHEMAS = {
${sorted.map(([name, { schema }]) => `  ${name}: ${quoted(schema)},`).join('\n')}
};
`,
);
await writeFile(
  new URL('../lib/api/parts.ts', import.meta.url),
  `// Generated by scripts/kubernetes-types.ts. The parts of built-in kinds, as wire JSON.
import type * as k8s from '@kubernetes/client-node';
import type { Wire } from './wire.js';

${sorted.map(([name, { id }]) => `export type ${name} = Wire<k8s.${modelOf(name, id)}>;`).join('\n')}
`,
);
