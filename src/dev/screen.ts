import type { AnyObject } from '../../lib/api/kind.js';
import { toYaml } from '../files/yaml.js';
import { drawTree, flatten, titleOf, type Branch } from './tree.js';

const PAUSE = 150;

/** Prints each tree again when it changes. Nothing is wiped, so the log stays readable in between. */
export class Screen {
  private shown = new Map<string, string>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly trees: () => Branch[]) {}

  /** Changes come in bursts, of which only the end is worth showing. */
  drawSoon(): void {
    this.timer ??= setTimeout(() => this.draw(), PAUSE);
  }

  draw(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const now = new Map(this.trees().map((root) => [titleOf(root.object), drawTree(root)]));
    const changed = [...now].filter(([title, text]) => this.shown.get(title) !== text).map(([, text]) => text);
    const gone = [...this.shown.keys()].filter((title) => !now.has(title)).map((title) => `${title}  Gone`);
    this.shown = now;
    if (changed.length + gone.length > 0) console.log([...changed, ...gone].join('\n'));
  }
}

/** Every object of the trees in full, but for the values of Secrets. */
export function treesAsYaml(trees: readonly Branch[]): string {
  return toYaml(...trees.flatMap(flatten).map(masked));
}

function masked(object: AnyObject): AnyObject {
  if (object.apiVersion !== 'v1' || object.kind !== 'Secret') return object;
  const data = Object.fromEntries(Object.keys(object.data ?? {}).map((key) => [key, '***']));
  // kubectl keeps a copy of the values in an annotation.
  return { ...object, metadata: { ...object.metadata, annotations: undefined }, data };
}
