import { expect } from 'chai';
import { expectError, STEADY } from '../../../../support/sources/contract.js';
import { json } from '../../../../support/sources/harness.js';
import { startInfluxDb } from '../../../../support/sources/servers.js';

const WHERE = `WHERE revision = '{{revision}}' AND $timeFilter`;
const query = `SELECT max(value) FROM errors ${WHERE} GROUP BY time(1m), pod`;
const ZERO = { name: 'errors', columns: ['time', 'max'], values: [[0, 0]] };

export const influxql = {
  settings: (url, token) => ({ type: 'influxdb', url, database: 'apps', token }),
  credentialField: 'token',
  server: { program: 'influxd', package: 'influxdb', start: startInfluxDb },
  query,
  mistakes: [
    [`SELECT max(value FROM errors ${WHERE}`, 'InfluxDB answered 400: the query has a syntax error'],
    [`SELECT mux(value) FROM errors ${WHERE}`, 'InfluxDB answered 200, but the query uses an unknown function'],
    [`SELECT max(value) FROM other..errors ${WHERE}`, 'InfluxDB answered 200, but it has no such database'],
    [`SELECT max(value), min(value) FROM errors ${WHERE}`, '2 columns, not one'],
    [`SELECT max(value) FROM errors ${WHERE} GROUP BY time(1s)`, 'the answer is partial'],
    [`SELECT max(value) FROM errors ${WHERE} GROUP BY time(10m)`, 'no whole bucket in the window of 180s'],
  ],
  refused: [
    ['DROP DATABASE apps', 'must be a SELECT'],
    [`${query}; DROP DATABASE apps`, 'one statement'],
    [`SELECT value INTO copy FROM errors ${WHERE}`, 'INTO'],
    [`SELECT "value"into"copy" FROM errors ${WHERE}`, 'INTO'],
    // To the server, the first quote of each is in a regular expression.
    [`SELECT /'|value/ INTO copy FROM errors WHERE pod !~ /'/ AND $timeFilter`, 'INTO'],
    [`SELECT /'|value/, value + 'a b'into--'\ncopy FROM errors WHERE $timeFilter`, 'INTO'],
    [`SELECT max(value) FROM errors`, 'must have $timeFilter'],
    [`SELECT max(value) FROM errors -- WHERE $timeFilter`, 'must have $timeFilter'],
    [`SELECT max(value) FROM errors ${WHERE} AND time > now() - 1h`, 'a time of its own'],
  ],
  faults: (echo) => [
    [json({ results: [{ series: [ZERO], error: echo }] }), 'with an error'],
    [json({ results: [{ series: [ZERO], partial: true }] }), 'the answer is partial'],
    [json({ results: [{ series: [ZERO] }, { series: [ZERO] }] }), 'not with numbers'],
  ],

  more(h) {
    it('reads one aggregate, raw points, a subquery, and a query with comments and a semicolon', async () => {
      for (const text of [
        `SELECT mean(value) FROM errors ${WHERE}`,
        `SELECT value FROM errors ${WHERE}`,
        `SELECT mean(max) FROM (SELECT max(value) FROM errors GROUP BY time(1m), revision) ${WHERE}`,
        `-- it's the worst; isn't it?\r\nselect max("value") /* " */ from errors\r\n${WHERE};\r\n`,
      ]) {
        expect(h.language().templateError(text)).to.equal(undefined);
        expect(await h.read(text), text).to.deep.equal(STEADY);
      }
    });

    it('keeps a dot in a name text, in a regular expression too', async () => {
      const text = 'SELECT max(value) FROM errors WHERE revision =~ /^{{revision}}$/ AND $timeFilter';
      expect(await h.read(text)).to.deep.equal(STEADY);
      expect(await h.read(text, { revision: 'st.ady' })).to.include({ kind: 'noData' });
      expect(await h.read(query, { revision: 'turn-into-gold' })).to.include({ kind: 'noData' });
      expect(h.language().templateError('SELECT value FROM {{workload}} WHERE $timeFilter')).to.include('quoted');
    });

    it('refuses text as a value', async () => {
      h.server.answer = () => json({ results: [{ series: [{ ...ZERO, values: [[0, '0']] }] }] });
      expectError(await h.read(query), 'not with numbers');
    });
  },
};
