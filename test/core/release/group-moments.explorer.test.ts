import { sampledScenario } from '../../support/explorer/explore.js';
import { FALLIBLE, group } from '../../support/explorer/group/group-run.js';

// Something happens to `api` at each moment of its group's release. The oracles judge what the others make of it.

const approvals =
  (...rounds) =>
  async (run) => {
    for (const names of rounds) await run.approveAtRest(...names.map((name) => run[name]));
    await run.rest();
  };
const ALL = ['web', 'api', 'worker'];
const OTHERS = ['web', 'worker'];

const MOMENTS = {
  'as the release begins': (run) => run.sleep(100),
  'while the others wait for it at a step': approvals(OTHERS),
  'while it waits at a step': approvals(['api', 'web']),
  'as the last approval of a step is given': async (run) => {
    await approvals(['api', 'web'])(run);
    run.worker.approve();
  },
  'while the others wait for it to be promoted': approvals(ALL, OTHERS),
  'while it waits to be promoted': approvals(ALL, ['api', 'web']),
  'as the promotions begin': async (run) => {
    await approvals(ALL)(run);
    await run.approveAtRest(...run.members);
    await run.until('a promotion', () => run.members.some(({ exit }) => exit === 'Success'));
  },
};

const andLater = (first, second) => async (api, run) => {
  await first(api);
  await run.sleep(8000);
  await second(api, run);
};
const abort = (api) => api.abort();

const ACTIONS = {
  'is aborted': abort,
  'is reverted': (api) => api.revert(),
  'fails a check': async (api, run) => {
    await run.until('a new pod', () => api.readyNewPod);
    api.failCheck();
  },
  'fails its BeforePromotion hook': async (api) => {
    api.failHook();
    await api.promote();
  },
  'is aborted and retried alone': andLater(abort, (api) => api.retry()),
  'is aborted and retried with the rest': andLater(abort, async (_api, run) => {
    for (const member of run.members) await member.retry();
  }),
  'gets a newer revision': (api) => api.deploy('v3'),
  'is promoted': (api) => api.promote(),
  'jumps back': (api) => api.jump(1),
  'is deleted': (api) => api.delete(),
  'loses its workload': (api) => api.delete(api.type),
  'is disabled': (api) => api.disable(),
  'leaves the group': (api) => api.label(undefined),
  'is scaled to 0 and back': andLater(
    (api) => api.scale(0),
    (api) => api.scale(3),
  ),
};

/** The options for `api`, what the first upgrade does to it, and how it joins. */
const ARRIVALS = {
  'gets its template': [{}, () => undefined, (api) => api.deploy('v2')],
  'gets its label': [{ group: '' }, (api) => api.deploy('v2'), (api) => api.label('shop')],
  'gets its Rollout': [
    { unmanaged: true },
    () => undefined,
    andLater(
      (api) => api.createRollout(),
      (api) => api.deploy('v2'),
    ),
  ],
};

/** A run with three Rollouts is costly, so a sample plays fewer of these than of another matrix. */
const ONE_IN = 12;

function atEachMoment(title, api, begin, act) {
  for (const [moment, reach] of Object.entries(MOMENTS)) {
    const script = async (run) => {
      await run.web.deploy('v2');
      await begin(run.api);
      await run.worker.deploy('v2');
      await reach(run);
      run.exploreFromHere();
      await act(run.api, run);
      await run.rest();
      run.exploreUpToHere();
      await run.finish();
    };
    sampledScenario(`${title} ${moment}`, group({ api }, { races: true }), script, ONE_IN);
  }
}

describe('explorer: a member of a group', () => {
  for (const [title, act] of Object.entries(ACTIONS))
    atEachMoment(title, title.startsWith('fails') ? FALLIBLE : {}, (api) => api.deploy('v2'), act);
  for (const [title, [api, begin, join]] of Object.entries(ARRIVALS)) atEachMoment(title, api, begin, join);
});
