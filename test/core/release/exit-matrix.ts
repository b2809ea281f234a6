import { expect } from 'chai';
import { ACTORS } from '../../support/explorer/actors.js';
import { sampledScenario, scenario } from '../../support/explorer/explore.js';
import { numberFrom, SEED } from '../../support/explorer/seed.js';

const leavingRoute = (run) =>
  run.options.shared
    ? run.finalising('LeaveTrafficRouting', 'TrafficRouting')
    : run.finalising('FinalisingStepRouteTrafficToStable');

/** Where a release can be when something happens. `promoted` says that the workload has been resumed on v2. */
const MOMENTS = {
  'at once after the hold': { reach: (run) => run.deploy('v2'), unannounced: true },
  'while pods start': {
    reach: async (run) => {
      await run.deploy('v2');
      await run.until('new pods', () => run.tags().includes('v2'));
    },
  },
  'in a pause': { reach: (run) => run.reachPause('v2', 1) },
  'as a success begins': {
    pinned: true,
    reach: async (run) => {
      await run.reachPause('v2', 1);
      run.approve();
      await run.aboutToResume();
    },
  },
  'late in a success': {
    promoted: true,
    reach: async (run) => {
      await run.reachPause('v2', 1);
      run.approve();
      await leavingRoute(run);
    },
  },
  'in an abort': {
    aborted: true,
    reach: async (run) => {
      await run.reachPause('v2', 1);
      await run.abort();
      await leavingRoute(run);
    },
  },
  'in a rollback': {
    reverted: true,
    reach: async (run) => {
      await run.reachPause('v2', 1);
      await run.deploy('v1');
      await leavingRoute(run);
    },
  },
  'in a hand-back': {
    disabled: true,
    reach: async (run) => {
      await run.reachPause('v2', 1);
      await run.disable();
      await run.until(
        'the first period',
        ({ phase, waitingFor }) =>
          phase === 'Disabling' && ['GracePeriod', 'TrafficRouting'].includes(waitingFor?.reason),
      );
    },
  },
};

function expectLeft(run, { aborted, reverted }) {
  if (aborted && run.options.newPodsStay) return run.rest().then(() => run.expectRoutingAsAuthored());
  return run.expectEnd(aborted || reverted ? 'v1' : 'v2', { held: aborted });
}

const EVENTS = {
  'a revert': {
    applies: ({ reverted }) => !reverted,
    act: async (run, { promoted }) => {
      await run.deploy('v1');
      if (promoted) await run.pausedAt(1).then(() => run.approve());
      await run.expectEnd('v1');
    },
  },
  'a newer revision': {
    act: async (run, { disabled }) => {
      await run.deploy('v3');
      if (disabled) {
        run.promises.permitAll();
        return run.expectEnd('v3');
      }
      await run.pausedAt(1);
      await run.rest();
      if (!run.options.newPodsStay) expect(new Set(run.tags()).size).to.equal(2);
      expect(run.tags()).to.include('v3');
    },
  },
  'an abort': {
    applies: ({ aborted, reverted, unannounced }) => !aborted && !reverted && !unannounced,
    act: async (run, { promoted }) => {
      await run.abort();
      if (promoted || !run.options.newPodsStay) return run.expectEnd(promoted ? 'v2' : 'v1', { held: !promoted });
      await run.rest();
      expect([run.status.canaryWeight, run.tags()[0]]).to.deep.equal([0, 'v1']);
    },
  },
  'promote-now': {
    applies: ({ unannounced, disabled, reverted }) => !unannounced && !disabled && !reverted,
    act: async (run, { aborted }) => {
      await (aborted ? run.annotate('promote', run.revision) : run.promote());
      if (!aborted) return run.expectEnd('v2');
      await run.rest();
      expect(run.status.phase).to.equal('Degraded');
    },
  },
  disabling: {
    applies: ({ disabled }) => !disabled,
    act: async (run, moment) => {
      await run.disable();
      await expectLeft(run, moment);
      expect(run.status.phase).to.equal('Disabled');
    },
  },
  enabling: {
    applies: ({ disabled }) => disabled,
    act: async (run) => {
      await run.disable(false);
      run.promises.expectExposure(10_000);
      await run.pausedAt(1);
    },
  },
  deletion: {
    act: async (run, moment) => {
      run.delete('rollout');
      await expectLeft(run, moment);
      expect(run.get('rollout')).to.equal(undefined);
    },
  },
};

const LASTS_MS = [100, 3000, 30_000];

/** Whatever was under way ends as it would have. */
async function finish(run, moment) {
  await run.rest();
  if (moment.aborted && run.options.newPodsStay)
    return expect(run.condition('Stalled').reason).to.equal('RevertNeeded');
  if (moment.aborted || moment.reverted || moment.disabled) return expectLeft(run, moment);
  if (run.status.waitingFor?.reason === 'Approval') run.approve();
  await run.expectEnd('v2', { outcomes: ['Promoted'] });
}

/** Everything else that happens in a cluster, at every moment. The seed says for how long. */
function describeActors(options) {
  for (const [when, moment] of Object.entries(MOMENTS)) {
    for (const [what, { applies = () => true, begin }] of Object.entries(ACTORS)) {
      if (!applies(options)) continue;
      sampledScenario(`${what} ${when}`, options, async (run) => {
        await moment.reach(run);
        run.exploreFromHere();
        const end = await begin(run);
        await run.sleep(LASTS_MS[numberFrom(`${SEED} ${what} ${when} ${options.style}`) % LASTS_MS.length]);
        end?.();
        await finish(run, moment);
      });
    }
  }
}

/** Every event at every moment, for one kind and style of workload. */
export function describeExits(options) {
  if (!options.shared) describeActors(options);
  for (const [when, moment] of Object.entries(MOMENTS)) {
    for (const [what, { applies = () => true, act }] of Object.entries(EVENTS)) {
      if (!applies(moment) || (options.shared && moment.pinned)) continue;
      (options.style === 'canary' ? scenario : sampledScenario)(`${what} ${when}`, options, async (run) => {
        await moment.reach(run);
        run.exploreFromHere();
        await act(run, moment);
      });
    }
  }
}
