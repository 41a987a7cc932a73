import { randomBytes } from 'node:crypto';
import { diffLines } from 'diff';
import { toYaml } from '../files/yaml.js';

/** Turns objects into a Helm template. Only a hole becomes an action: all other text stays text. */
export class Template {
  /** Random, so that no text of a user's can pass for a hole. */
  private readonly prefix = `zz${randomBytes(12).toString('hex')}x`;
  private readonly holes: { expression: string; list: boolean }[] = [];

  /** Stands for a value. As part of a longer string, the value must be one that YAML never needs to quote. */
  hole(expression: string): string {
    return `${this.prefix}${this.holes.push({ expression, list: false }) - 1}x`;
  }

  /** In an item of a list, stands for each entry of `expression`: the item's line is repeated. */
  each(expression: string): string {
    return `${this.prefix}${this.holes.push({ expression, list: true }) - 1}x`;
  }

  render(objects: readonly object[]): string {
    const hole = new RegExp(`(?<=(: |- )?)${this.prefix}(\\d+)x`, 'g');
    const fill = (line: string): string => {
      let list: string | undefined;
      const filled = line.replace(hole, (token: string, start: string | undefined, index: string) => {
        const entry = this.holes[Number(index)]!;
        if (entry.list) list = entry.expression;
        const value = entry.list ? '.' : entry.expression;
        return start && line.endsWith(token) ? `{{ toJson ${value} }}` : `{{ ${value} }}`;
      });
      return list ? block(`range ${list}`, `${filled}\n`).trimEnd() : filled;
    };
    const text = objects.map((object) => `---\n${toYaml(object)}`).join('');
    return text.replaceAll('{{', '{{ "{{" }}').split('\n').map(fill).join('\n');
  }
}

export function block(action: string, body: string, otherwise = ''): string {
  if (!body && !otherwise) return '';
  return `{{- ${action} }}\n${body}${otherwise && `{{- else }}\n${otherwise}`}{{- end }}\n`;
}

/** One template out of two that differ in a few lines, none of which opens or closes a block. */
export function either(condition: string, on: string, off: string): string {
  return diffLines(off, on)
    .map(({ added, removed, value }) =>
      added || removed ? block(`if ${removed ? 'not ' : ''}${condition}`, value) : value,
    )
    .join('');
}
