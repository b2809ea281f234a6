import { expect } from 'chai';
import { STEADY } from '../../../../support/sources/contract.js';
import { END, START } from '../../../../support/sources/data.js';
import { json } from '../../../../support/sources/harness.js';
import { newRelic, newRelicError, newRelicReply } from '../../../../support/sources/mocks.js';

const query = `SELECT max(value) FROM Errors WHERE revision = '{{revision}}' TIMESERIES 1 minute`;
const ZERO = [{ count: 0 }];

export const newrelic = {
  settings: (url, apiKey) => ({ type: 'newrelic', url: `${url}/graphql`, accountId: 1234567, apiKey }),
  credentialField: 'apiKey',
  mock: newRelic,
  query,
  several: 'a series for each facet',
  mistakes: [['SELECT FROM', 'New Relic answered 200, but the query has a syntax error']],
  refused: [
    ['DELETE FROM Errors', 'must be a SELECT'],
    [`${query}; SELECT 1`, 'one statement'],
    [`${query} since 1 day ago`, 'may not have SINCE'],
    [`${query} COMPARE WITH 1 day ago`, 'may not have COMPARE WITH'],
  ],
  faults: (echo) => [
    [json(newRelicError('TIMEOUT', echo)), 'the query timed out'],
    [json({ ...newRelicError('SERVER_ERROR', echo), ...newRelicReply(ZERO) }), 'it has failed'],
    [json(newRelicReply(ZERO, { messages: [`Your query hit a limit ${echo}`] })), 'the answer may be partial'],
    [json(newRelicReply(ZERO, { timeWindow: { begin: 0, end: END * 1000 } })), 'about another window'],
    [json({ data: { actor: { account: null } } }), 'not with numbers'],
    [json(newRelicReply([{ count: 0, 'max.value': 9 }])), '2 columns, not one'],
    [json(newRelicReply([{ 'latest.name': echo }])), 'not with numbers'],
  ],
  throttled: [json(newRelicError('TOO_MANY_REQUESTS', 'Too many requests'))],

  more(h) {
    it('reads a single result, a percentile and a null', async () => {
      for (const [row, expected] of [
        [{ count: 0.25 }, STEADY],
        [{ 'percentile.duration': { 99: 0.25 } }, STEADY],
        [{ 'average.duration': null }, { kind: 'noData' }],
      ]) {
        h.server.answer = () => json(newRelicReply([row]));
        expect(await h.read(query)).to.include(expected);
      }
    });

    it('has no data from the count of an event type that is misspelt', async () => {
      h.server.answer = () => json(newRelicReply(ZERO, { messages: ['No events found -- do you have the correct…'] }));
      expect(await h.read(query)).to.include({ kind: 'noData' });
    });

    it('lets no comment hide the window, and no quote reach the GraphQL', async () => {
      await h.read(`${query} -- since it's "late"`);
      await h.read(`SELECT count(*) FROM Errors WHERE note = '") } mutation { since'`);
      const [first, second] = h.server.json();
      expect(first.variables.query).to.match(new RegExp(`1 minute SINCE ${START}000 UNTIL ${END}000$`));
      expect(second.query).to.equal(first.query);
    });
  },
};
