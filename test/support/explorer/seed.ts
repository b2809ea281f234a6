import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

/** A whole number below 2^31 that depends only on `text`. */
export function numberFrom(text) {
  return createHash('sha256').update(text).digest().readUInt32BE() >>> 1;
}

/** A tarball has no commit, so its source stands for one. */
function commit() {
  if (existsSync('.git')) return execFileSync('git', ['rev-parse', 'HEAD'], { encoding: 'utf8' });
  const files = readdirSync('src', { recursive: true }).filter((file) => file.endsWith('.ts'));
  return files
    .sort()
    .map((file) => readFileSync(`src/${file}`, 'utf8'))
    .join('');
}

/** Any text. It picks the sample of faults, and the stories of the property test. */
export const SEED = process.env.SEED || String(numberFrom(commit()));
