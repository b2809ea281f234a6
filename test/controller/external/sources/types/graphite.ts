import { expect } from 'chai';
import { STEADY } from '../../../../support/sources/contract.js';
import { START } from '../../../../support/sources/data.js';
import { json } from '../../../../support/sources/harness.js';
import { startGraphite } from '../../../../support/sources/servers.js';

const query = 'errors.{{revision}}.*';

export const graphite = {
  settings: (url, bearerToken) => ({ type: 'graphite', url, bearerToken }),
  credentialField: 'bearerToken',
  server: { program: 'graphite-manage', package: 'graphite-web', start: startGraphite },
  query,
  mistakes: [
    [`sumSeres(${query})`, 'the query calls an unknown function'],
    [`scale(${query})`, 'a function has the wrong arguments'],
    [`summarize(${query}, "10min")`, 'reaches outside the window'],
    [`summarize(${query}, "2min")`, 'reaches outside the window'],
  ],
  // Graphite would answer each of these with its first path.
  refused: [
    [`${query} / requests.a`, 'one path or function'],
    [`sumSeries(${query}) * 100`, 'one path or function'],
    [`${query},requests.a`, 'one path or function'],
    [`sumSeries(${query}))`, 'closes nothing'],
    [`sumSeries(${query}`, 'lacks a ")"'],
  ],
  faults: (echo) => [
    [json({ error: echo }), 'not with numbers'],
    [[200, `[{"target": "a", "datapoints": [[1e9999, ${START}], [0, ${START + 60}]]}]`], 'the query gives infinity'],
  ],

  more(h) {
    it('reads functions, pipes and lists', async () => {
      for (const text of [
        `maxSeries(errors.{{revision}}.{a,b})`,
        `${query} | scale(2) | scale(0.5)`,
        `alias(summarize(${query}, "1min", "max"), "a (b")`,
        `maxSeries(\n  ${query}\n)\n`,
      ]) {
        expect(h.language().templateError(text)).to.equal(undefined);
        expect(await h.read(text), text).to.deep.equal(STEADY);
      }
    });

    it('refuses a name with a dot, which would add a level to the path', () => {
      expect(() => h.language().fill(query, { revision: 'a.b' }, 60)).to.throw('{{revision}} has "."');
    });
  },
};
