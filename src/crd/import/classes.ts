import { stringifyJson } from '../../../lib/api/json.js';
import type { JsonSchema } from '../../schema/json-schema.js';
import { mapSubschemas } from '../stored-form.js';
import { nameAfterField, nameInDescription, nameInKubernetes, Namespace } from './names.js';

/** One class to write. Objects of the same shape share it. */
export interface ImportedClass {
  readonly name: string;
  /** Without what belongs to the field that has this class. */
  readonly schema: JsonSchema;
  /** Whether it is the class of `@Status`, whose fields are optional unless they say otherwise. */
  readonly isStatus: boolean;
}

export interface Root {
  readonly name: string;
  readonly schema: JsonSchema;
  readonly hasStatus: boolean;
}

export const hasClass = ({ type, properties }: JsonSchema): boolean => type === 'object' && properties !== undefined;

/** The schema of a list's items or of a map's values. */
export function elementOf({ type, items, additionalProperties: values }: JsonSchema): JsonSchema | undefined {
  if (type === 'array') return items;
  return type === 'object' && typeof values === 'object' ? values : undefined;
}

/** Splits the schema of an object into what its field says and what its class says. */
export function splitObject(schema: JsonSchema): { ofField: JsonSchema; ofClass: JsonSchema } {
  const { description, title, default: initial, nullable, example, externalDocs, ...ofClass } = schema;
  return { ofField: { description, title, default: initial, nullable, example, externalDocs }, ofClass };
}

interface Place {
  schema: JsonSchema;
  key: string;
  isElement: boolean;
  isStatus: boolean;
  owner: { name: string; key: string };
}

/** Finds and names the classes below the versions of one kind. */
export class ClassTable {
  private readonly byShape = new Map<string, ImportedClass>();
  private readonly bySchema = new Map<JsonSchema, ImportedClass>();
  private readonly shapeIds = new Map<string, number>();
  private readonly schemaIds = new Map<JsonSchema, number>();

  constructor(
    roots: readonly Root[],
    private readonly names: Namespace,
  ) {
    // Breadth first, so that the classes nearest to the top get the shortest names.
    const places = roots.flatMap(({ name, schema, hasStatus }) =>
      placesIn(schema, { name, key: '' }).map((place) => ({
        ...place,
        isStatus: hasStatus && place.key === 'status' && !place.isElement,
      })),
    );
    for (const place of places) {
      const { ofClass } = splitObject(place.schema);
      const shape = `${this.idOf(ofClass)} ${place.isStatus}`;
      const known = this.byShape.get(shape);
      const found = known ?? { name: this.nameFor(place), schema: ofClass, isStatus: place.isStatus };
      this.bySchema.set(place.schema, found);
      this.byShape.set(shape, found);
      if (!known) for (const inner of placesIn(ofClass, { name: found.name, key: place.key })) places.push(inner);
    }
  }

  classOf(schema: JsonSchema): ImportedClass | undefined {
    return this.bySchema.get(schema);
  }

  /** The classes that `schema` needs and that are not in `seen`, each after those that it needs itself. */
  needs(schema: JsonSchema, seen: Set<ImportedClass>): ImportedClass[] {
    return placesIn(schema, { name: '', key: '' }).flatMap((place) => {
      const found = this.bySchema.get(place.schema);
      if (!found || seen.has(found)) return [];
      seen.add(found);
      return [...this.needs(found.schema, seen), found];
    });
  }

  /** The same number for equal schemas. Each level is written out once, so deep nesting costs no more. */
  private idOf(schema: JsonSchema): number {
    const known = this.schemaIds.get(schema);
    if (known !== undefined) return known;
    const text = stringifyJson(mapSubschemas(schema, (inner) => ({ default: this.idOf(inner) })));
    const id = this.shapeIds.get(text) ?? this.shapeIds.size;
    this.shapeIds.set(text, id);
    this.schemaIds.set(schema, id);
    return id;
  }

  private nameFor({ schema, key, isElement, owner }: Place): string {
    const own = nameAfterField(key, isElement);
    if (owner.key === '') return this.names.claim(owner.name + own);
    const known = (isElement ? nameInDescription(schema) : undefined) ?? nameInKubernetes(schema);
    const parent = nameAfterField(owner.key, true);
    const qualified = [parent + own, owner.name.slice(0, 60) + own] as const;
    return known ? this.names.claim(known, parent + known, ...qualified) : this.names.claim(own, ...qualified);
  }
}

/** The fields of an object whose value, or whose innermost element, needs a class. */
function placesIn({ properties = {} }: JsonSchema, owner: Place['owner']): Place[] {
  // The first place names a shared class, and the singular of a list's name is the best name for a thing.
  const listsFirst = Object.entries(properties).sort(([, a], [, b]) => Number(!a.items) - Number(!b.items));
  return listsFirst.flatMap(([key, field]) => {
    let schema: JsonSchema | undefined = field;
    while (schema && !hasClass(schema)) schema = elementOf(schema);
    return schema ? [{ schema, key, owner, isElement: schema !== field, isStatus: false }] : [];
  });
}
