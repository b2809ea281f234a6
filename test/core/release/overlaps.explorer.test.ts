import { expect } from 'chai';
import { ENDPOINT_SLICES } from '../../../src/core/objects/kinds.js';
import { play, scenario } from '../../support/explorer/explore.js';

const UNPAUSED = [{ replicas: 1, traffic: '50%', pause: { duration: 0 } }];
const PERIOD_MS = 2000;

async function release(run) {
  await run.deploy('v2');
  await run.expectEnd('v2');
}

/** Whether the second step began during the grace period of the first, which still ran in full. */
function overlap({ reports }, first, second) {
  const at = (name, stage) => reports.find((each) => each.step?.name === name && each.stage === stage).at;
  expect(at(first, 'ended') - at(first, 'waiting'), `the period of ${first}`).to.be.at.least(PERIOD_MS);
  return at(second, 'started') < at(first, 'ended');
}

const pinOverlaps = (run) => overlap(run, 'PinStableService', 'ScaleCanary');
const routeOverlaps = (run) => overlap(run, 'RouteTrafficToCanary', 'RestoreStableService');

describe('explorer: a grace period that guards nothing in the next wait runs beside it', () => {
  for (const style of ['canary', 'partition', 'statefulSet'])
    for (const provider of ['httpRoute', 'nginx'])
      scenario(`${style}, ${provider}`, { style, provider, steps: UNPAUSED }, async (run) => {
        await release(run);
        if (!run.disturbed) expect([pinOverlaps(run), routeOverlaps(run)]).to.deep.equal([true, true]);
      });

  const unlabelledSlices = (cluster) => {
    const unlabelled = (slice) => ({ ...slice, metadata: { ...slice.metadata, labels: {} } });
    const find = (type, key) =>
      cluster.find(type, key).map((each) => (type === ENDPOINT_SLICES ? unlabelled(each) : each));
    return Object.assign(Object.create(cluster), { find });
  };
  const withGate = ({ deployment }) =>
    (deployment.spec.template.spec.readinessGates = [{ conditionType: 'a.example/b' }]);
  const keepingPin = {
    'while the EndpointSlices do not show that it has been seen': { wrap: unlabelledSlices },
    'for pods with readiness gates': { edit: withGate },
    'behind an AWS load balancer': { provider: 'awsAlb' },
    'of an Istio subset': { provider: 'istioSubset' },
  };
  for (const [title, options] of Object.entries(keepingPin))
    it(`but not the pin's ${title}`, async () => {
      expect(pinOverlaps(await play({ options: { steps: UNPAUSED, ...options }, script: release }))).to.equal(false);
    });

  const keepingRoute = {
    'a pause': { steps: [{ ...UNPAUSED[0], pause: { duration: 1 } }] },
    'a check': { strategy: { analysis: { checks: [{ name: 'crashes', pods: {} }] } } },
    'a hook': { strategy: { hooks: [{ name: 'gate', when: 'BeforePromotion', url: 'http://gate.shop/' }] } },
    'a group': { edit: ({ rollout }) => (rollout.metadata.labels = { 'sluice.dev/group': 'shop' }) },
  };
  for (const [title, options] of Object.entries(keepingRoute))
    it(`nor the last route's before ${title}`, async () => {
      expect(routeOverlaps(await play({ options: { steps: UNPAUSED, ...options }, script: release }))).to.equal(false);
    });
});

describe('explorer: status around a write that has a grace period', () => {
  const statusWrites = async (gracePeriodSeconds) => {
    const edit = ({ rollout }) =>
      Object.assign(rollout.spec.strategy.canary.trafficRoutings[0], { gracePeriodSeconds });
    const { writes } = await play({ options: { steps: UNPAUSED, edit, proxyLags: () => 0 }, script: release });
    return writes.filter(({ patch }) => patch?.subresource === 'status').length;
  };

  it('is stored once if the period is brief, as if there were none', async () => {
    const [none, brief, long] = [await statusWrites(0), await statusWrites(1), await statusWrites(3)];
    expect(brief).to.be.at.most(none);
    expect(long).to.be.above(brief);
  });
});
