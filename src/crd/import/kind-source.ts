import { jsonEqual } from '../../../lib/api/json.js';
import { STANDARD_FIELDS } from '../../model/resource-schema.js';
import type { JsonSchema } from '../../schema/json-schema.js';
import { withoutEmpty } from '../stored-form.js';
import { ClassWriter } from './class-source.js';
import { ClassTable, type ImportedClass } from './classes.js';
import { IMPORTS, Namespace, pascalCase } from './names.js';
import type { ImportedVersion } from './read-crd.js';
import type { Call } from './value-source.js';

const WIDTH = 120;

/** The module of one kind, and the names of its resource classes, one a version. */
export function kindSource(
  kind: string,
  versions: readonly ImportedVersion[],
): { source: string; resources: string[] } {
  const names = new Namespace();
  const roots = versions.map((version) => {
    const { storage, version: versionName } = version.options;
    const name = pascalCase(kind) + (storage || versions.length === 1 ? '' : pascalCase(versionName));
    const { standardFields, schema } = splitRoot(version.schema);
    const hasStatus = version.subresources?.status !== undefined && schema.properties?.status?.type === 'object';
    return { name: names.claim(name, `${name}Resource`), schema, hasStatus, standardFields, version };
  });
  // A class that several versions share is named after the stored one.
  const storedFirst = roots.toSorted((a, b) => Number(!a.version.options.storage) - Number(!b.version.options.storage));
  const classes = new ClassTable(storedFirst, names);
  const writer = new ClassWriter(classes);
  const written = new Set<ImportedClass>();

  const parts = storedFirst.flatMap(({ name, schema, hasStatus, standardFields, version }) => [
    ...classes.needs(schema, written).map((one) => writer.write(one)),
    writer.write(
      { name, schema, isStatus: false },
      { hasStatus, calls: resourceCalls(version, name, hasStatus, standardFields) },
    ),
  ]);
  const imports = Object.entries(IMPORTS).map(([module, offered]) =>
    importLine(
      offered.filter((name) => writer.used.has(name)),
      module,
    ),
  );
  return { source: [imports.join(''), ...parts].join('\n'), resources: roots.map(({ name }) => name) };
}

export function importLine(names: readonly string[], module: string): string {
  if (names.length === 0) return '';
  const line = `import { ${names.join(', ')} } from '${module}';\n`;
  return line.length <= WIDTH ? line : `import {\n${names.map((name) => `  ${name},\n`).join('')}} from '${module}';\n`;
}

function splitRoot(root: JsonSchema): { standardFields: object; schema: JsonSchema } {
  const { apiVersion, kind, metadata, ...properties } = root.properties ?? {};
  return { standardFields: { apiVersion, kind, metadata }, schema: { ...root, properties } };
}

function resourceCalls(
  version: ImportedVersion,
  className: string,
  hasStatus: boolean,
  standardFields: object,
): Call[] {
  const { options, subresources, additionalPrinterColumns: columns = [], selectableFields = [] } = version;
  const { status, scale } = subresources ?? {};
  const { specReplicasPath, statusReplicasPath, labelSelectorPath } = scale ?? {};
  const implied = hasStatus || (scale && !status);
  const resource = {
    ...options,
    kind: options.kind === className ? undefined : options.kind,
    subresources: subresources && !implied ? { status: status && {} } : undefined,
    defaultColumns:
      columns.length === 0 || columns.some(({ name }) => name.toLowerCase() === 'age') ? undefined : false,
    standardFields: options.external || jsonEqual(standardFields, STANDARD_FIELDS) ? undefined : standardFields,
  };
  return [
    ['CustomResource', resource],
    ...columns.map(({ name, jsonPath, type, format, description, priority }): Call => [
      'PrinterColumn',
      name,
      withoutEmpty({ jsonPath, type: type === 'string' ? undefined : type, format, description, priority }),
    ]),
    ...(scale ? [['Scale', { specReplicasPath, statusReplicasPath, labelSelectorPath }] satisfies Call] : []),
    ...selectableFields.map(({ jsonPath }): Call => ['Selectable', jsonPath]),
  ];
}
