import { expect } from 'chai';
import { expectError, STEADY } from '../../../../support/sources/contract.js';
import { END, START } from '../../../../support/sources/data.js';
import { json } from '../../../../support/sources/harness.js';
import { cloudWatch, cloudWatchResult } from '../../../../support/sources/mocks.js';
import { signerOf } from '../../../../support/sources/signature.js';

const query = `SELECT MAX(errors) FROM Shop WHERE revision = '{{revision}}' GROUP BY pod`;
const zero = (result, fields) =>
  json({ MetricDataResults: [cloudWatchResult([{ start: START, value: 0 }], result)], ...fields });
const Metric = { Namespace: 'Shop', MetricName: 'errors', Dimensions: [{ Name: 'revision', Value: '{{revision}}' }] };
const STAT = { Id: 'errors', MetricStat: { Metric, Stat: 'Maximum' } };

export const cloudwatch = {
  // Only the session's token is sent as it is.
  settings: (url, secret) => ({
    type: 'cloudwatch',
    url,
    region: 'eu-west-1',
    accessKey: { id: 'AKIDEXAMPLE', secret, sessionToken: secret },
  }),
  credentialField: 'accessKey.secret',
  mock: cloudWatch,
  query,
  mistakes: [['SELECT MAX(', 'CloudWatch answered 400: the query has a syntax error']],
  refused: [
    [`LAMBDA('drop-tables')`, 'may not call LAMBDA'],
    [String.raw`{"Id": "a", "Expression": "\u004cAMBDA ('drop-tables')"}`, 'may not call LAMBDA'],
    [JSON.stringify([STAT, { Id: 'twice', Expression: '2 * errors' }]), 'in all its queries but one'],
    [JSON.stringify({ ...STAT, StartTime: 0 }), 'StartTime'],
    ['[{"Id": "a",]', 'is not valid JSON'],
  ],
  faults: (echo) => [
    [zero({ StatusCode: 'PartialData' }), 'the answer is partial'],
    [zero({ StatusCode: 'InternalError' }), 'with an error'],
    [zero({ StatusCode: 'Forbidden' }), 'it refuses the credentials'],
    [zero({ Messages: [{ Code: 'ArithmeticError', Value: echo }] }), 'the query divides by zero'],
    [zero({}, { Messages: [{ Code: 'MaxMetricsExceeded', Value: echo }] }), 'the answer is partial'],
    [zero({ StatusCode: 'PartialData' }, { NextToken: 'again' }), 'with more than 5 pages'],
    [zero({ Values: [] }), 'not with numbers'],
    [zero({ Values: ['Infinity'] }), 'the query gives infinity'],
    [json({ __type: 'InvalidSignatureException', message: echo }, 400), 'it refuses the credentials'],
  ],
  throttled: [json({ __type: 'com.amazon.coral.availability#ThrottlingException', message: 'Rate exceeded' }, 400)],

  more(h) {
    it('signs each page, and asks for the window', async () => {
      await h.read(query);
      const signer = { id: 'AKIDEXAMPLE', region: 'eu-west-1', service: 'monitoring' };
      expect(h.server.requests.map((each) => signerOf(each, 'first-s3cret'))).to.deep.equal([signer, signer]);
      expect(h.server.json()[1]).to.include({ StartTime: START, EndTime: END, NextToken: '2' });
    });

    it('takes no first page for a pass if the second fails or leaves the series out', async () => {
      for (const [second, cause] of [
        [[500], 'answered 500'],
        [json({ MetricDataResults: [] }), 'the answer is partial'],
      ]) {
        h.server.answer = (request) => (request.body.includes('NextToken') ? second : cloudWatch(request));
        expectError(await h.read(query), cause);
      }
    });

    it("takes MetricDataQueries as AWS's tools write them, and gives each metric a period", async () => {
      const list = [
        { ...STAT, ReturnData: false },
        { Id: 'same', Expression: '1 * errors' },
      ];
      for (const form of [STAT, { MetricDataQueries: list }, list])
        expect(await h.read(JSON.stringify(form, undefined, 2))).to.deep.equal(STEADY);
      const periods = h.server
        .json()
        .at(-1)
        .MetricDataQueries.map((each) => (each.MetricStat ?? each).Period);
      expect(periods).to.deep.equal([60, undefined]);
    });

    it('does not judge a period that the window cuts short', async () => {
      h.server.answer = () => zero();
      const stat = { ...STAT, MetricStat: { ...STAT.MetricStat, Period: 300 } };
      for (const text of [JSON.stringify(stat), `SUM(SEARCH('errors', 'Sum', 300))`])
        expectError(await h.read(text), 'reaches outside the window');
    });
  },
};
