import { styleText } from 'node:util';

export type Tone = 'good' | 'busy' | 'attention' | 'bad' | 'idle';
export type Cell = string | { text: string; tone: Tone | undefined };

const STYLES = { good: 'green', busy: 'cyan', attention: 'yellow', bad: 'red', idle: 'dim', strong: 'bold' } as const;

/** Escapes control characters, so that text from a cluster or a file cannot move the cursor or forge a line. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function paint(text: string, tone?: Tone | 'strong'): string {
  const { stdout } = process;
  // `hasColors` honours NO_COLOR and TERM.
  return tone && stdout.isTTY && stdout.hasColors() ? styleText(STYLES[tone], printable(text)) : printable(text);
}

export function table(rows: Cell[][], indent = ''): string[] {
  const widthOf = (cell: Cell): number => printable(typeof cell === 'string' ? cell : cell.text).length;
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  const padded = (cell: Cell, column: number): string =>
    (typeof cell === 'string' ? paint(cell) : paint(cell.text, cell.tone)) +
    ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  return rows.map((row) => (indent + row.map(padded).join('  ')).trimEnd());
}
