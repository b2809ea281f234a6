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
  const cells = rows.map((row) =>
    row.map((cell) => (typeof cell === 'string' ? { text: cell, tone: undefined } : cell)),
  );
  const widths: number[] = [];
  for (const row of cells)
    for (const [column, { text }] of row.entries())
      widths[column] = Math.max(widths[column] ?? 0, printable(text).length);
  const padded = (text: string, tone: Tone | undefined, column: number): string =>
    paint(text, tone) + ' '.repeat((widths[column] ?? 0) - printable(text).length);
  return cells.map((row) =>
    (indent + row.map(({ text, tone }, column) => padded(text, tone, column)).join('  ')).trimEnd(),
  );
}
