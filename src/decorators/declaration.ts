import 'reflect-metadata';
import type { ValidationRule } from '../schema/json-schema.js';
import { assertLegacy } from './legacy.js';
import type { Class, ColumnOptions, CustomResourceOptions, FieldOptions, ScalePaths } from './resource-options.js';

/** One use of a decorator on a resource class, on a class nested in one, or on a property of either. */
export type Declaration = { property?: string | undefined } & (
  | { decorator: 'CustomResource'; options: CustomResourceOptions }
  | { decorator: 'Spec' | 'Status'; type: Class | (() => Class) | undefined }
  | { decorator: 'Field'; options: FieldOptions }
  | { decorator: 'Rule'; rule: ValidationRule }
  | { decorator: 'Immutable'; message: string | undefined }
  | { decorator: 'ExactlyOneOf' | 'AtMostOneOf' | 'AtLeastOneOf'; members: string[] }
  | { decorator: 'PrinterColumn'; name: string; options: ColumnOptions }
  | { decorator: 'Scale'; paths: ScalePaths | undefined }
  | { decorator: 'Selectable'; jsonPath: string | undefined }
);

/** The reflect-metadata key under which a class keeps its own declarations, in source order. */
export const DECLARATIONS = 'kindsmith:declarations';

export type ClassOrPropertyDecorator = (target: object, property?: string) => void;

/** A decorator that records `declaration` and checks nothing: that is the model's job. */
export function recording(declaration: Declaration): ClassOrPropertyDecorator {
  return (target, property) => {
    assertLegacy(declaration.decorator, property);
    const type = typeof target === 'function' ? target : target.constructor;
    const declarations = (Reflect.getOwnMetadata(DECLARATIONS, type) ?? []) as Declaration[];
    // The decorators of one target run from the bottom up.
    const place = declarations.findLastIndex((other) => other.property !== property) + 1;
    declarations.splice(place, 0, { ...declaration, property });
    Reflect.defineMetadata(DECLARATIONS, declarations, type);
  };
}
