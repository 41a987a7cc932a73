import { isObject, jsonEqual, type JsonObject } from '../../../lib/api/json.js';
import type { JsonSchema, ValidationRule } from '../../schema/json-schema.js';
import { withoutEmpty } from '../stored-form.js';
import { elementOf, hasClass, type ClassTable, type ImportedClass } from './classes.js';
import { Code, decorator, literal } from './literal.js';
import { propertyNames } from './names.js';
import { declareValue, isOfType, keywordOptions, membersOf, typeOf, type Call } from './value-source.js';

/** What sets a resource class apart from those nested in it. */
export interface ResourceParts {
  readonly calls: readonly Call[];
  readonly hasStatus: boolean;
}

/** Writes the classes of one file, and notes the decorators that they use. */
export class ClassWriter {
  readonly used = new Set<string>();

  constructor(private readonly classes: ClassTable) {}

  write({ name, schema, isStatus }: ImportedClass, resource?: ResourceParts): string {
    const { type: _type, properties = {}, required = [], ...rest } = schema;
    const keys = Object.keys(properties);
    const names = propertyNames(keys);
    const needed = new Set(required);
    // The fields alone give a sorted list, and one whose own `required` is a list cannot also say `true`.
    const saidByFields =
      jsonEqual(required, keys.filter((key) => needed.has(key)).sort()) &&
      required.every((key) => hasClass(properties[key] ?? {}) || !properties[key]?.required);

    const fields = Object.entries(properties).map(([key, field]) => {
      const half = key === 'spec' || (key === 'status' && resource?.hasStatus) ? key : undefined;
      const place: FieldPlace = { key, required: needed.has(key), inStatus: isStatus, half: resource && half };
      return this.field(field, names.get(key) ?? key, place);
    });
    const options = { ...keywordOptions(rest), required: saidByFields ? undefined : required };
    const head = this.decorators([...(resource?.calls ?? []), ...fieldAndRules(options)], '');
    if (resource) this.used.add('Resource');
    const body = fields.length > 0 ? `{\n${fields.join('\n')}}` : '{}';
    return `${head}export class ${name} ${resource ? 'extends Resource ' : ''}${body}\n`;
  }

  private field(schema: JsonSchema, property: string, { key, required, inStatus, half }: FieldPlace): string {
    let { calls, options } = declareValue(schema, this.classes);
    const marked = half && schema.type === 'object' ? half : undefined;
    if (marked) {
      const found = this.classes.classOf(schema);
      calls = [[marked === 'spec' ? 'Spec' : 'Status', ...(found ? [new Code(found.name)] : [])]];
    }

    const hasDefault = schema.default !== undefined;
    const initializes = hasDefault && readsAsCode(schema.default, schema);
    if (initializes) options = { ...options, default: undefined };
    const optionalByItself = hasDefault || inStatus || marked === 'status';
    const insists = required && (optionalByItself || (marked === 'spec' && !schema.required));
    if (insists) options = { required: true, ...options };

    const all: Call[] = [...fieldAndRules(options)];
    if (property !== key) all.push(['Expose', { name: key }]);
    if (!required && !optionalByItself) all.push(['IsOptional']);
    const head = this.decorators([...all, ...calls], '  ');
    const type = typeOf(schema, this.classes);
    if (!initializes) {
      const present = marked === 'status' || hasDefault || (required && !inStatus);
      return `${head}  ${property}${present ? '!' : '?'}: ${type};\n`;
    }
    const declared = type === typeof schema.default ? property : `${property}: ${type}`;
    return `${head}  ${declared} = ${literal(schema.default, '  ', declared.length + 4).trimStart()};\n`;
  }

  private decorators(calls: readonly Call[], indent: string): string {
    for (const [name] of calls) this.used.add(name);
    return calls.map(([name, ...args]) => decorator(name, args, indent)).join('');
  }
}

interface FieldPlace {
  key: string;
  required: boolean;
  inStatus: boolean;
  half: 'spec' | 'status' | undefined;
}

function fieldAndRules({ rules = [], description, ...rest }: JsonObject): Call[] {
  const options = { description, ...rest };
  const field: Call[] = Object.values(options).some((value) => value !== undefined) ? [['Field', options]] : [];
  const calls = (rules as ValidationRule[]).map((one): Call => {
    const { rule, message, messageExpression, reason, fieldPath, optionalOldSelf } = one;
    const details = { ...withoutEmpty({ message, messageExpression, reason, fieldPath }), optionalOldSelf };
    return Object.values(details).some((value) => value !== undefined) ? ['Rule', rule, details] : ['Rule', rule];
  });
  return [...field, ...calls];
}

/** Whether a default, written as an initializer, has the type of its property. That of a class need not be whole. */
function readsAsCode(value: unknown, schema: JsonSchema): boolean {
  const element = hasClass(schema) ? undefined : elementOf(schema);
  if (element) {
    const fits = schema.type === 'array' ? Array.isArray(value) : isObject(value);
    return fits && Object.values(value as object).every((item) => readsAsCode(item, element));
  }
  if (schema['x-kubernetes-int-or-string']) return typeof value === 'string' || typeof value === 'number';
  return isOfType(value, schema) && (membersOf(schema)?.includes(value) ?? true);
}
