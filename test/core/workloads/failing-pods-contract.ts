import { expect } from 'chai';
import { addBudget, addQuota, drainEveryNode, killPods } from '../../support/explorer/actors.js';
import { contractScenario, play } from '../../support/explorer/explore.js';
import { tagOf } from '../../support/explorer/promises.js';
import { isReady } from '../../support/explorer/promises/true-state.js';
import { HEADER } from '../../support/sample.js';

const ONE_POD = [{ replicas: 1, traffic: '20%' }];

const servedBy = (run) => [...new Set(run.simulator.proxy.deliveries().map(({ pod, cause }) => cause ?? tagOf(pod)))];

/** Each stops the pods of a new revision, and gives that revision's tag and what status must say. */
const OBSTACLES = {
  'a failed pull': () => ['missing', 'ImagePullBackOff: Back-off pulling image "web:missing"'],
  'the scheduler': () => ['huge', 'Unschedulable: 0/4 nodes are available: 4 Insufficient cpu'],
  'a policy': (run) => {
    run.simulator.refusePod = (pod) => (tagOf(pod) === 'v2' ? 'violates PodSecurity "restricted:latest"' : undefined);
    return ['v2', 'is forbidden: violates PodSecurity "restricted:latest"'];
  },
  'a quota': (run) => {
    addQuota(run, 3);
    return ['v2', 'exceeded quota: team'];
  },
};

function describeDrains(base) {
  // A proxy that hears of a pod before it hears of the route: taking traffic away after an eviction would be too late.
  const options = { ...base, steps: ONE_POD, proxyLags: (kind) => (kind === 'HTTPRoute' ? 1500 : 500) };
  const budgets = {
    'maxUnavailable 1': { maxUnavailable: 1 },
    'minAvailable 3': { minAvailable: 3 },
    'no budget': undefined,
  };
  for (const [title, budget] of Object.entries(budgets)) {
    contractScenario(`every node is drained in mid-release, with ${title}`, options, async (run) => {
      if (budget) addBudget(run, budget);
      await run.reachPause('v2', 1);
      run.exploreFromHere();
      expect(await drainEveryNode(run), 'nodes that kept a pod').to.deep.equal([]);
      await run.rest();
      expect([run.status.waitingFor.reason, run.status.canaryWeight]).to.deep.equal(['Approval', 20]);
      run.approve();
      await run.expectEnd('v2');
    });
  }

  const whole = { ...base, steps: [{ replicas: base.replacesPods ? 2 : 4, traffic: '50%' }] };
  for (const tag of ['v1', 'v2']) {
    contractScenario(
      `all pods of ${tag} are evicted at once, and their side keeps to the budget`,
      whole,
      async (run) => {
        addBudget(run, { maxUnavailable: base.replacesPods ? 3 : 1 });
        await run.reachPause('v2', 1);
        run.exploreFromHere();
        const { length } = run.pods(tag);
        let [left, fewest] = [run.pods(tag), length];
        const evictAll = () => {
          left = left.filter(({ metadata }) => !run.simulator.evict(metadata));
          fewest = Math.min(fewest, run.pods(tag).filter(isReady).length);
          return left.length === 0;
        };
        // As kubectl does, it also tries again when nothing has changed.
        for (let round = 0; round < 100 && left.length > 0; round++) await run.simulator.run(5000, evictAll);
        expect(left).to.deep.equal([]);
        expect(fewest).to.equal(length - 1);
      },
    );
  }
}

