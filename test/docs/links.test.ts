import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { pages, withoutCodeBlocks } from '../support/docs.js';

/** As GitHub makes them. A heading that is repeated gets a number. */
function anchorsOf(text) {
  const slugs = [...withoutCodeBlocks(text).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((each) => each === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

/** The targets within the repository, as paths from its root. */
function linksOf(path, text) {
  const prose = withoutCodeBlocks(text).replace(/`[^`\n]*`/g, '');
  const targets = [...prose.matchAll(/\]\(([^)]*)\)|^\[[^\]]+\]: (\S+)/gm)].map(([, inline, named]) => inline ?? named);
  return targets
    .filter((target) => !/^https?:/.test(target))
    .map((target) => (target.startsWith('#') ? path + target : join(dirname(path), target)));
}

describe("the manual's links", () => {
  const manual = pages();
  const anchors = new Map([...manual].map(([path, text]) => [path, anchorsOf(text)]));
  const isBroken = (target) => {
    const [file, anchor] = target.split('#');
    return !existsSync(file) || (anchor !== undefined && !anchors.get(file)?.includes(anchor));
  };
  const brokenIn = (texts, targetsOf) => {
    const found = [...texts].flatMap(([path, text]) => targetsOf(path, text).map((target) => [path, target]));
    expect(found).not.to.have.length(0);
    return found.filter(([, target]) => isBroken(target)).map((pair) => pair.join(' -> '));
  };

  it('lead to files and headings that exist', () => {
    expect(brokenIn(manual, linksOf)).to.deep.equal([]);
  });

  it('lead from the README to every page', () => {
    const linked = ['README.md', ...linksOf('README.md', manual.get('README.md'))];
    expect([...manual.keys()].filter((path) => !linked.includes(path))).to.deep.equal([]);
  });

  it('are joined by no path of the repository that is gone', () => {
    const pathsOf = (_, text) => text.match(/(?<=[` ])(src|test|config|charts)\/[\w./-]*[\w/](?=[` \n])/g) ?? [];
    expect(brokenIn(manual, pathsOf)).to.deep.equal([]);
  });

  it('in messages, values and alerts lead to pages and headings that exist', () => {
    const files = ['src', 'charts', 'config/samples'].flatMap((folder) =>
      readdirSync(folder, { recursive: true })
        .filter((name) => /\.(ts|yaml|txt|tpl)$/.test(name))
        .map((name) => join(folder, name)),
    );
    const texts = files.map((path) => [path, readFileSync(path, 'utf8')]);
    expect(brokenIn(texts, (_, text) => text.match(/\bdocs\/[\w/-]+\.md(#[\w-]+)?/g) ?? [])).to.deep.equal([]);
  });
});
