import { titleOf } from './peers.js';
import { contendersOf, formatFigure, medianOf, type Result } from './results.js';
import { OURS } from './scenario.js';

const HEADINGS = ['Converge, s', 'Writes', 'Operator CPU, s', 'Peak RSS, MiB'];
const [LABELS, PANEL, BAR, ROW, TOP] = [150, 185, 125, 26, 64];

/** The converge scenario as an SVG: a row for each contender, fastest first, and a panel of bars for each figure. */
export function renderChart(result: Result): string {
  const median = medianOf(result);
  const time = (contender: string) => median('Converge, s', { contender });
  const contenders = contendersOf(result).sort((a, b) => time(a) - time(b));
  const text = (x: number, y: number, content: string, bold = false) =>
    `<text x="${x}" y="${y}"${bold ? ' font-weight="bold"' : ''}>${content}</text>`;

  const panels = HEADINGS.flatMap((heading, column) => {
    const x = LABELS + column * PANEL;
    const values = contenders.map((contender) => median(heading, { contender }));
    const bars = values.map((value, row) => {
      const [y, width] = [TOP + row * ROW, Math.round((BAR * value) / Math.max(...values))];
      const fill = contenders[row] === OURS ? '#0969da' : '#afb8c1';
      const bar = `<rect x="${x}" y="${y}" width="${width}" height="18" fill="${fill}"/>`;
      return bar + text(x + width + 5, y + 14, formatFigure(value));
    });
    return [text(x, TOP - 10, heading, true), ...bars];
  });

  const title = `${formatFigure(median('size'))} objects with three children each. Shorter is better.`;
  const size = `width="${LABELS + HEADINGS.length * PANEL}" height="${TOP + contenders.length * ROW + 8}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="#1f2328">`,
    `<title>${title}</title><rect ${size} fill="#fff"/>`,
    text(12, 24, title),
    ...contenders.map((contender, row) => text(12, TOP + row * ROW + 14, titleOf(contender), contender === OURS)),
    ...panels,
    '</svg>\n',
  ].join('\n');
}