/** What every kind and style must do when pods are finished, cannot be made, or are evicted. */
export function describeFailingPods(base) {
  const { newPodsStay, wholeSteps } = base;
  const options = { ...base, steps: ONE_POD };

  for (const [what, obstruct] of Object.entries(OBSTACLES)) {
    it(`status names ${what} that stops the new pods`, () =>
      play({
        options,
        script: async (run) => {
          const [tag, cause] = obstruct(run);
          await run.deploy(tag);
          await run.rest();
          expect(run.condition('Stalled').message).to.include(cause);
        },
      }));
  }

  const ends = { revert: [(run) => run.deploy('v1'), 'v1'], promotion: [(run) => run.approve(), 'v2'] };
  for (const [end, [act, tag]] of Object.entries(ends)) {
    contractScenario(`evicted pods whose objects stay do not hold up a ${end}`, options, async (run) => {
      await run.reachPause('v2', 1);
      run.exploreFromHere();
      killPods(run, [run.pods('v2')[0], ...(newPodsStay ? [] : [run.pods('v1')[0]])]);
      await run.rest();
      const began = run.now;
      await act(run);
      await run.until('the end', ({ phase, history }) => phase === 'Healthy' && history);
      expect(run.now - began, 'less than a progress deadline').to.be.below(300_000);
      await run.expectEnd(tag);
    });
  }

  if (newPodsStay) return;
  if (wholeSteps) {
    it('a drain leaves each side a pod, since the evicted ones are not replaced', () =>
      play({
        options,
        script: async (run) => {
          await run.reachPause('v2', 1);
          expect(await drainEveryNode(run)).to.have.length(1);
          expect(servedBy(run)).to.have.members(['v1', 'v2']);
        },
      }));
    return;
  }
  describeDrains(base);

  contractScenario('a canary that loses its pods in a promotion loses its traffic', options, async (run) => {
    await run.reachPause('v2', 1);
    run.approve();
    await run.aboutToResume();
    run.exploreFromHere();
    run.isBroken = (pod) => tagOf(pod) === 'v2';
    killPods(run, run.pods('v2'));
    await run.rest();
    expect([run.status.canaryWeight, servedBy(run)]).to.deep.equal([0, ['v1']]);
  });

  contractScenario('with no ready stable pod, the canary takes the traffic until one is back', options, async (run) => {
    await run.reachPause('v2', 1);
    run.exploreFromHere();
    run.isBroken = (pod) => tagOf(pod) === 'v1';
    killPods(run, run.pods('v1'));
    await run.rest();
    expect([run.status.canaryWeight, servedBy(run)]).to.deep.equal([100, ['v2']]);
    expect(run.condition('Stalled')).to.include({ status: 'True', reason: 'StableUnavailable' });
    expect(run.status.message).to.include('CrashLoopBackOff');
    run.isBroken = () => false;
    run.simulator.controlPlane.retryAt = run.now;
    await run.rest();
    expect([run.status.canaryWeight, run.condition('Stalled').status]).to.deep.equal([20, 'False']);
  });

  const WHILE_DOWN = {
    'a revert': [(run) => run.deploy('v1'), (run) => run.expectEnd('v1')],
    'a newer revision': [(run) => run.deploy('v3'), (run) => run.pausedAt(1)],
    'a hand-back': [(run) => run.disable(), (run) => run.expectEnd('v2')],
  };
  for (const [what, [act, expectEnd]] of Object.entries(WHILE_DOWN)) {
    contractScenario(`${what} while the canary serves alone loses no request`, options, async (run) => {
      await run.reachPause('v2', 1);
      run.isBroken = (pod) => tagOf(pod) === 'v1';
      killPods(run, run.pods('v1'));
      await run.rest();
      run.exploreFromHere();
      await act(run);
      await run.sleep(60_000);
      run.isBroken = () => false;
      run.simulator.controlPlane.retryAt = run.now;
      await expectEnd(run);
    });
  }

  it('with no ready stable pod, a canary that has no weight gets none, and status says why requests fail', () =>
    play({
      options: { ...base, steps: [{ replicas: 1, matches: [HEADER] }] },
      script: async (run) => {
        await run.reachPause('v2', 1);
        run.isBroken = (pod) => tagOf(pod) === 'v1';
        killPods(run, run.pods('v1'));
        run.promises.expectLoss();
        await run.rest();
        expect(servedBy(run)).to.have.members(['v2', 'Service/web has no ready endpoint']);
        expect(run.condition('Stalled').message).to.include('so its requests fail');
      },
    }));

  contractScenario(
    'one apply changes a pod label and the selector, and the canary serves',
    { ...options, edit: labelVersion('one') },
    async (run) => {
      // As with no release: until a new pod is ready, in place of an old one if need be, and the proxy knows of it.
      run.promises.expectLoss(
        run.promises.allowance.lagMs + (base.replacesPods ? 2500 : 500) + (run.disturbed ? 5000 : 0),
      );
      await run.author('workload', ({ spec }) => {
        spec.template.spec.containers[0].image = 'web:v2';
        spec.template.metadata.labels.version = 'two';
      });
      await run.deploy('v2');
      await run.author('service', ({ spec }) => (spec.selector.version = 'two'));
      await run.pausedAt(1);
      await run.rest();
      expect([run.status.canaryWeight, servedBy(run)]).to.deep.equal([100, ['v2']]);
      expect(run.condition('Stalled').message).to.include(
        'The selector of Service/web takes no pod of the stable revision',
      );
      run.approve();
      await run.expectEnd('v2');
    },
  );
}

function labelVersion(version) {
  return ({ deployment, service }) =>
    (deployment.spec.template.metadata.labels.version = service.spec.selector.version = version);
}
