import { isObject, own } from '../../lib/api/json.js';
import { MultiMap } from '../../lib/multi-map.js';
import type { JsonSchema } from '../schema/json-schema.js';
import { canonicalJson, fieldOf, type Path } from '../schema/navigate.js';
import type { Stash } from '../webhooks/stash.js';
import { differences } from './differences.js';

/** Over many conversions in one direction, the fields that the converters alone would have lost. */
export class CarriedFields {
  /** By path, with `[*]` for any item of a list or a map: whether the other version declares it too. */
  private readonly shared = new Map<string, boolean>();
  private readonly results = new MultiMap();

  constructor(
    private readonly from: JsonSchema,
    private readonly to: JsonSchema,
  ) {}

  add(converted: unknown, stash: Stash | undefined): void {
    for (const { path } of differences(stash?.kept, stash?.seen)) {
      const [here, there] = [this.from, this.to].map((schema) => path.reduce(childOf, schema));
      this.shared.set(this.nameOf(path), there !== undefined && there.type === here?.type);
    }
    this.record(converted, []);
  }

  all(): string[] {
    return [...this.shared.keys()].sort();
  }

  /** Those that the other version has a place for, in which it holds the same whatever is converted. */
  forgotten(): string[] {
    return this.all().filter((name) => this.shared.get(name) && this.results.get(name).length <= 1);
  }

  private record(value: unknown, path: Path): void {
    this.results.add(this.nameOf(path), canonicalJson(value));
    if (Array.isArray(value)) value.forEach((item, index) => this.record(item, [...path, index]));
    else if (isObject(value)) for (const [key, child] of Object.entries(value)) this.record(child, [...path, key]);
  }

  private nameOf(path: Path): string {
    let schema: JsonSchema | undefined = this.from;
    let name = '';
    for (const step of path) {
      name += typeof step === 'string' && own(schema?.properties, step) ? `.${step}` : '[*]';
      schema = childOf(schema, step);
    }
    return name.slice(1);
  }
}

function childOf(schema: JsonSchema | undefined, step: Path[number]): JsonSchema | undefined {
  return typeof step === 'number' ? schema?.items : fieldOf(schema, step);
}
