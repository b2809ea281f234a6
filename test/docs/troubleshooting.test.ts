import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { reasonsIn, sources } from './reasons.js';

describe('the troubleshooting page', () => {
  const rows = [...readFileSync('docs/troubleshooting.md', 'utf8').matchAll(/^\| (`[^|]+)\|(.*)\|$/gm)];
  const listed = rows.flatMap(([, reasons]) => reasons.match(/\w+/g));
  let given;
  before(() => (given = reasonsIn(sources())));

  it('has every reason that the code can give', () => {
    expect(given.filter((reason) => !listed.includes(reason))).to.deep.equal([]);
  });

  it('has no other', () => {
    expect(listed.filter((reason) => !given.includes(reason))).to.deep.equal([]);
  });

  it('explains each once', () => {
    expect(listed.filter((reason, index) => listed.indexOf(reason) !== index)).to.deep.equal([]);
    expect(rows.filter(([, , advice]) => advice.trim() === '')).to.deep.equal([]);
  });
});

describe("the search for the code's reasons", () => {
  const withFile = (code) => {
    const makers = ['outcome', 'report'].map((name) => `src/core/effects/${name}.ts`);
    const imports = "import { fault, wait } from './outcome.js'; import { notice, warning } from './report.js';";
    const texts = makers.map((path) => [path, readFileSync(path, 'utf8')]);
    return reasonsIn(new Map([...texts, ['src/core/effects/new.ts', imports + code]]));
  };

  for (const code of [
    "wait('New', resource, message)",
    "const REASON = 'New'; fault(REASON, resource, message)",
    "warning(late ? 'New' : 'Deletion', message); notice('Normal', message)",
    "const stop = (why) => fault(why, resource, message); stop('New')",
    "function why() { return 'New'; } fault(why(), resource, message)",
    "const condition = { holds: true, reason: 'New', message }",
  ])
    it(`finds the one in ${code}`, () => {
      expect(withFile(code)).to.deep.equal(['Deletion', 'New']);
    });

  it('fails on one that it cannot follow', () => {
    for (const reason of ['`${kind}Missing`', 'row.reason', 'REASONS[kind]'])
      expect(() => withFile(`wait(${reason}, resource, message)`)).to.throw('cannot tell which reasons');
  });
});
