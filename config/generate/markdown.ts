/** A table whose first row is its headings, padded as Prettier would. */
export function markdownTable(rows: string[][]): string {
  const escaped = rows.map((cells) => cells.map((cell) => cell.replaceAll('|', '\\|')));
  const [headings = []] = escaped;
  const widths = headings.map((_, column) => Math.max(...escaped.map((cells) => cells[column]?.length ?? 0)));
  const line = (cells: string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |\n`;
  const rule = widths.map((width) => '-'.repeat(width));
  return escaped.toSpliced(1, 0, rule).map(line).join('');
}

export function code(words: unknown[]): string {
  return words.map((word) => `\`${String(word)}\``).join(', ');
}

/** Text from the code, which Markdown must not take for emphasis or HTML. */
export function plain(text: string): string {
  return text.replace(/[*<]|\b_|_\b/g, '\\$&');
}

/** A page of the manual, with these rows in place of the table that has the same headings. */
export function withTable(page: string, rows: string[][]): string {
  const headings = rows[0]?.join('|') ?? '';
  const headingsOf = (block: string): string =>
    (block.split('\n', 1)[0] ?? '')
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim())
      .join('|');
  const blocks = page.split(/(?<=\n)\n/);
  const index = blocks.findIndex((block) => headingsOf(block) === headings);
  if (index < 0) throw new Error(`the page has no table with the headings ${headings}`);
  return blocks.with(index, markdownTable(rows)).join('\n');
}
