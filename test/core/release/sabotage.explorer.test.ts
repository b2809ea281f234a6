import { expect } from 'chai';
import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { removeCanaryService, restoreRoutes, restoreStableService } from '../../../src/core/release/exit-steps.js';
import { EXITS } from '../../../src/core/release/exits.js';
import { explore, SIMULATION_TIMEOUT_MS } from '../../support/explorer/explore.js';

const promotion = async (run) => {
  await run.reachPause('v2', 1);
  run.approve();
  await run.expectEnd('v2');
};

const rollback = async (run) => {
  await run.reachPause('v2', 1);
  await run.deploy('v1');
  await run.expectEnd('v1');
};

/** The grace entries never reach the API server: each process keeps its own. */
function graceInMemory(cluster) {
  let graceExpectations;
  const get = (type, name) => {
    const object = cluster.get(type, name);
    return type === ROLLOUTS && object?.status
      ? { ...object, status: { ...object.status, graceExpectations } }
      : object;
  };
  const write = async (request) => {
    const status = request.patch?.body.status;
    if (!status || !('graceExpectations' in status)) return cluster.write(request);
    const { graceExpectations: entries, ...stored } = status;
    await cluster.write({ ...request, patch: { ...request.patch, body: { ...request.patch.body, status: stored } } });
    graceExpectations = entries ?? undefined;
  };
  return Object.assign(Object.create(cluster), { get, write });
}

const failureOf = (exploring) =>
  exploring.then(
    () => expect.fail('the explorer found nothing'),
    (error) => error,
  );

async function withSwapped(exit, steps, script) {
  const order = EXITS.secondWorkload[exit];
  const [first, second] = steps.map((step) => order.indexOf(step));
  const swap = () => ([order[first], order[second]] = [order[second], order[first]]);
  swap();
  try {
    return await failureOf(explore({ script }));
  } finally {
    swap();
  }
}

describe('the explorer reports the broken promise', function () {
  this.timeout(SIMULATION_TIMEOUT_MS);

  it('when the grace store is kept in memory only', async () => {
    const script = async (run) => {
      await run.reachPause('v2', 1);
      run.exploreFromHere();
      await run.deploy('v1');
      await run.expectEnd('v1');
    };
    const { message } = await failureOf(
      explore({ options: { wrap: graceInMemory }, script }, ({ kind }) => kind === 'crash after'),
    );
    expect(message).to.match(/^with crash after at write \d+: promise 3 is broken/);
  });

  it('when the canary Service goes before the route is restored', async () => {
    const { broken } = await withSwapped('Success', [restoreRoutes, removeCanaryService], promotion);
    expect(broken[0]).to.include({ promise: 1 });
  });

  it('when a rollback unpins the stable Service before the new pods are gone', async () => {
    const { broken } = await withSwapped('Rollback', [restoreRoutes, restoreStableService], rollback);
    expect(broken[0]).to.include({ promise: 2 });
  });

  it('when the proxy is later than the grace period', async () => {
    const { broken } = await failureOf(
      explore({ options: { proxyLags: (kind) => (kind === 'HTTPRoute' ? 2500 : 0) }, script: promotion }),
    );
    expect(broken[0].detail).to.include('requests are lost');
  });
});
