import { expect } from 'chai';
import { expectError } from '../../../../support/sources/contract.js';
import { json } from '../../../../support/sources/harness.js';
import { startVictoriaMetrics } from '../../../../support/sources/servers.js';

const query = 'max_over_time(errors{revision="{{revision}}"}[{{range}}])';
const ZERO = { status: 'success', data: { resultType: 'vector', result: [{ metric: {}, value: [1, '0'] }] } };

export const prometheus = {
  settings: (url, bearerToken) => ({ type: 'prometheus', url, bearerToken }),
  credentialField: 'bearerToken',
  server: { program: 'victoria-metrics', start: startVictoriaMetrics },
  query,
  mistakes: [['sum(', 'the query has a syntax error']],
  // PromQL can only read.
  refused: [],
  faults: (echo) => [
    [json({ ...ZERO, isPartial: true }), 'part of its storage did not answer'],
    [json({ ...ZERO, warnings: [`receive series from ${echo}`] }), 'part of its storage did not answer'],
    [json({ status: 'error', error: echo }), 'answered 200'],
  ],
  throttled: [[503, '', { 'retry-after': new Date(Date.now() + 3_000_000).toUTCString() }]],

  more(h, context) {
    it("sends the administrator's headers and parameters, which take the place of its own", async () => {
      context.load({ headers: { 'X-Scope-OrgID': 42 }, parameters: { partial_response: true } });
      await h.read(query);
      const [{ path, headers, body }] = h.server.requests;
      expect([path, headers['x-scope-orgid']]).to.deep.equal(['/api/v1/query?partial_response=true', '42']);
      expect(body).to.include('nocache=1').and.not.to.include('partial_response');
    });

    it('passes a syntax error on, unless it quotes a header or a parameter', async () => {
      const syntaxError = (text) => json({ status: 'error', error: `1:5: parse error: ${text}` }, 400);
      const cases = [
        [{ headers: { 'x-key': 'written-out' } }, ({ headers }) => headers['x-key']],
        [{ parameters: { key: h.file('key', 'a b/c') } }, ({ path }) => path],
        [{ url: `${h.server.url}?key=written-out` }, ({ path }) => path],
      ];
      for (const [fields, echo] of cases) {
        context.load(fields);
        h.server.answer = () => syntaxError('unclosed left parenthesis');
        expectError(await h.read(query), 'unclosed left parenthesis');
        h.server.answer = (request) => syntaxError(echo(request));
        expectError(await h.read(query), 'answered 400: run the query there');
      }
    });
  },
};
