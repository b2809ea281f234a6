import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const MAX_BYTES = 8 * 1024 * 1024;
/** Parsing time grows with the number of values, and 8 MiB can hold millions of them. */
const MAX_VALUES = 300_000;

/** As in kubectl, a directory stands for the manifests directly in it. */
export function filesIn(paths: string[]): string[] {
  const files = paths.flatMap((path) => {
    if (path === '-' || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
    const names = readdirSync(path).filter((name) => /\.(ya?ml|json)$/i.test(name) && !/^kustomization\./.test(name));
    return names.sort().map((name) => join(path, name));
  });
  return [...new Set(files)];
}

export async function readText(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (file === '-' ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new Error(`it is larger than ${MAX_BYTES / 1024 / 1024} MiB`);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  // PowerShell's redirection writes UTF-16.
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes('\0')) throw new Error('it is not text in UTF-8, nor in UTF-16 with a byte-order mark');
  if (text.split(/[\n,[{]|[-?] /, MAX_VALUES + 1).length > MAX_VALUES)
    throw new Error(`it has more than ${MAX_VALUES} lines and list items`);
  // Files that were joined with `cat` each bring their byte-order mark.
  return text.replace(/\r\n?/g, '\n').replace(/^\uFEFF/gm, '');
}
