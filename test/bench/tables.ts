import { titleOf } from './peers.js';
import { contendersOf, formatFigure, medianOf, sizesOf, valuesOf, type Result } from './results.js';
import { percentile, type Median, type Scenario, type Target } from './scenario.js';

/** A scenario's section in Markdown: the medians, then each target and whether it is met. */
export function renderTables(scenario: Scenario, result: Result): string {
  const headings = [...new Set(result.samples.flatMap(({ figures }) => Object.keys(figures)))];
  const rows = sizesOf(result).flatMap((size) =>
    contendersOf(result).map((contender) => [
      titleOf(contender),
      formatFigure(size),
      String(valuesOf(result, 'size', contender, size).length),
      ...headings.map((heading) => formatFigure(percentile(valuesOf(result, heading, contender, size), 50))),
    ]),
  );
  const verdicts = scenario.targets?.map((target) => judge(target, medianOf(result)));
  const parts = [
    `### ${scenario.name}`,
    scenario.about,
    table(['', scenario.unit, 'Runs', ...headings], rows),
    verdicts && table(['Measure', 'Result', 'Target', 'Met'], verdicts),
    ...result.notes,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function judge(target: Target, median: Median): string[] {
  const value = target.value(median);
  const [bound, met] =
    'atMost' in target
      ? [`at most ${target.atMost}`, value <= target.atMost]
      : [`at least ${target.atLeast}`, value >= target.atLeast];
  return [target.text, formatFigure(value), bound, Number.isNaN(value) ? 'not measured' : met ? 'yes' : '**no**'];
}

function table(head: string[], rows: string[][]): string {
  const widths = head.map((_, column) => Math.max(3, ...[head, ...rows].map((row) => row[column]!.length)));
  const line = (cells: string[]) => `| ${cells.map((cell, column) => cell.padEnd(widths[column]!)).join(' | ')} |`;
  return [head, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}
