import { expect } from 'chai';
import { requestCheckRun } from '../../src/cli/check/request.js';
import { checkText } from '../../src/cli/check/text.js';
import { RecordingExternal } from '../support/explorer/external.js';
import { Desk } from './simulated-client.js';

const LATENCY = { name: 'latency', query: 'latency{hash="{{revision}}",service="{{service}}"}', max: 0.05 };
const ERRORS = {
  name: 'errors',
  compare: { requests: 'all{hash="{{revision}}"}', errors: 'all{hash="{{revision}}",code="500"}' },
};

describe('sluice check, in the model', () => {
  let desk;
  const open = async (checks, options) =>
    (desk = await Desk.open({
      strategy: { analysis: { checks } },
      external: (run) => new RecordingExternal(run),
      ...options,
    }));
  const check = (timeout = 60) => desk.withController(() => requestCheckRun(desk.client, desk.name, timeout), 2000);
  const stableHash = () => {
    const { labels } = desk.pods('v1')[0].metadata;
    return labels['pod-template-hash'] ?? labels['controller-revision-hash'];
  };

  for (const style of ['canary', 'statefulSet', 'daemonSet', 'cloneSet']) {
    it(`asks about the stable pods in ${style}, at rest and in a release, and leaves nothing behind`, async () => {
      await open(
        [
          { ...LATENCY, max: 1 },
          { name: 'crashes', pods: {} },
        ],
        { style },
      );
      const expected = [{ check: 'latency', query: `latency{hash="${stableHash()}",service="web"}`, value: 0.1 }];
      expect((await check()).queries).to.deep.equal(expected);
      await desk.push('v2');
      await desk.awaitsApproval(1);
      expect((await check()).queries).to.deep.equal(expected);
      await desk.sleep(1000);
      expect(JSON.stringify(desk.get('rollout'))).not.to.match(/checkRun|sluice.dev\/check"/);
    });
  }

  it('prints each query with its value, and says where the stable pods would fail', async () => {
    await open([LATENCY]);
    expect(checkText(await check())).to.deep.equal([
      'latency',
      `  latency{hash="${stableHash()}",service="web"}`,
      '  = 0.1 (above the maximum of 0.05)',
    ]);
  });

  it('takes no series for an error, but for failures of a metric that exists', async () => {
    const misspelt = { name: 'typo', compare: { ...ERRORS.compare, errors: 'faild{hash="{{revision}}"}' } };
    await open([ERRORS, misspelt, { preset: 'traefik-slow', seconds: 0.2 }]);
    desk.external.read = ({ query }) =>
      /500|faild|le=/.test(query) ? { kind: 'noData', detail: 'no series' } : { kind: 'value', value: 7 };
    const results = (await check()).queries.map(({ value, error }) => value ?? error);
    expect(results.slice(0, 3)).to.deep.equal([7, 0, 7]);
    expect(results[3]).to.include('every canary would pass');
    expect(results[5]).to.include("one of the histogram's buckets");
  });

  it("tries the names of the canary's metrics, where the stable side has selectors of its own", async () => {
    const stable = { requests: 'all{track="stable"}', errors: 'all{track="stable",code="500"}' };
    await open([{ name: 'errors', compare: { requests: 'all{track="canary"}', errors: '{__name__="typo"}', stable } }]);
    expect((await check()).queries.map(({ query }) => query).slice(2)).to.deep.equal(['count(typo)']);
  });

  it("asks nginx's presets about the stable side", async () => {
    await open([{ preset: 'nginx-latency', max: 1 }]);
    expect((await check()).queries[0].query).to.include('service="web",canary=~"-?"');
  });

  it('runs no query of an invalid Rollout', async () => {
    await open([{ ...LATENCY, query: 'a{b="{{pod}}"}' }]);
    expect((await check()).error).to.include('unknown placeholder');
    expect(desk.external.measures).to.deep.equal([]);
  });

  it('takes no answer to an earlier request for its own', async () => {
    await open([LATENCY]);
    await desk.annotate('check', 'left over');
    await desk.rest();
    desk.external.value = 3;
    expect((await check()).queries[0].value).to.equal(3);
  });

  it('takes its request back if no controller answers', async () => {
    await open([LATENCY]);
    expect(await requestCheckRun(desk.client, desk.name, 0.1)).to.equal(undefined);
    expect(desk.get('rollout').metadata.annotations).not.to.have.property('sluice.dev/check');
  });
});
