import { stripVTControlCharacters } from 'node:util';

/** Shows text on a terminal, each time in place of the text before. */
export class LiveOutput {
  private text = '';
  private height = 0;

  draw(lines: string[]): void {
    const { stdout } = process;
    let [text, height] = ['', 0];
    for (const line of lines) {
      const rows = Math.max(1, Math.ceil(stripVTControlCharacters(line).length / (stdout.columns || 80)));
      // The cursor cannot move above the top row, so the text is cut to the window's height.
      if (height + rows >= (stdout.rows || Infinity)) break;
      text += `${line}\n`;
      height += rows;
    }
    if (text === this.text) return;
    stdout.moveCursor(0, -this.height);
    stdout.clearScreenDown();
    stdout.write(text);
    [this.text, this.height] = [text, height];
  }
}
