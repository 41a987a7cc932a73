import { defaultMetadataStorage as transformer } from 'class-transformer/cjs/storage.js';
// Not the package's index, which loads every validator.
import { getMetadataStorage } from 'class-validator/cjs/metadata/MetadataStorage.js';
import { InputError } from '../../lib/input-error.js';
import { DECLARATIONS, type Declaration } from '../decorators/declaration.js';
import type { Class } from '../decorators/resource-options.js';
import type { Constraint } from './field-types.js';

/** All that the decorators of the three libraries say about one property, inherited ones included. */
export interface PropertyRecord {
  readonly property: string;
  readonly name: string;
  readonly origin: string;
  readonly declarations: readonly Declaration[];
  readonly constraints: readonly Constraint[];
  /** From `@Type`. */
  readonly typeFunction: (() => unknown) | undefined;
  readonly transformed: boolean;
  /** The compiler's view. It differs between compilers, and some emit none. */
  readonly designType: unknown;
}

export interface ClassRecord {
  readonly declarations: readonly Declaration[];
  readonly properties: readonly PropertyRecord[];
  readonly excluded: readonly string[];
}

export function ownDeclarations(type: Class): Declaration[] {
  return (Reflect.getOwnMetadata(DECLARATIONS, type) ?? []) as Declaration[];
}

export function declared<Name extends Declaration['decorator']>(
  declarations: readonly Declaration[],
  ...decorators: Name[]
): (Declaration & { decorator: Name })[] {
  return declarations.filter((one): one is Declaration & { decorator: Name } =>
    decorators.includes(one.decorator as Name),
  );
}

/** Reads the decorators of `type` and its bases. `ownKeys` are those of an instance, decorated or not. */
export function readClass(type: Class, ownKeys: readonly string[]): ClassRecord {
  const lineage = lineageOf(type);
  const declarations = grouped(lineage.flatMap(ownDeclarations), ({ property }) => property);
  const constraints = grouped(lineage.flatMap(ownConstraints), ({ propertyName }) => propertyName);
  const excluded = excludedProperties(type);
  const decorated = new Set([
    ...[...declarations.keys()].filter((property) => property !== undefined),
    ...constraints.keys(),
    ...lineage.flatMap(typedProperties),
    ...transformer.getExposedMetadatas(type).flatMap(({ propertyName }) => propertyName ?? []),
  ]);

  const properties = [...new Set([...decorated, ...ownKeys])]
    .filter((property) => decorated.has(property) || !excluded.includes(property))
    .map((property): PropertyRecord => {
      const origin = `${type.name}.${property}`;
      const typed = transformer.findTypeMetadata(type, property) as
        ReturnType<typeof transformer.findTypeMetadata> | undefined;
      if (!decorated.has(property)) {
        throw new InputError(
          `${origin}: has no decorator, so it would be missing from the CRD. ` +
            'Give it a type, such as @IsString(), or mark it @Exclude().',
        );
      }
      if (excluded.includes(property)) {
        throw new InputError(`${origin}: @Exclude() keeps it out of the CRD. Remove that, or its other decorators.`);
      }
      if (typed?.options.discriminator) {
        throw new InputError(
          `${origin}: a CRD cannot choose a class by a discriminator. ` +
            'Give each choice a property of its own, and put @ExactlyOneOf on the class.',
        );
      }
      for (const constraint of constraints.get(property) ?? []) checkRegistered(constraint, origin);
      return {
        property,
        origin,
        name: exposedName(type, property, origin),
        declarations: declarations.get(property) ?? [],
        constraints: merged(constraints.get(property) ?? []),
        typeFunction: typed?.typeFunction,
        transformed: isTransformed(type, property),
        designType: Reflect.getMetadata('design:type', type.prototype as object, property),
      };
    });
  return { declarations: declarations.get(undefined) ?? [], properties, excluded };
}

function grouped<T, Key>(items: readonly T[], keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

/** The storage's own method searches every class in the process, and applies its own rule of inheritance. */
function ownConstraints(type: Class): Constraint[] {
  const storage = getMetadataStorage() as unknown as { validationMetadatas: Map<Class, Constraint[]> };
  return storage.validationMetadatas.get(type) ?? [];
}

/** class-validator passes every value where the class given to `@Validate` is not one that it knows. */
function checkRegistered({ type, name, constraintCls }: Constraint, origin: string): void {
  if (type !== 'customValidation' || name) return;
  if (getMetadataStorage().getTargetValidatorConstraints(constraintCls).length > 0) return;
  throw new InputError(
    constraintCls
      ? `${origin}: @Validate(${constraintCls.name}) would never run. Put @ValidatorConstraint() on that class.`
      : `${origin}: the class in its @Validate is undefined. Check for an import cycle.`,
  );
}

/** Those with `@Type`, which the storage has no method to list. */
function typedProperties(type: Class): string[] {
  const { _typeMetadatas: types } = transformer as unknown as { _typeMetadatas: Map<Class, Map<string, unknown>> };
  return [...(types.get(type)?.keys() ?? [])];
}

/** The base class first. */
function lineageOf(type: Class): Class[] {
  const base = Object.getPrototypeOf(type) as Class;
  return base.prototype ? [...lineageOf(base), type] : [type];
}

/**
 * Constraints add up, and one that a subclass repeats on a property replaces that of its base. class-validator's own
 * rule would drop all the inherited ones of that property.
 */
function merged(baseFirst: Constraint[]): Constraint[] {
  const identity = ({ name, constraintCls, type }: Constraint): unknown => name ?? constraintCls ?? type;
  const replaces = (next: Constraint, old: Constraint): boolean =>
    next.target !== old.target && !next.each === !old.each && identity(next) === identity(old);
  return baseFirst.filter((old, i) => !baseFirst.slice(i + 1).some((next) => replaces(next, old)));
}

function excludedProperties(type: Class): string[] {
  if (transformer.getStrategy(type) === 'excludeAll') {
    throw new InputError(
      `${type.name}: @Exclude() on a class is not supported. Put it on the properties to leave out.`,
    );
  }
  return transformer.getExcludedMetadatas(type).map(({ propertyName, options }) => {
    if (!options.toClassOnly === !options.toPlainOnly) return propertyName as string;
    throw new InputError(
      `${type.name}.${propertyName}: excluding a field in one direction would lose it. Use a plain @Exclude().`,
    );
  });
}

function exposedName(type: Class, property: string, origin: string): string {
  const exposed = transformer.findExposeMetadata(type, property) as { options: { name?: string } } | undefined;
  const { name = property, ...rest } = exposed?.options ?? {};
  const [unsupported] = Object.keys(rest);
  if (unsupported === undefined) return name;
  throw new InputError(`${origin}: a field is always exposed, in both directions. Remove ${unsupported} from @Expose.`);
}

/** class-transformer's `TransformationType.PLAIN_TO_CLASS` and `CLASS_TO_PLAIN`. */
const DIRECTIONS = [0, 1];

function isTransformed(type: Class, property: string): boolean {
  return DIRECTIONS.some((direction) => transformer.findTransformMetadatas(type, property, direction).length > 0);
}
