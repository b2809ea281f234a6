import { group, routedGroup } from '../../support/explorer/group/group-run.js';
import { STEPS } from '../../support/explorer/group/member.js';
import { catches, distorting } from '../../support/explorer/sabotage.js';

/** The controller sees each Rollout of a group as `distort` leaves it, or not at all if that returns false. */
const seeing = (distort) => ({
  wrap: (cluster) => {
    const find = (type, key) => {
      const found = cluster.find(type, key);
      return key.includes('sluice.dev/group')
        ? structuredClone(found).filter((each) => distort(each) !== false)
        : found;
    };
    return Object.assign(Object.create(cluster), { find });
  },
});
const blind = seeing(() => false);
const changingLists = (change) =>
  seeing(({ metadata, status }) => {
    for (const each of [status?.position ?? {}, ...(status?.history ?? [])]) change(each, metadata.name);
  });

async function approveWeb(run) {
  await run.upgrade('v2');
  await run.approveAtRest(run.web);
}

async function abortApi(run) {
  await run.upgrade('v2');
  await run.rest();
  await run.api.abort();
  await run.rest();
}

describe("the oracle for a group's steps catches a controller that", () => {
  const caught = catches.bind(undefined, 'to move in step');
  const samePods = { routed: true, steps: STEPS.map((step) => ({ ...step, replicas: 1 })) };
  caught('adds pods early', /web has 2 new pods, and may be at step 1/, group({}, blind), approveWeb);
  caught('adds traffic early', /web has 50% of the traffic/, group({ web: samePods }, blind), approveWeb);
  caught('promotes early', /web is promoted/, group({ web: { steps: [STEPS[0]] } }, blind), approveWeb);

  const unpassed = seeing(({ status }) => void delete status?.position?.passed);
  caught('lets members wait for each other', /waits for ever/, group({}, unpassed), async (run) => {
    await run.upgrade('v2');
    await run.approveAtRest(...run.members);
  });
});

describe("the oracle for a group's failures catches a controller that", () => {
  const caught = catches.bind(undefined, 'to fail together');
  const deaf = changingLists((each) => delete each.members);
  caught('ignores a failure', /the failure of api never reaches web/, group({}, deaf), abortApi);

  caught('goes on after a failure', /goes on, although api has failed/, group({}, deaf), async (run) => {
    await run.upgrade('v2');
    await run.approveAtRest(run.web, run.worker);
    await run.api.abort();
  });

  const misnaming = seeing(({ metadata, status }) => {
    if (status?.position?.members) metadata.name = 'cart';
  });
  caught('names another member', /says that cart was aborted, but api/, group({}, misnaming), abortApi);

  // With no history, a release looks like the one before it.
  const forgetful = (cluster) => {
    const get = (type, name) => {
      const object = cluster.get(type, name);
      if (type.kind !== 'Rollout' || name.name !== 'web' || !object?.status?.history) return object;
      return { ...object, status: { ...object.status, history: undefined } };
    };
    return Object.assign(Object.create(cluster), { get });
  };
  caught(
    'aborts a retry for an old failure',
    /not of this release's time/,
    group({}, { wrap: forgetful }),
    async (run) => {
      await abortApi(run);
      await run.web.retry();
    },
  );
});

describe("the oracle for a group's requests catches a controller that", () => {
  const wrap = distorting('HTTPRoute', ({ metadata, spec }) => {
    if (metadata.name === 'api') spec.rules[0].backendRefs.at(-1).name = 'nowhere';
  });
  catches(1, 'misroutes one member', /requests to api are lost/, routedGroup({}, { wrap }), (run) => run.upgrade('v2'));
});
