import { readdirSync, readFileSync } from 'node:fs';

const FENCE = /^( *)```(\w*)\n(.*?)^\1```/gms;

/** The README and every page of the manual, by path. */
export function pages() {
  const names = readdirSync('docs', { recursive: true }).filter((name) => name.endsWith('.md'));
  const paths = ['README.md', ...names.map((name) => `docs/${name}`).sort()];
  return new Map(paths.map((path) => [path, readFileSync(path, 'utf8')]));
}

/** Each code block's language, its text with no indentation of a list around it, and the line on which it opens. */
export function codeBlocks(text) {
  return [...text.matchAll(FENCE)].map(({ 1: indent, 2: language, 3: code, index }) => ({
    language,
    code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
    line: text.slice(0, index).split('\n').length,
  }));
}

export const withoutCodeBlocks = (text) => text.replace(FENCE, '');

/** The code blocks of one language in a section of the manual. */
export function blocksIn(page, heading, language) {
  const sections = readFileSync(`docs/${page}.md`, 'utf8').split(/^## /m);
  const section = sections.find((each) => each.startsWith(`${heading}\n`));
  return codeBlocks(section).flatMap((block) => (block.language === language ? block.code : []));
}
