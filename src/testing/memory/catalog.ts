import { resourceName, type AnyObject, type Kind } from '../../../lib/api/kind.js';
import type { CustomResourceDefinition } from '../../../lib/api/kinds.js';
import type { JsonSchema } from '../../schema/json-schema.js';
import { builtInKinds, kindsDefinedBy } from '../known-kinds.js';
import { hasStatus, selectableFields } from './built-in.js';
import { refusal, Unsupported } from './refusals.js';
import { builtInShape, METADATA } from './shapes.js';

/** One version of a kind, as the API serves it. */
export interface Served {
  kind: Kind;
  /** Absent for a built-in kind. */
  schema?: JsonSchema;
  /** How its fields merge. */
  shape: JsonSchema;
  hasStatus: boolean;
  /** The fields that a selector may name, besides the name and the namespace. */
  selectable: readonly string[];
  /** The version in which its objects are kept, if that is another. */
  storage?: Served;
}

const BUILT_IN = new Map<string, Served[]>(
  builtInKinds.map((kind) => [
    resourceName(kind),
    [{ kind, shape: builtInShape(kind.kind), hasStatus: hasStatus(kind), selectable: selectableFields(kind) }],
  ]),
);

/** The kinds that the in-memory API serves: the built-in ones, and those of its CRDs. */
export class Catalog {
  private readonly custom = new Map<string, Served[]>();

  find(kind: Kind): Served {
    if (/^(authentication|authorization)\.k8s\.io$/.test(kind.group)) throw new Unsupported(`${kind.kind} requests`);
    const name = resourceName(kind);
    const served = this.lookUp(kind);
    if (served) return served;
    if (BUILT_IN.has(name)) throw new Unsupported(`version ${kind.version} of ${name}`);
    throw refusal(404, 'NotFound', 'the server could not find the requested resource');
  }

  lookUp(kind: Kind): Served | undefined {
    const name = resourceName(kind);
    return (BUILT_IN.get(name) ?? this.custom.get(name))?.find((served) => served.kind.version === kind.version);
  }

  /** Whether any version of `plural.group` is served. */
  has(name: string): boolean {
    return BUILT_IN.has(name) || this.custom.has(name);
  }

  define(object: AnyObject): void {
    const crd = object as unknown as CustomResourceDefinition;
    const kinds = kindsDefinedBy(crd);
    const versions = crd.spec.versions.map((version, index): Served => {
      const schema = version.schema?.openAPIV3Schema as JsonSchema;
      return {
        kind: kinds[index] as Kind,
        schema,
        shape: { ...schema, properties: { ...schema.properties, metadata: METADATA } },
        hasStatus: version.subresources?.status !== undefined,
        selectable: version.selectableFields?.map(({ jsonPath }) => jsonPath.slice(1)) ?? [],
      };
    });
    const storage = versions[crd.spec.versions.findIndex((version) => version.storage)];
    for (const version of versions) if (version !== storage) version.storage = storage;
    const served = versions.filter((_, index) => crd.spec.versions[index]?.served);
    this.custom.set(crd.metadata.name, served);
  }

  remove(name: string): void {
    this.custom.delete(name);
  }
}
