import { clearScreenDown, moveCursor } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';

/** Draws each frame over the one before, on a terminal. */
export class Frames {
  private text = '';
  private height = 0;

  draw(lines: string[]): void {
    const { stdout } = process;
    let [text, height] = ['', 0];
    for (const line of lines) {
      const rows = Math.max(1, Math.ceil(stripVTControlCharacters(line).length / (stdout.columns || 80)));
      // The cursor cannot go back above the top row, so a frame is cut to the window.
      if (height + rows >= (stdout.rows || Infinity)) break;
      text += `${line}\n`;
      height += rows;
    }
    if (text === this.text) return;
    moveCursor(stdout, 0, -this.height);
    clearScreenDown(stdout);
    stdout.write(text);
    [this.text, this.height] = [text, height];
  }
}
