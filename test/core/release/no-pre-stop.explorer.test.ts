import { expect } from 'chai';
import { ACTORS } from '../../support/explorer/actors.js';
import { expectDrainedBeforeDeletion } from '../../support/explorer/drained.js';
import { play, repeatedScenario, sampledScenario, scenario } from '../../support/explorer/explore.js';
import { isHeld } from '../../support/explorer/promises/true-state.js';
import { PROVIDERS } from '../../support/providers.js';
import { strategyIn } from '../../support/sample.js';

const GRACE_MS = 2000;
const WHOLE = { replicas: '100%', traffic: '100%' };
const STEPS = [{ replicas: 1, traffic: '20%' }, { replicas: '100%', traffic: '100%' }, WHOLE];

/** The sample's route stays, and stands for the Service's clients. */
function byService({ rollout }) {
  delete strategyIn(rollout).trafficRoutings[0].gateway;
}

const SETUPS = {
  'canary style with a whole last step': { style: 'canary', steps: STEPS },
  'blue-green': { style: 'blueGreen', steps: STEPS.slice(0, 2) },
  'a blue-green CloneSet': { style: 'blueGreenCloneSet', steps: STEPS.slice(0, 2) },
  'blue-green by Service': { style: 'blueGreen', steps: [{ replicas: 1, traffic: '0%' }, WHOLE], edit: byService },
};

const paused = (step) => (run) => run.reachPause('v2', step);
const approved = async (run) => {
  await run.reachPause('v2', 2);
  run.approve();
};
const during = (step) => async (run) => {
  await approved(run);
  await run.finalising(step);
};

const MOMENTS = {
  'the first step': paused(1),
  'all traffic on the new pods': paused(2),
  'the switch of the stable Service': during('SwitchStableService'),
};

const EXITS = {
  'a promotion': async (run) => {
    await run.promote();
    await run.expectEnd('v2', { outcomes: ['Promoted'] });
  },
  'an abort': async (run) => {
    await run.abort();
    await run.rest();
    // A late cache can let the promotion go first.
    if (run.status.phase === 'Degraded' || !run.disturbed) await run.expectEnd('v1', { held: true });
  },
  'a revert': async (run) => {
    await run.deploy('v1');
    await run.expectEnd('v1', { outcomes: ['RolledBack'] });
  },
  'a newer revision': async (run) => {
    await run.deploy('v3');
    await run.pausedAt(1);
    await run.promote();
    await run.expectEnd('v3');
  },
  /** Resolves to when Kubernetes began to replace the pods by itself. */
  'a deletion': async (run) => {
    run.delete('rollout');
    await run.until('the hand-back', () => !isHeld(run.get('workload')));
    const handedBackAt = run.now;
    run.promises.expectLoss();
    await run.expectEnd('v2');
    return handedBackAt;
  },
};

function exitAt(reach, exit) {
  return async (run) => {
    await reach(run);
    run.exploreFromHere();
    const until = await exit(run);
    const deleted = expectDrainedBeforeDeletion(run, GRACE_MS, until);
    if (!until) expect(deleted, 'pods deleted').to.be.above(0);
  };
}

describe('a promotion with whole sides, beside other writers', () => {
  for (const [setup, options] of Object.entries(SETUPS).filter(([, { style }]) => style !== 'blueGreenCloneSet')) {
    const steps =
      options.style === 'canary' ? ['SwitchStableService', 'SwitchStableServiceToPromoted', 'DrainCanaryService'] : [];
    for (const step of [...steps, ...(options.edit || steps[0] ? [] : ['SwitchStableService']), 'RestoreStableService'])
      for (const [actor, { begin }] of Object.entries(ACTORS))
        sampledScenario(`${setup}: ${actor} in ${step}`, options, async (run) => {
          await during(step)(run);
          run.exploreFromHere();
          const end = await begin(run);
          await run.sleep(20_000);
          await end?.();
          await run.expectEnd('v2', { outcomes: ['Promoted'] });
        });
  }
});

describe('pods that exit at once, under faults', () => {
  for (const [setup, chosen] of Object.entries(SETUPS)) {
    const options = { ...chosen, preStop: 0 };
    const test = chosen.style === 'blueGreenCloneSet' ? sampledScenario : repeatedScenario;
    for (const [moment, reach] of Object.entries(MOMENTS)) {
      // By Service, that switch is the second step's.
      if (chosen.edit && reach === MOMENTS['the switch of the stable Service']) continue;
      for (const [exit, take] of Object.entries(EXITS))
        test(`${setup}: ${exit} at ${moment}`, options, exitAt(reach, take));
    }

    scenario(
      `${setup}: a release from its first step to its end`,
      options,
      exitAt(approved, async (run) => {
        await run.expectEnd('v2', { outcomes: ['Promoted'] });
      }),
    );

    test(
      `${setup}: a promotion before the first step`,
      options,
      exitAt(async (run) => {
        await run.deploy('v2');
        await run.until('the release', ({ position }) => position);
      }, EXITS['a promotion']),
    );

    const resumed = async (run) => {
      await approved(run);
      await run.until('the resume', () => !isHeld(run.get('workload')));
    };
    test(
      `${setup}: a deletion once the workload is resumed`,
      options,
      exitAt(resumed, async (run) => {
        run.delete('rollout');
        await run.expectEnd('v2');
      }),
    );
    test(
      `${setup}: a newer revision once the workload's pods are replaced`,
      options,
      exitAt(async (run) => {
        await approved(run);
        // Until a CloneSet has taken the new revision as its current one, it can only go back to the old.
        await run.until('the old pods to go', () => {
          const { currentRevision, updateRevision } = run.get('workload').status;
          return !run.tags().includes('v1') && currentRevision === updateRevision;
        });
      }, EXITS['a newer revision']),
    );
  }

  for (const style of ['canary', 'blueGreen']) {
    const options = { style, preStop: 0, steps: [{ replicas: 1 }, WHOLE] };
    for (const exit of ['an abort', 'a promotion'])
      repeatedScenario(`${style}: ${exit} at a step that only counts pods`, options, exitAt(paused(1), EXITS[exit]));

    for (const provider of Object.keys(PROVIDERS).filter((each) => each !== 'httpRoute')) {
      it(`${style}: an abort and a promotion with ${provider}`, () =>
        play({
          options: { style, provider, preStop: 0, steps: [STEPS[0], WHOLE] },
          script: async (run) => {
            await run.reachPause('v2', 1);
            await EXITS['an abort'](run);
            await run.reachPause('v3', 1);
            await run.promote();
            await run.expectEnd('v3');
          },
        }));
    }
  }

  it('says in status that a Rollout with no whole last step may lose requests, until it has one', () =>
    play({
      options: { preStop: 0 },
      script: async (run) => {
        expect(run.condition('MayLoseRequests').message).to.match(/no preStop delay.*replicas: 100% and traffic: 100%/);
        await run.edit('rollout', (rollout) => strategyIn(rollout).steps.splice(0, 1, WHOLE));
        await run.rest();
        expect(run.condition('MayLoseRequests')).to.equal(undefined);
      },
    }));
});
