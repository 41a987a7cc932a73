import { InputError } from '../../lib/input-error.js';
import type { Declaration } from '../decorators/declaration.js';
import type { ColumnOptions, ScalePaths } from '../decorators/resource-options.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { declared } from './class-records.js';
import type { Shape, ValueModel } from './field-types.js';
import type { Column } from './resource-types.js';

/** A place in the object that has declarations: a field, or the resource class itself, which has no path. */
interface Site {
  origin: string;
  path: string;
  schema: JsonSchema;
  declarations: readonly Declaration[];
}

const KUBECTL = ['PrinterColumn', 'Scale', 'Selectable'] as const;

/** The sites that have a `@PrinterColumn`, `@Scale` or `@Selectable`, in the order of their declaration. */
export function sitesOf(root: Shape): Site[] {
  const sites: Site[] = [];
  const visit = ({ shape, element, schema }: ValueModel, path: string): void => {
    if (element) visit(element, path + (schema.type === 'array' ? '[*]' : '.*'));
    if (!shape) return;
    const [misplaced] = shape === root ? [] : declared(shape.declarations, ...KUBECTL);
    if (misplaced && declared(shape.declarations, 'CustomResource').length === 0) {
      throw new InputError(
        `${shape.type.name}: @${misplaced.decorator} belongs on a property or on the resource class.`,
      );
    }
    for (const field of shape.fields) {
      const inner = `${path}.${field.name.replaceAll('.', '\\.')}`;
      if (declared(field.declarations, ...KUBECTL).length > 0) sites.push({ ...field, path: inner });
      visit(field, inner);
    }
  };
  visit({ shape: root, schema: root.schema }, '');
  return [...sites, { origin: root.type.name, path: '', schema: {}, declarations: root.declarations }];
}

const READY: Column = { name: 'Ready', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].status' };
const AGE: Column = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };

export function columnsOf(sites: readonly Site[], defaults: { ready: boolean; age: boolean }): Column[] {
  const columns = sites.flatMap(({ origin, path, schema, declarations }) =>
    declared(declarations, 'PrinterColumn')
      // A subclass's column replaces that of its base.
      .slice(path ? -1 : 0)
      .map(({ name, options }): Column => {
        const { jsonPath = path, type = columnType(schema), format, description, priority, ...rest } = options;
        const [unknown] = Object.keys(rest);
        if (unknown)
          throw new InputError(
            `${origin}: @PrinterColumn has no option "${unknown}". Check its spelling, or remove it.`,
          );
        if (name && jsonPath.startsWith('.')) return { name, type, format, description, priority, jsonPath };
        throw new InputError(
          `${origin}: @PrinterColumn needs a name and, on a class, a jsonPath such as '.spec.size'.`,
        );
      }),
  );
  const lacks = ({ name }: Column): boolean => columns.every((one) => one.name.toLowerCase() !== name.toLowerCase());
  if (defaults.ready && lacks(READY)) columns.push(READY);
  // The API server shows the age by itself, but only while there is no other column.
  if (defaults.age && columns.length > 0 && lacks(AGE)) columns.push(AGE);
  return columns;
}

function columnType({ type, format }: JsonSchema): NonNullable<ColumnOptions['type']> {
  if (format === 'date-time') return 'date';
  return type === 'integer' || type === 'number' || type === 'boolean' ? type : 'string';
}

export function scaleOf(sites: readonly Site[], resource: string): ScalePaths | undefined {
  const paths: Partial<ScalePaths> = {};
  for (const { origin, path, schema, declarations } of sites) {
    const scale = declared(declarations, 'Scale').at(-1);
    if (!scale) continue;
    if (!path) return scale.paths ?? incomplete(resource);
    const role = scaleRole(path, schema);
    if (!role || paths[role]) {
      throw new InputError(
        `${origin}: @Scale() takes one integer of the spec, one of the status and one selector string, outside lists. Remove it here.`,
      );
    }
    paths[role] = path;
  }
  if (Object.keys(paths).length === 0) return undefined;
  return paths.specReplicasPath && paths.statusReplicasPath ? (paths as ScalePaths) : incomplete(resource);
}

function scaleRole(path: string, { type }: JsonSchema): keyof ScalePaths | undefined {
  const half = /^\.(spec|status)\.[^*]+$/.exec(path)?.[1] as 'spec' | 'status' | undefined;
  if (half && type === 'integer') return `${half}ReplicasPath`;
  return half && type === 'string' ? 'labelSelectorPath' : undefined;
}

function incomplete(resource: string): never {
  throw new InputError(
    `${resource}: scaling needs the wanted and the present replicas. Put @Scale() on an integer of the spec and one of the status.`,
  );
}

/** The API server's limit. */
const MAX_SELECTABLE = 8;

export function selectableOf(sites: readonly Site[]): string[] {
  const paths = new Set<string>();
  for (const { origin, path, schema, declarations } of sites) {
    for (const { jsonPath } of declared(declarations, 'Selectable')) {
      const selectable = ['string', 'integer', 'boolean'].includes(schema.type ?? '') && !path.includes('*');
      if (!jsonPath && !selectable) {
        throw new InputError(
          `${origin}: only a string, integer or boolean outside lists is @Selectable. Remove it here.`,
        );
      }
      if (paths.add(jsonPath ?? path).size > MAX_SELECTABLE) {
        throw new InputError(`${origin}: a kind can have ${MAX_SELECTABLE} @Selectable fields at most. Remove one.`);
      }
    }
  }
  return [...paths];
}
