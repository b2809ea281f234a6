import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ROOT } from './root.js';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|copyright|notice)/i;

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json')) as Record<'name' | 'version' | 'license', string>;
  const texts = readdirSync(folder)
    .filter((file) => NOTICE_FILE.test(file))
    .map(read);
  return [`==== ${name}@${version} (${license})`, ...texts].join('\n\n');
}

/** The licences of the packages that these source files are from. A bundle must carry them, as node_modules does. */
export function thirdPartyNotices(sources: string[]): string {
  const folders = new Set(sources.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => noticeOf(resolve(ROOT, folder)));
  return `${notices.join('\n\n')}\n`;
}
