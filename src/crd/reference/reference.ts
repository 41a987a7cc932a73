import type { FieldModel, ValueModel } from '../../model/field-types.js';
import type { CrdModel, ResourceModel } from '../../model/resource-types.js';
import { RESOURCE_FIELDS, valuesOf } from '../../schema/navigate.js';
import { generateCrd } from '../generate.js';
import { codeChecksOf, constraintsOf, json, schemaOfType } from './constraints.js';
import { code, Headings, table, text } from './markdown.js';

/** The Markdown reference of an operator's kinds: a section a version, and below it a table a class. */
export function referenceOf(operator: string, crds: readonly CrdModel[]): string {
  const headings = new Headings();
  const { title } = headings.claim(`API reference of ${operator}`);
  const versions = crds.flatMap((crd) =>
    crd.versions.map((resource) => ({
      crd,
      resource,
      ...headings.claim(`${resource.kind.kind} (${resource.kind.apiVersion})`),
    })),
  );
  const types = new TypeSections(headings);
  const blocks = [
    `# ${title}`,
    versions.map(({ link }) => `- ${link}`).join('\n') || 'It declares no kinds of its own.',
    ...versions.flatMap(({ crd, resource, title: kind }) => [
      `## ${kind}`,
      text(resource.schema.description ?? ''),
      bullets(factsOf(crd, resource)),
      ...types.of(resource),
    ]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

const bullets = (lines: readonly string[]): string => lines.map((line) => `- ${line}`).join('\n');

function factsOf(crd: CrdModel, resource: ResourceModel): string[] {
  const { names, scope } = generateCrd(crd).spec;
  const { options, served, scale, columns, selectable } = resource;
  const list = (label: string, items: readonly string[] = []): string =>
    items.length > 0 ? `${label}: ${items.map(code).join(', ')}` : '';
  return [
    options.deprecated ? `**Deprecated.** ${options.deprecated === true ? '' : text(options.deprecated)}`.trim() : '',
    served ? '' : '**Not served.**',
    crd.versions.length > 1 ? `Stored as: ${code(crd.storage.kind.version)}` : '',
    `Scope: ${scope}`,
    list('Names in kubectl', [names.plural, ...(names.shortNames ?? [])]),
    list('Categories', names.categories),
    list(
      'Columns',
      columns.map(({ name }) => name),
    ),
    list(
      'Field selectors',
      selectable.map((path) => path.slice(1)),
    ),
    list('`kubectl scale` sets', scale && [scale.specReplicasPath.slice(1)]),
  ].filter(Boolean);
}

/** Writes each class once, however many fields and versions have it. */
class TypeSections {
  private readonly links = new Map<object, string>();
  private pending: { title: string; name: string; value: ValueModel }[] = [];

  constructor(private readonly headings: Headings) {}

  /** The blocks for the fields of a kind, and for the classes below them that are not written yet. */
  of({ schema, shape, kind }: ResourceModel): string[] {
    const blocks = [this.fields({ schema, shape }, kind.kind, RESOURCE_FIELDS), bullets(constraintsOf(schema))];
    // Writing one section adds those of its fields to the end of the list.
    for (const { title, name, value } of this.pending) {
      const own = value.shape?.schema ?? {};
      blocks.push(`### ${title}`, text(own.description ?? ''), this.fields(value, name), bullets(constraintsOf(own)));
    }
    this.pending = [];
    return blocks;
  }

  private fields({ schema, shape }: ValueModel, owner: string, leftOut: readonly string[] = []): string {
    const declared = new Map(shape?.fields.map((field) => [field.name, field]));
    const fields = Object.entries(schema.properties ?? {})
      .filter(([name]) => !leftOut.includes(name))
      .map(([name, raw]): [string, ValueModel & Partial<FieldModel>] => [name, declared.get(name) ?? { schema: raw }]);
    const required = new Set(schema.required);
    const rows = fields.map(([name, field]) => [
      code(name),
      this.typeOf(field, `${owner}.${name}`),
      required.has(name) ? 'yes' : '',
      field.schema.default === undefined ? '' : json(field.schema.default),
      descriptionOf(field),
      [...constraintsWithin(field), ...codeChecksOf(field)].join('<br>'),
    ]);
    return table(['Field', 'Type', 'Required', 'Default', 'Description', 'Validation'], rows);
  }

  /** `place` names an object that has fields but no class. */
  private typeOf(value: ValueModel, place: string): string {
    const { schema, shape, typeName } = value;
    const element = elementOf(value);
    if (typeName) return typeName;
    if (element) return `${schema.type === 'array' ? 'list' : 'map'} of ${this.typeOf(element, place)}`;
    if (!shape && !schema.properties)
      return schema['x-kubernetes-int-or-string'] ? 'int-or-string' : (schema.type ?? 'json');
    const known = this.links.get(shape ?? schema);
    if (known) return known;
    const name = shape?.type.name || place;
    const { title, link } = this.headings.claim(name);
    this.links.set(shape ?? schema, link);
    this.pending.push({ title, name, value });
    return link;
  }
}

function elementOf({ schema, element, typeName }: ValueModel): ValueModel | undefined {
  const raw = typeName ? undefined : schema.type === 'array' ? schema.items : valuesOf(schema);
  return element ?? (raw && { schema: raw });
}

function descriptionOf(value: ValueModel): string {
  const { title, description = elementOf(value)?.schema.description, example, externalDocs } = value.schema;
  return [
    text(description ?? title ?? ''),
    example === undefined ? '' : `Example: ${json(example)}`,
    externalDocs?.url ? `See ${code(externalDocs.url)}` : '',
  ]
    .filter(Boolean)
    .join('<br>');
}

function constraintsWithin(value: ValueModel): string[] {
  const element = elementOf(value);
  const each = value.schema.type === 'array' ? 'Each item' : 'Each value';
  const inner = element ? constraintsWithin(element).map((phrase) => `${each}: ${phrase}`) : [];
  return [...constraintsOf(value.schema, schemaOfType(value)), ...inner];
}
