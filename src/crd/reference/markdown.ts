/** What Markdown, HTML or a site generator's templates would act on. An underscore inside a word is only that. */
const MARKUP = /[\\`*[\]<>|~${}]|&(?=#?\w+;)|(?<![a-z\d])_|_(?![a-z\d])|^[-+=#]|(?<=^\d+)[.)]|(?<=\s)#/gi;

/** Markdown on one line that shows `plain` as it is, as a paragraph, a heading or a table's cell. */
export function text(plain: string): string {
  return plain
    .trim()
    .replace(MARKUP, '\\$&')
    .split(/\r\n|[\r\n]/)
    .map((line) => line.trim())
    .join('<br>');
}

/** `plain` in a fixed font, with its line breaks as spaces. */
export function code(plain: string): string {
  const line = plain.replace(/[\r\n]\s*/g, ' ').trim();
  // Renderers disagree on a pipe inside backticks, and templates look inside them.
  return /[`|]|\{[{%]|^$/.test(line) ? `<code>${text(line)}</code>` : `\`${line}\``;
}

/** Leaves out the columns that are empty in every row. */
export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.filter((_, i) => used[i]).join(' | ')} |`;
  const used = head.map((_, i) => rows.some((row) => row[i]));
  return rows.length > 0 ? [head, head.map(() => '---'), ...rows].map(line).join('\n') : '';
}

/** Hands out headings whose anchors differ, so that every link leads to the right one. */
export class Headings {
  private readonly anchors = new Set<string>();

  claim(wish: string): { title: string; link: string } {
    for (let n = 1; ; n++) {
      const plain = n === 1 ? wish : `${wish} (${n})`;
      const anchor = plain
        .toLowerCase()
        .replace(/[^\p{L}\p{N}_ -]/gu, '')
        .replaceAll(' ', '-');
      if (this.anchors.has(anchor)) continue;
      this.anchors.add(anchor);
      return { title: text(plain), link: `[${text(plain)}](#${anchor})` };
    }
  }
}
