import { jsonEqual, own } from '../../lib/api/json.js';
import type { CustomResourceDefinition } from '../../lib/api/kinds.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { valuesOf } from '../schema/navigate.js';
import { loosen } from './compat-keywords.js';
import { freeForm, KEEPING_KEYWORDS, schemaOf, shapeOf, versionOf, type CrdVersion } from './compat.js';

type Spec = CustomResourceDefinition['spec'];

/** The spec of `desired`, and with it whatever `live` can store and `desired` cannot. */
export function upgraded(live: CustomResourceDefinition, desired: CustomResourceDefinition): Spec {
  // Without a converter, a new version is another name for the objects that are stored already.
  const stored =
    desired.spec.conversion?.strategy === 'Webhook' ? undefined : live.spec.versions.find((v) => v.storage);
  const versions = desired.spec.versions.map((version) => {
    const former = versionOf(live, version.name) ?? stored;
    return former ? joinVersions(version, former, (node) => node) : version;
  });
  return { ...live.spec, names: desired.spec.names, versions };
}

/**
 * The spec of `live`, changed only so far that it stores and accepts all that `desired` does. Builds that take turns
 * doing this reach one spec that suits them all, and then leave it be.
 */
export function widened(live: CustomResourceDefinition, desired: CustomResourceDefinition): Spec {
  const versions = upgraded(live, desired).versions.map((version): CrdVersion => {
    const current = versionOf(live, version.name);
    if (!current) return { ...version, storage: false };
    return {
      ...joinVersions(current, version, loosen),
      served: current.served || version.served,
      additionalPrinterColumns: union(
        current.additionalPrinterColumns,
        version.additionalPrinterColumns,
        (c) => c.name,
      ),
      selectableFields: union(current.selectableFields, version.selectableFields),
    };
  });
  const place = ({ name }: CrdVersion): number => live.spec.versions.findIndex((version) => version.name === name);
  const [names, wanted] = [live.spec.names, desired.spec.names];
  return {
    ...live.spec,
    names: {
      ...names,
      shortNames: union(names.shortNames, wanted.shortNames),
      categories: union(names.categories, wanted.categories),
    },
    versions: versions.sort((a, b) => place(a) - place(b)),
  };
}

function union<T>(first: T[] = [], second: T[] = [], key = (item: T): unknown => item): T[] | undefined {
  const all = [...first, ...second.filter((item) => !first.some((other) => jsonEqual(key(item), key(other))))];
  return all.length > 0 ? all : undefined;
}

/** Settles the constraints of a node that both schemas have. */
type Settle = (base: JsonSchema, other: JsonSchema) => JsonSchema;

function joinVersions(base: CrdVersion, other: CrdVersion, settle: Settle): CrdVersion {
  return {
    ...base,
    schema: { openAPIV3Schema: join(schemaOf(base), schemaOf(other), settle) } as CrdVersion['schema'],
    subresources: other.subresources ? { ...other.subresources, ...base.subresources } : base.subresources,
  };
}

/** `base`, with each field that only `other` has taken over whole: its constraints, rules and defaults too. */
function join(base: JsonSchema, other: JsonSchema, settle: Settle): JsonSchema {
  if (shapeOf(base) !== shapeOf(other)) return base;
  const joined = { ...settle(base, other) };
  for (const keyword of Object.keys(KEEPING_KEYWORDS) as (keyof typeof KEEPING_KEYWORDS)[]) {
    if (other[keyword]) joined[keyword] = true;
  }
  const [values, otherValues] = [valuesOf(base), valuesOf(other)];
  if (values && otherValues) joined.additionalProperties = join(values, otherValues, settle);
  if (base.items && other.items)
    joined.items = withKeys(join(base.items, other.items, settle), joined['x-kubernetes-list-map-keys']);

  const fields = Object.entries(base.properties ?? {}).map(([name, field]): [string, JsonSchema] => {
    // Declaring a field of a free-form object would otherwise have the server prune within it.
    const counterpart =
      own(other.properties, name) ?? (other['x-kubernetes-preserve-unknown-fields'] && freeForm(field));
    return [name, counterpart ? join(field, counterpart, settle) : field];
  });
  // A free-form object holds the other fields as it is.
  const extra = base['x-kubernetes-preserve-unknown-fields'] ? [] : Object.entries(other.properties ?? {});
  fields.push(...extra.filter(([name]) => !own(base.properties, name)));
  if (fields.length > 0) joined.properties = Object.fromEntries(fields);
  return joined;
}

/** The server refuses a list of type `map` whose items may lack a key. */
function withKeys(item: JsonSchema, keys: string[] = []): JsonSchema {
  const optional = keys.filter(
    (key) => own(item.properties, key)?.default === undefined && !item.required?.includes(key),
  );
  return optional.length > 0 ? { ...item, required: [...optional, ...(item.required ?? [])] } : item;
}
