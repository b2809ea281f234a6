import { expect } from 'chai';
import { PODS } from '../../../src/core/objects/kinds.js';
import { isReady } from '../../../src/core/objects/pods.js';
import { scenario } from '../../support/explorer/explore.js';
import { tagOf } from '../../support/explorer/promises.js';
import { HEADER, TWO_STEPS } from '../../support/sample.js';
import { describeExits } from '../release/exit-matrix.js';
import { describeFailingPods } from './failing-pods-contract.js';
import { describeScaling } from './scaling-contract.js';

const count = (run, tag) => run.tags().filter((each) => each === tag).length;

/**
 * What every kind and style must do. `replacesPods`: a step takes the place of stable pods.
 * `wholeSteps`: every step has all of the new pods, and no autoscaler is followed.
 * `newPodsStay`: only a change of template brings stable pods back. `ordered`: no pod is updated while another is unready.
 */
export function describeWorkload(style, traits = {}) {
  const base = { style, replicas: 4, ...traits };
  const { replacesPods, newPodsStay, ordered, wholeSteps } = traits;
  const newPods = (step) => (wholeSteps ? 4 : step);
  const scales = !style.toLowerCase().includes('daemon');

  describe(`explorer: ${style}`, () => {
    scenario(
      'gives each step its pods, labels and traffic, and ends with the spec as written',
      { ...base, steps: TWO_STEPS },
      async (run) => {
        await run.reachPause('v2', 2);
        await run.rest();
        expect([count(run, 'v2'), count(run, 'v1'), run.status.canaryWeight]).to.deep.equal([
          newPods(2),
          replacesPods ? 2 : 4,
          50,
        ]);
        const labels = run.store
          .list(PODS)
          .filter((pod) => tagOf(pod) === 'v2')
          .map(({ metadata }) => metadata.labels);
        expect(labels.map((each) => each['rollouts.kruise.io/rollout-batch-id'])).to.have.members(
          wholeSteps ? ['1', '1', '1', '1'] : ['1', '2'],
        );
        for (const each of labels) {
          expect(each['rollouts.kruise.io/rollout-id']).to.equal(run.subStatus.observedRolloutID);
          expect(each['pod-template-hash'] ?? each['controller-revision-hash']).to.equal(run.subStatus.podTemplateHash);
        }
        run.approve();
        await run.expectEnd('v2', { outcomes: ['Promoted'] });
        expect(run.condition('Unheld')).to.equal(undefined);
      },
    );

    scenario(
      'keeps other requests off a header step',
      { ...base, steps: [{ replicas: 1, matches: [HEADER] }] },
      async (run) => {
        await run.reachPause('v2', 1);
        await run.deploy('v1');
        await run.expectEnd('v1', { outcomes: ['RolledBack'] });
      },
    );

    for (const replicas of scales ? [1, 2] : [4]) {
      // With one pod and no surge, Kubernetes itself has a moment with none.
      const gap = replicas === 1 && replacesPods && style !== 'partition';
      scenario(
        `a step that updates all of ${replicas} pods`,
        {
          ...base,
          replicas,
          steps: [
            { replicas: 1, traffic: '10%' },
            { replicas: 4, traffic: '50%' },
          ],
        },
        async (run) => {
          if (gap) run.promises.expectLoss();
          await run.reachPause('v2', 2);
          run.approve();
          await run.expectEnd('v2', { outcomes: ['Promoted'] });
        },
      );
    }

    const ends = {
      abort: (run) => run.abort(),
      revert: (run) => run.deploy('v1'),
      'newer revision': (run) => run.deploy('v3'),
    };
    for (const [name, act] of Object.entries(ends)) {
      scenario(
        `with most pods and 75% of the traffic, on ${name} weight returns as stable regrows`,
        { ...base, steps: [{ replicas: 3, traffic: '75%' }] },
        async (run) => {
          await run.reachPause('v2', 1);
          run.exploreFromHere();
          const canRegrow = !newPodsStay || name === 'revert';
          run.afterWrite = () => {
            const stableReady = run.store.list(PODS).filter((pod) => tagOf(pod) === 'v1' && isReady(pod)).length;
            const backends = run.get('route').spec.rules[0].backendRefs;
            const stableShare = backends.length === 1 ? 100 : backends[0].weight;
            if (canRegrow && count(run, 'v2') > 0)
              expect(stableShare, `stable's share with ${stableReady} pods`).to.be.at.most(25 * (stableReady + 1));
          };
          await act(run);
          await run.rest();
          if (canRegrow) expect(count(run, 'v2')).to.equal(0);
          else if (name === 'abort')
            expect([
              run.condition('Stalled').reason,
              run.simulator.proxy.deliveries().map(({ pod }) => tagOf(pod)),
            ]).to.deep.equal(['RevertNeeded', ['v1']]);
        },
      );
    }

    scenario('a revert replaces a pod that never started', base, async (run) => {
      await run.deploy('missing');
      await run.rest();
      expect(run.condition('Stalled').message).to.include('ImagePullBackOff');
      await run.deploy('v1');
      await run.expectEnd('v1');
    });

    scenario('the manifest is applied again in a pause, and the release keeps its place', base, async (run) => {
      await run.reachPause('v2', 1);
      run.exploreFromHere();
      await run.reapply('workload');
      await run.rest();
      expect([count(run, 'v2'), run.status.currentStepState]).to.deep.equal([newPods(2), 'StepPaused']);
      run.approve();
      await run.expectEnd('v2');
    });

    scenario(
      'status is lost in a pause, and the release restarts at step 1',
      { ...base, steps: TWO_STEPS, strategy: { trafficRoutings: undefined } },
      async (run) => {
        await run.reachPause('v2', 2);
        run.exploreFromHere();
        run.store.setStatus(run.get('rollout'), undefined);
        await run.pausedAt(1);
        await run.rest();
        expect(count(run, 'v2')).to.be.within(newPods(1), newPods(2));
      },
    );

    if (!ordered) {
      scenario('a fix ships although every stable pod is broken and a first attempt failed', base, async (run) => {
        run.promises.expectLoss();
        run.isBroken = (pod) => tagOf(pod) === 'v1';
        await run.sleep(5000);
        await run.deploy('missing');
        await run.sleep(20_000);
        const pushedAt = run.now;
        await run.reachPause('v2', 1);
        expect(run.now - pushedAt, 'less than a progress deadline').to.be.below(300_000);
        run.approve();
        await run.expectEnd('v2');
      });
    }

    if (newPodsStay) {
      scenario('the last stable pod goes for good, and the new pods serve every request', base, async (run) => {
        await run.reachPause('v2', 1);
        run.exploreFromHere();
        run.promises.expectLoss(20_000);
        run.promises.expectExposure(Infinity);
        for (const pod of run.store.list(PODS).filter((each) => tagOf(each) === 'v1'))
          run.simulator.store.delete(PODS, pod.metadata);
        await run.rest();
        run.expectRoutingAsAuthored();
        expect([count(run, 'v2'), run.status.waitingFor.reason]).to.deep.equal([4, 'Approval']);
        expect(run.condition('Stalled').message).to.include('has lost its last stable pod');
      });
    }

    if (scales && !wholeSteps) {
      scenario(
        'an autoscaler moves replicas up and down during a 1% step',
        { ...base, steps: [{ replicas: '1%', traffic: '1%' }] },
        async (run) => {
          await run.reachPause('v2', 1);
          run.exploreFromHere();
          for (const replicas of [6, 3]) {
            // Under a fixed partition, Kubernetes adds new-revision pods before any controller can act.
            if (ordered) run.promises.expectExposure(60_000);
            // Scaling down deletes the highest ordinals, which are the canary. Only a controller that is up and current can take their traffic off in time.
            if (ordered && replicas === 3 && run.disturbed) run.promises.expectLoss(8000);
            await run.author('workload', ({ spec }) => (spec.replicas = replicas));
            await run.rest();
            expect([count(run, 'v2'), count(run, 'v1'), run.status.canaryWeight]).to.deep.equal([
              1,
              replacesPods ? replicas - 1 : replicas,
              1,
            ]);
          }
        },
      );
    }

    if (scales) describeScaling(base);
    describeFailingPods(base);
    describeExits(base);
  });
}
