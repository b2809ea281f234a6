import { expect } from 'chai';
import { describeErrors } from '../../../src/core/api/field-error.js';
import { TRAFFIC_ROUTINGS } from '../../../src/core/api/traffic-routing.js';
import { specErrors } from '../../../src/core/api/validate.js';
import { routeRefs } from '../../../src/core/traffic/route-refs.js';
import { sample } from '../../support/sample.js';
import { playOnce } from './play-once.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const withRules =
  (count) =>
  ({ route }) =>
    (route.spec.http = times(count, (index) => ({
      match: [{ uri: { prefix: `/${index}` } }],
      route: [{ destination: { host: 'web' } }],
    })));
const matching = (step) => ({
  replicas: 1,
  matches: times(16, (index) => ({ headers: [{ name: 'user', value: `${step}-${index}`, type: 'Exact' }] })),
});

describe('what would take one decision too long', () => {
  const CASES = {
    'many matches on a large route': [
      { steps: times(50, matching), edit: withRules(100) },
      'to copy for each of 800 matches',
    ],
    'a route with thousands of backends': [{ edit: withRules(2501) }, 'have 2501 backends, and the limit is 2500'],
    'many steps on a large scripted resource': [
      {
        provider: 'httpRoute',
        steps: times(50, (index) => ({ replicas: 1, traffic: `${index + 1}%` })),
        edit: ({ route }) => (route.metadata.annotations = { note: 'x'.repeat(50_000) }),
        reroute: ({ route }) => ({
          customNetworkRefs: [{ apiVersion: route.apiVersion, kind: route.kind, name: 'web' }],
        }),
      },
      'to copy for each of 50 steps',
    ],
  };
  for (const [what, [options, message]] of Object.entries(CASES)) {
    playOnce(`${what} is refused in status`, { provider: 'istioHost', ...options }, async (run) => {
      expect(run.condition('Stalled').reason).to.equal('RouteTooLarge');
      expect(run.status.message).to.include(message);
    });
  }

  playOnce(
    'the same matches in every step count once',
    { provider: 'istioHost', steps: Array(50).fill(matching(1)), edit: withRules(100) },
    async (run) => expect(run.status.message).to.equal('No release yet'),
  );

  playOnce('a TrafficRouting, which no webhook sees, is refused by its size', {}, async (run) => {
    const objectRef = times(5000, (index) => ({
      service: `web${index}`,
      gracePeriodSeconds: 1,
      gateway: { httpRouteName: 'web' },
    }));
    const { apiVersion, kind } = TRAFFIC_ROUTINGS;
    run.store.create({ apiVersion, kind, metadata: run.name, spec: { objectRef, strategy: { weight: 1 } } });
    await run.sleep(1000);
    expect(run.store.get(TRAFFIC_ROUTINGS, run.name).status.message).to.match(
      /^spec: is \d+ bytes long; the limit is 131072$/,
    );
  });

  it('routings past the limits are not looked at, and their errors are cut short', () => {
    const customNetworkRefs = times(40, (index) => ({ apiVersion: 'a.example/v1', kind: 'A', name: `!${index}` }));
    const { rollout } = sample({
      strategy: { trafficRoutings: times(40, (index) => ({ service: `web${index}`, customNetworkRefs })) },
    });
    expect(routeRefs(rollout)).to.have.length(8 * 16);
    const listed = describeErrors(specErrors(rollout)).split('; ');
    expect([listed.length, listed[0], listed[20]]).to.deep.equal([
      21,
      'spec.strategy.canary.trafficRoutings: may have at most 8 entries',
      'and 1621 more',
    ]);
  });
});
