import { structuredPatch } from 'diff';
import type { JsonObject } from '../../lib/api/json.js';
import { keyOf } from '../../lib/api/kind.js';
import { toYaml } from '../files/yaml.js';
import { counted, oneLine, paint } from '../terminal.js';
import type { Change } from './change.js';
import type { ParentPlan } from './planner.js';

const ACTIONS = { create: paint.green, update: paint.yellow, replace: paint.magenta, delete: paint.red };
/** The search for the shortest diff is quadratic in its length. Past this, both sides are shown whole. */
const MOST_EDITS = 2000;

export function hasNews({ changes, waits, errors }: ParentPlan): boolean {
  return changes.length + waits.length + errors.length > 0;
}

export function describeParent(parent: ParentPlan): string {
  const lines = [
    paint.bold(oneLine(`${parent.kind} ${keyOf(parent)}`)),
    ...parent.changes.flatMap(describeChange),
    ...parent.waits.map((message) => `  ${paint.cyan('waits')} ${oneLine(message)}`),
    ...parent.errors.map((message) => `  ${paint.red('fails')} ${oneLine(message)}`),
  ];
  return `${lines.join('\n')}\n\n`;
}

export function summarize(parents: ParentPlan[]): string {
  const changes = parents.flatMap((parent) => parent.changes);
  const parts = Object.keys(ACTIONS).flatMap((action) => {
    const { length } = changes.filter((change) => change.action === action);
    return length > 0 ? `${length} to ${action}` : [];
  });
  const failing = parents.filter(({ errors }) => errors.length > 0).length;
  const failures = failing > 0 ? ` ${counted(failing, 'object')} would fail.` : '';
  return `${counted(parents.length, 'object')}: ${parts.join(', ') || 'no changes'}.${failures}`;
}

function describeChange(change: Change): string[] {
  const { action, kind, before, after, note } = change;
  const colours: Record<string, (line: string) => string> = { '+': paint.green, '-': paint.red, '@': paint.gray };
  return [
    `  ${ACTIONS[action](action)} ${oneLine(`${kind} ${keyOf(change)}`)}`,
    ...diffOf(before, after).map((line) => `    ${(colours[line[0]!] ?? String)(oneLine(line))}`),
    ...(note ? [`    ${paint.gray(note)}`] : []),
  ];
}

function diffOf(before: JsonObject | undefined, after: JsonObject | undefined): string[] {
  const [from = '', to = ''] = [before, after].map((object) => object && toYaml(object));
  const patch = from && to && structuredPatch('', '', from, to, '', '', { context: 3, maxEditLength: MOST_EDITS });
  if (patch) return patch.hunks.flatMap(({ lines }) => ['@@', ...lines]).slice(1);
  const marked = (text: string, sign: string): string[] =>
    text
      .split('\n')
      .slice(0, -1)
      .map((line) => sign + line);
  return [...marked(from, '-'), ...marked(to, '+')];
}
