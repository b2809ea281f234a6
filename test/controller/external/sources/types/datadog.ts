import { expect } from 'chai';
import { START } from '../../../../support/sources/data.js';
import { json } from '../../../../support/sources/harness.js';
import { datadog as mock, datadogReply } from '../../../../support/sources/mocks.js';

const query = 'max:errors{revision:{{revision}}} by {pod}.rollup(max, 60)';
const zero = (fields) => datadogReply([{ pod: 'a', buckets: [{ start: START, value: 0 }] }], fields);

export const datadog = {
  settings: (url, apiKey) => ({ type: 'datadog', url, apiKey, applicationKey: apiKey }),
  credentialField: 'apiKey',
  mock,
  query,
  mistakes: [['mux:errors{*}', 'Datadog answered 200, but the query has a syntax error']],
  refused: [['max:errors', 'a scope in braces']],
  faults: (echo) => [
    [json({ ...zero(), status: 'error', error: echo }), 'with an error'],
    [json({ ...zero(), error: `Query timed out ${echo}` }), 'the query timed out'],
    [json({ status: 'ok' }), 'not with numbers'],
    [json(zero({ length: 3 })), 'the answer is partial'],
    [json(zero({ interval: 300 })), 'reaches outside the window; use buckets that divide 60s'],
    // The second of these is cut by the window's end.
    [json(zero({ interval: 120, length: 2, pointlist: [START, START + 120].map((at) => [at * 1000, 0]) })), 'outside'],
    [json({ errors: [echo] }, 403), 'it refuses the credentials'],
  ],
  throttled: [json({ errors: ['Too many requests'] }, 429, { 'x-ratelimit-reset': '600' })],

  more(h) {
    it('gives the bucket that is furthest outside the bounds, or else the nearest to one', async () => {
      const valueFor = async (bounds) => (await h.read(query, { revision: 'spike', bounds })).value;
      expect(await valueFor({ min: 0.5 })).to.equal(0.125);
      expect(await valueFor({ min: 0.2, max: 1 })).to.equal(0.125);
      expect(await valueFor({ min: 0, max: 0.7 })).to.equal(0.75);
      expect(await valueFor({ min: 0, max: 0.8 })).to.equal(0.75);
    });
  },
};
