import { expect } from 'chai';
import { TRAFFIC_ROUTINGS } from '../../../src/core/api/traffic-routing.js';
import { ApiError } from '../../../src/core/objects/api-error.js';
import { PODS } from '../../../src/core/objects/kinds.js';
import { play, SIMULATION_TIMEOUT_MS } from '../../support/explorer/explore.js';
import { shareRouting } from '../../support/traffic-routing.js';

const MINUTE_MS = 60_000;
const isStatus = ({ patch }) => patch?.subresource === 'status';

async function writesIn(run, ms) {
  const before = run.writes.length;
  await run.sleep(ms);
  return run.writes.length - before;
}

/** As a policy does that puts a request's id in its answer. */
function refuse(run, refused) {
  let count = 0;
  run.expectedError = /denied/;
  run.beforeWrite = (write) => {
    if (!isStatus(write) && refused(write)) throw new ApiError(403, 'Forbidden', `denied, request ${++count}`);
  };
}

describe('explorer: a write that a policy refuses with a new text each time', () => {
  const TARGETS = [
    ['canary', 'Service'],
    ['canary', 'Deployment'],
    ['canary', 'HTTPRoute'],
    ['canary', 'Pod'],
    ['partition', 'ReplicaSet'],
    ['statefulSet', 'StatefulSet'],
  ];
  for (const [style, kind] of TARGETS) {
    it(`backs off for a ${kind}, is named in status, and goes on when allowed`, async () => {
      const script = async (run) => {
        refuse(run, ({ type }) => type.kind === kind);
        await run.deploy('v2');
        await run.until('the refusal', ({ waitingFor }) => waitingFor?.reason === 'WriteRefused');
        expect(await writesIn(run, MINUTE_MS), 'writes in the first minute').to.be.within(5, 25);
        expect(await writesIn(run, MINUTE_MS), 'writes in the second').to.be.within(2, 5);
        expect(run.condition('Stalled').message).to.include(`${kind}/web`).and.include('denied');
        run.beforeWrite = undefined;
        await run.pausedAt(1);
        run.approve();
        await run.expectEnd('v2');
      };
      await play({ options: { style, steps: [{ replicas: 1, traffic: '50%' }] }, script });
    });
  }

  it('does not delay an abort', async () => {
    const script = async (run) => {
      await run.reachPause('v2', 1);
      refuse(run, ({ type, patch }) => type.kind === 'HTTPRoute' && JSON.stringify(patch).includes('"weight":90'));
      run.approve();
      await run.sleep(3 * MINUTE_MS);
      await run.abort();
      await run.sleep(100);
      expect(run.get('route').spec).to.deep.equal(run.authored.route.spec);
      await run.expectEnd('v1', { held: true });
    };
    const steps = ['20%', '90%'].map((traffic) => ({ replicas: 1, traffic }));
    await play({ options: { steps }, script });
  });

  it('backs off for a TrafficRouting too, whose status explains it as a Rollout does', async () => {
    const script = async (run) => {
      refuse(run, ({ type }) => type.kind === 'VirtualService');
      await run.deploy('v2');
      await run.sleep(2 * MINUTE_MS);
      expect(await writesIn(run, MINUTE_MS)).to.be.within(2, 8);
      const { waitingFor, conditions, message } = run.store.get(TRAFFIC_ROUTINGS, run.name).status;
      expect(waitingFor).to.include({ reason: 'WriteRefused', resource: 'VirtualService/web' });
      expect(conditions[0]).to.include({ type: 'Stalled', status: 'True', message });
      expect(run.status.message).to.include('TrafficRouting/web').and.include('denied');
      run.beforeWrite = undefined;
      await run.pausedAt(1);
      run.approve();
      await run.expectEnd('v2');
    };
    await play({ options: { provider: 'istioSubset', edit: shareRouting }, script });
  });
});

describe('explorer: a write that a webhook undoes', () => {
  it('backs off, and is named in status', async () => {
    let undoing = true;
    const wrap = (cluster) =>
      Object.assign(Object.create(cluster), {
        write: async (write) => (undoing && write.type.kind === 'HTTPRoute' ? undefined : cluster.write(write)),
      });
    const script = async (run) => {
      run.expectedError = /undoes it/;
      await run.deploy('v2');
      await run.until('the failure', ({ message }) => message.includes('undoes it'));
      await run.sleep(MINUTE_MS);
      expect(await writesIn(run, MINUTE_MS)).to.be.within(1, 4);
      undoing = false;
      await run.pausedAt(1);
      run.approve();
      await run.expectEnd('v2');
    };
    await play({ options: { wrap }, script });
  });
});

describe('explorer: a step that adds more than a hundred pods', () => {
  for (const style of ['canary', 'blueGreen']) {
    it(`${style}: labels each with its step, with no error`, async function () {
      this.timeout(SIMULATION_TIMEOUT_MS);
      const script = async (run) => {
        await run.reachPause('v2', 2);
        const batches = run.store
          .list(PODS)
          .map(({ metadata }) => metadata.labels['rollouts.kruise.io/rollout-batch-id']);
        expect(['1', '2'].map((step) => batches.filter((batch) => batch === step).length)).to.deep.equal([3, 107]);
      };
      const steps = [3, 110].map((replicas) => ({ replicas }));
      await play({ options: { style, steps, replicas: 111, strategy: { trafficRoutings: undefined } }, script });
    });
  }
});
