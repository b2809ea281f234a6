import { Option } from 'commander';
import { printable } from './terminal.js';

export interface OutputOptions {
  output?: 'json' | 'yaml';
}

export function outputOption(): Option {
  return new Option('-o, --output <format>', 'print data, for scripts').choices(['json', 'yaml']);
}

/** Does not escape control characters, so untrusted text must first go through `printable`, `paint` or `table`. */
export function printLines(lines: string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(''));
}

export function say(sentence: string): void {
  printLines([printable(sentence)]);
}

export async function print<T extends object>(
  { output }: OutputOptions,
  data: T,
  asText: (data: T) => string[],
): Promise<void> {
  if (output === 'yaml') process.stdout.write((await import('./yaml.js')).toYaml(data));
  else printLines(output === 'json' ? JSON.stringify(data, undefined, 2).split('\n').map(printable) : asText(data));
}
