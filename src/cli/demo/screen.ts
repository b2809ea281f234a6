/** The demo's output: ordinary lines and, on a terminal, a countdown that is redrawn below them. */
export class Screen {
  private readonly startedAt = performance.now();
  private lastCountdown = '';

  heading(text: string): void {
    this.print(`\n${text}`);
  }

  line(text: string): void {
    this.print(`${((performance.now() - this.startedAt) / 1000).toFixed(1).padStart(6)}s  ${text}`);
  }

  print(text: string): void {
    this.clear();
    process.stdout.write(`${text}\n`);
  }

  countdown(label: string, msLeft: number): void {
    const { stdout } = process;
    const text = `${label}: ${stdout.isTTY ? (msLeft / 1000).toFixed(1) : Math.ceil(msLeft / 1000)}s left`;
    if (text === this.lastCountdown) return;
    this.lastCountdown = text;
    this.clear();
    if (stdout.isTTY) stdout.write(`           ${text}`.slice(0, (stdout.columns || 80) - 1));
    else this.line(`  ${text}`);
  }

  private clear(): void {
    if (!process.stdout.isTTY) return;
    process.stdout.cursorTo(0);
    process.stdout.clearLine(0);
  }
}
