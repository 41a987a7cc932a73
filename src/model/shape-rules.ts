import { InputError } from '../../lib/input-error.js';
import type { Declaration } from '../decorators/declaration.js';
import type { Class } from '../decorators/resource-options.js';
import { escapedName } from '../schema/cel-text.js';
import type { ValidationRule } from '../schema/json-schema.js';
import { declared } from './class-records.js';
import type { FieldModel } from './field-types.js';

const GROUPS = {
  ExactlyOneOf: { test: '== 1', message: (names: string) => `exactly one of ${names} must be set` },
  AtMostOneOf: { test: '<= 1', message: (names: string) => `at most one of ${names} may be set` },
  AtLeastOneOf: { test: '>= 1', message: (names: string) => `at least one of ${names} must be set` },
};

export function groupsOf(declarations: readonly Declaration[]) {
  return declared(declarations, 'ExactlyOneOf', 'AtMostOneOf', 'AtLeastOneOf');
}

/** The rules of a class that follow from its groups and from its immutable fields. */
export function derivedRules(
  type: Class,
  declarations: readonly Declaration[],
  fields: readonly FieldModel[],
): ValidationRule[] {
  const groups = groupsOf(declarations).map(({ decorator, members }) => {
    if (new Set(members).size < Math.max(members.length, 2)) {
      throw new InputError(`${type.name}: @${decorator} needs two or more different properties. List each once.`);
    }
    const named = members.map((member) => {
      const field = fields.find(({ property }) => property === member);
      if (!field)
        throw new InputError(`${type.name}.${member}: @${decorator} names it, but it is no field. Declare it.`);
      if (field.schema.default === undefined) return field;
      throw new InputError(`${field.origin}: has a default, so @${decorator} would always find it set. Remove that.`);
    });
    const { test, message } = GROUPS[decorator];
    return {
      rule: `${named.map((field) => `(has(self.${celName(field)}) ? 1 : 0)`).join(' + ')} ${test}`,
      message: message(named.map(({ name }) => name).join(', ')),
    };
  });

  return [...groups, ...fields.filter(({ required }) => !required).flatMap(presenceRules)];
}

/** An immutable value's own rule runs only when both objects have it, so it could be removed and then set anew. */
function presenceRules(field: FieldModel): ValidationRule[] {
  const has = (object: string, path: FieldModel[]): string =>
    path
      .map(
        (_, i) =>
          `has(${object}.${path
            .slice(0, i + 1)
            .map(celName)
            .join('.')})`,
      )
      .join(' && ');
  return immutablePaths(field).flatMap((path) => {
    const names = path.map(({ name }) => name).join('.');
    const message = immutableOf(path.at(-1) ?? field)?.message ?? `${names} is immutable`;
    if (path.length > 1) return { rule: `${has('self', [field])} || !(${has('oldSelf', path)})`, message };
    return field.schema.default === undefined
      ? { rule: `${has('self', path)} == ${has('oldSelf', path)}`, message }
      : [];
  });
}

const immutableOf = ({ shape, declarations }: FieldModel) =>
  declared([...(shape?.declarations ?? []), ...declarations], 'Immutable').at(-1);

function immutablePaths(field: FieldModel): FieldModel[][] {
  if (immutableOf(field)) return [[field]];
  return field.shape?.fields.flatMap(immutablePaths).map((path) => [field, ...path]) ?? [];
}

const RESERVED = new Set(
  'true false null in as break const continue else for function if import let loop package namespace return var void while'.split(
    ' ',
  ),
);

/** A field's name as Kubernetes spells it in CEL. */
function celName({ name, origin }: FieldModel): string {
  if (RESERVED.has(name)) return `__${name}__`;
  if (/^[a-zA-Z_./-][\w./-]*$/.test(name)) return escapedName(name);
  throw new InputError(`${origin}: no CEL rule can name the field ${JSON.stringify(name)}. Rename it.`);
}
