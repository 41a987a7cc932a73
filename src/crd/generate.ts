import { cloneJson } from '../../lib/api/json.js';
import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import type { CrdModel, ResourceModel } from '../model/resource-types.js';
import { withoutEmpty } from './stored-form.js';

type Version = CustomResourceDefinition['spec']['versions'][number];

/** The CRD of a kind, in the form that the API server stores. The caller may change it. */
export function generateCrd({ name, versions, storage }: CrdModel): CustomResourceDefinition {
  const { group, kind, plural, singular, listKind, scope } = storage.options;
  // What concerns the whole CRD may be said on any version. The stored one has the last word.
  const options = [storage, ...versions].map((version) => version.options);
  const united = (key: 'shortNames' | 'categories'): string[] =>
    options.reduce<string[]>((all, one) => [...all, ...(one[key] ?? []).filter((name) => !all.includes(name))], []);
  const merged = (key: 'labels' | 'annotations'): Record<string, string> | undefined => {
    const entries = options.toReversed().flatMap((one) => Object.entries(one[key] ?? {}));
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };

  return cloneJson({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name, labels: merged('labels'), annotations: merged('annotations') },
    spec: {
      group,
      names: withoutEmpty({
        plural,
        singular,
        shortNames: united('shortNames'),
        kind,
        listKind,
        categories: united('categories'),
      }),
      scope,
      versions: versions.map((version) => versionOf(version, version === storage)),
      conversion: options.find(({ conversion }) => conversion)?.conversion ?? { strategy: 'None' },
    },
  });
}

function versionOf(resource: ResourceModel, storage: boolean): Version {
  const { options, served, schema, scale } = resource;
  const status = resource.hasStatus ? {} : options.subresources?.status;
  return {
    name: options.version,
    served,
    storage,
    ...withoutEmpty({
      deprecated: Boolean(options.deprecated),
      deprecationWarning: typeof options.deprecated === 'string' ? options.deprecated : undefined,
      schema: { openAPIV3Schema: schema } as Version['schema'],
      subresources: (status ?? scale ?? options.subresources) && { status, scale },
      additionalPrinterColumns: resource.columns.map(withoutEmpty),
      selectableFields: resource.selectable.map((jsonPath) => ({ jsonPath })),
    }),
  };
}
