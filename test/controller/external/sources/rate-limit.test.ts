import { expect } from 'chai';
import { RateLimited } from '../../../../src/controller/external/sources/rate-limit.js';
import { until } from '../../../../src/sandbox/until.js';
import { Harness, json } from '../../../support/sources/harness.js';

describe("a source's rate limit", () => {
  const h = Harness.forEachTest();

  it('lasts as long as the reply says, from a second to an hour', () => {
    const secondsFor = (value, name = 'retry-after') => new RateLimited('it', { [name]: value }).seconds;
    expect(['30', '0', '99999', 'soon', undefined].map((each) => secondsFor(each))).to.deep.equal([
      30, 1, 3600, 10, 10,
    ]);
    expect(secondsFor('30', 'x-ratelimit-reset')).to.equal(30);
    expect(secondsFor(new Date(Date.now() + 1_800_000).toUTCString())).to.be.within(900, 1800);
  });

  it('ends', async () => {
    h.load({ metrics: { type: 'http', url: h.server.url, instant: true } });
    h.server.answer = () => (h.server.requests.length === 1 ? [429, '', { 'retry-after': '1' }] : json(0));
    await until('a value', async () => (await h.read('#')).kind === 'value');
    expect(h.server.requests).to.have.length(2);
  });
});
