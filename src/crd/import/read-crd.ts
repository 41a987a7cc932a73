import type { CustomResourceDefinition } from '../../../lib/api/kinds.js';
import { InputError } from '../../../lib/input-error.js';
import type { CustomResourceOptions } from '../../decorators/resource-options.js';
import { checkedOptions, defaultNames } from '../../model/resource-names.js';
import type { JsonSchema } from '../../schema/json-schema.js';
import { withoutEmpty } from '../stored-form.js';
import { readSchema } from './read-schema.js';

type Version = CustomResourceDefinition['spec']['versions'][number];

export interface ImportedVersion extends Pick<
  Version,
  'subresources' | 'additionalPrinterColumns' | 'selectableFields'
> {
  /** Only those that differ from the defaults. */
  readonly options: CustomResourceOptions;
  readonly schema: JsonSchema;
}

/** The labels and annotations that say who installed a CRD, and nothing of the kind. */
const INSTALLER_KEYS = [
  'kubectl.kubernetes.io/',
  'meta.helm.sh/',
  'kindsmith.dev/',
  'argocd.argoproj.io/tracking-id',
  'helm.toolkit.fluxcd.io/',
  'kustomize.toolkit.fluxcd.io/',
  'app.kubernetes.io/managed-by',
];

/** Restates the versions of a CRD in terms of the decorators. */
export function readCrd(
  { metadata, spec }: CustomResourceDefinition,
  external: boolean,
  dropped: Set<string>,
): ImportedVersion[] {
  const { group, names, scope, versions, conversion } = spec;
  if (
    versions.filter(({ storage }) => storage).length !== 1 ||
    new Set(versions.map(({ name }) => name)).size < versions.length
  ) {
    throw new InputError(`${metadata.name}: its versions need different names, and storage: true on exactly one.`);
  }
  const usual = defaultNames(names.kind);
  const unusual = (key: keyof typeof usual): string | undefined => (names[key] === usual[key] ? undefined : names[key]);
  const wholeCrd = withoutEmpty({
    shortNames: names.shortNames,
    categories: names.categories,
    labels: ownEntries(metadata.labels),
    annotations: ownEntries(metadata.annotations),
    conversion: conversion?.strategy === 'Webhook' ? conversion : undefined,
  });

  return versions.map((version) => {
    const options: CustomResourceOptions = {
      group,
      version: version.name,
      kind: names.kind,
      ...withoutEmpty({
        plural: unusual('plural'),
        singular: unusual('singular'),
        listKind: unusual('listKind'),
        scope: scope === 'Cluster' ? ('Cluster' as const) : undefined,
        external,
        storage: version.storage && versions.length > 1,
        deprecated: version.deprecated && (version.deprecationWarning || true),
      }),
      served: version.served ? undefined : false,
      ...(version.storage && !external && wholeCrd),
    };
    checkedOptions(metadata.name, options);
    const where = `${metadata.name}, version ${version.name}: openAPIV3Schema`;
    return { ...version, options, schema: readSchema(version.schema?.openAPIV3Schema as JsonSchema, where, dropped) };
  });
}

function ownEntries(map: Record<string, string> | undefined): Record<string, string> | undefined {
  const entries = Object.entries(map ?? {}).filter(([key]) => !INSTALLER_KEYS.some((start) => key.startsWith(start)));
  return entries.length > 0 ? Object.fromEntries(entries.map(([key, value]) => [key, String(value ?? '')])) : undefined;
}
