import { expect } from 'chai';
import { expectError, STEADY } from '../../../../support/sources/contract.js';
import { END, START } from '../../../../support/sources/data.js';
import { json, parametersOf } from '../../../../support/sources/harness.js';
import { reports } from '../../../../support/sources/mocks.js';

const WINDOW = '?from={{start}}&to={{end}}';
const query = `/revisions/{{revision}}${WINDOW}#/data/0/rate`;
const at = (path, parameter = '') => `${path}${WINDOW}${parameter}#/rate`;
const ZERO = { data: [{ rate: 0 }] };

export const http = {
  settings: (url, bearerToken) => ({ type: 'http', url: `${url}/api`, parameters: { team_id: 'a' }, bearerToken }),
  credentialField: 'bearerToken',
  mock: reports,
  query,
  several: 'no number at the pointer',
  mistakes: [
    [at('/revision'), 'the server answered 404: it has nothing at that URL'],
    [query.replace('rate', 'ratio'), 'with nothing at the pointer'],
    [query.replace('/0/rate', '/length'), 'with nothing at the pointer'],
  ],
  refused: [
    [at('/../admin'), '".."'],
    [at('/a/..;/admin'), '";"'],
    [at('/%2e%2e/admin'), '"%"'],
    [at('\\..\\admin'), '"\\\\"'],
    [at('/.\t./admin'), '"\\t"'],
    [at('//example/a'), 'no host'],
    [at('http://example/a'), 'no host'],
    [at('/a', '&team_id=b'), '"team_id"'],
    [at('/a', '&team%5Fid[]=b'), '"team_id[]"'],
    [at('/a', '&Team.id=b'), '"Team.id"'],
    [at('/a', '&_method=DELETE'), '"_method"'],
    [`/a${WINDOW}`, 'a JSON Pointer'],
    [`/a${WINDOW}#$.rate`, 'a JSON Pointer'],
    ['/a#/rate', '{{start}} and {{end}}'],
  ],
  faults: (echo) => [
    [json({ ...ZERO, error: echo || true }), 'with an error'],
    [json({ ...ZERO, errors: [{ message: echo }] }), 'with an error'],
    [json(ZERO, 200, { link: '</api?page=2>; rel="next"' }), 'it has a next page'],
    [json({ data: [{ rate: echo }] }), 'no number at the pointer'],
    [json({ data: [{ rate: false }] }), 'no number at the pointer'],
    [json({ data: [{ rate: '1e999' }] }), 'the query gives infinity'],
  ],

  more(h, context) {
    it("sends a GET below the source's url, with the window in the source's format", async () => {
      const iso = (seconds) => new Date(seconds * 1000).toISOString().replace('.000', '');
      for (const [timeFormat, format] of Object.entries({ milliseconds: (time) => `${time}000`, rfc3339: iso })) {
        context.load({ timeFormat });
        await h.read(at('@example/{{workload}}', '&q=a b;c'));
        const request = h.server.requests.at(-1);
        expect([request.path.split('?')[0], request.body]).to.deep.equal(['/api/@example/web', '']);
        const parameters = { team_id: 'a', from: format(START), to: format(END), q: 'a b;c' };
        expect(Object.fromEntries(parametersOf(request))).to.deep.equal(parameters);
      }
    });

    it('reads the present from a source that knows no other time, and a number that is text', async () => {
      context.load({ instant: true });
      h.server.answer = () => [200, '\uFEFF{"a/b": {"~": "0.25"}, "errors": []}'];
      expect(await h.read('#/a~1b/~0')).to.deep.equal(STEADY);
    });

    it('takes a count of errors for a measurement, and a code for an error', async () => {
      context.load({ instant: true });
      for (const [reply, pointer] of [
        [{ errors: 90, rate: 0.25 }, '#/rate'],
        [{ errors: { rate: 0.25 } }, '#/errors/rate'],
      ]) {
        h.server.answer = () => json(reply);
        expect(await h.read(pointer)).to.deep.equal(STEADY);
      }
      h.server.answer = () => json({ error: 503, rate: 0.25 });
      expectError(await h.read('#/rate'), 'with an error');
    });

    it('looks for errors and further pages where the administrator says', async () => {
      context.load({ errorsAt: ['/meta/next'] });
      h.server.answer = () => json({ ...ZERO, meta: { next: 'abc' } });
      expectError(await h.read(query), 'with an error');
      h.server.answer = () => json({ errors: 0.25, meta: { next: null } });
      expect(await h.read(`${WINDOW}#/errors`)).to.deep.equal(STEADY);
    });
  },
};
