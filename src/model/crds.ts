import { resourceName } from '../../lib/api/kind.js';
import { InputError } from '../../lib/input-error.js';
import type { CrdModel, ResourceModel } from './resource-types.js';

const RESERVED_GROUP = /(^|\.)(k8s|kubernetes)\.io$/;
const APPROVAL = 'api-approved.kubernetes.io';

/** Puts the versions of each kind together, in the order given, and leaves out other people's kinds. */
export function groupCrds(resources: readonly ResourceModel[]): CrdModel[] {
  const kinds: ResourceModel[][] = [];
  for (const resource of new Set(resources)) {
    if (resource.external) continue;
    const { group, kind, plural } = resource.kind;
    const versions = kinds.find(
      ([first]) => first?.kind.group === group && (first.kind.kind === kind || first.kind.plural === plural),
    );
    for (const other of versions ?? []) checkSameKind(other, resource);
    if (versions) versions.push(resource);
    else kinds.push([resource]);
  }
  return kinds.map((versions) => {
    const storage = storageOf(versions);
    checkGroup(storage, versions);
    return { name: resourceName(storage.kind), versions, storage };
  });
}

function checkSameKind(a: ResourceModel, b: ResourceModel): void {
  const both = `${a.type.name} and ${b.type.name}`;
  for (const option of ['kind', 'plural', 'singular', 'listKind', 'scope'] as const) {
    if (a.options[option] === b.options[option]) continue;
    throw new InputError(
      `${both}: they share a CRD, but one has the ${option} "${a.options[option]}" and the other ` +
        `"${b.options[option]}". Give both the same ${option}, or each a kind and a plural of its own.`,
    );
  }
  if (a.kind.version === b.kind.version) {
    throw new InputError(
      `${both}: both declare ${a.kind.kind} in ${a.kind.apiVersion}. Change the version or kind of one.`,
    );
  }
}

/** Annotations are those of the whole CRD, so any version may have the approval. */
function checkGroup({ type, kind: { group } }: ResourceModel, versions: readonly ResourceModel[]): void {
  if (!RESERVED_GROUP.test(group) || versions.some(({ options }) => options.annotations?.[APPROVAL])) return;
  throw new InputError(
    `${type.name}: @CustomResource cannot have the group "${group}". ` +
      `It is reserved for Kubernetes. Use your own domain, or add the annotation ${APPROVAL}.`,
  );
}

function storageOf(versions: readonly ResourceModel[]): ResourceModel {
  const marked = versions.filter(({ options }) => options.storage ?? versions.length === 1);
  if (marked.length === 1 && marked[0]) return marked[0];
  throw new InputError(
    `${versions.map(({ type }) => type.name).join(', ')}: ${marked.length} versions are marked as the stored one. ` +
      'List every version in the operator, and set storage: true in the @CustomResource of exactly one.',
  );
}
