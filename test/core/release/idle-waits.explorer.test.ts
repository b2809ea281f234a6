import { expect } from 'chai';
import { TRAFFIC_ROUTINGS } from '../../../src/core/api/traffic-routing.js';
import { ApiError } from '../../../src/core/objects/api-error.js';
import { play } from '../../support/explorer/explore.js';
import { RecordingExternal } from '../../support/explorer/external.js';
import { shareRouting } from '../../support/traffic-routing.js';

const STALLED = { type: 'Stalled', status: 'True', reason: 'ProgressDeadlineExceeded' };
const strategy = { progressDeadlineSeconds: 30 };

describe('explorer: a wait outside a release is held to the deadline', () => {
  it('for the Cleanup hook of a Rollout that is deleted at rest', async () => {
    const hooks = [{ name: 'cleanup', when: 'Cleanup', url: 'http://hook.shop.svc' }];
    const script = async (run) => {
      run.external.refuses = () => true;
      run.delete('rollout');
      await run.sleep(40_000);
      expect(run.condition('Stalled')).to.include(STALLED);
    };
    await play({
      options: { strategy: { ...strategy, hooks }, external: (run) => new RecordingExternal(run) },
      script,
    });
  });

  it('for an adoption that keeps failing', async () => {
    const script = async (run) => {
      run.expectedError = /is down/;
      run.beforeWrite = ({ patch }) => {
        if (!patch?.subresource) throw new ApiError(500, 'InternalError', 'a webhook is down');
      };
      await run.edit('workload', ({ metadata }) => delete metadata.labels);
      await run.sleep(40_000);
      expect(run.condition('Stalled')).to.include(STALLED);
      run.beforeWrite = undefined;
      await run.expectEnd('v1');
    };
    await play({ options: { strategy }, script });
  });

  it('for the member of a TrafficRouting that is being deleted', async () => {
    const script = async (run) => {
      await run.reachPause('v2', 1);
      run.store.delete(TRAFFIC_ROUTINGS, run.name);
      await run.rest();
      const { conditions, waitingFor } = run.store.get(TRAFFIC_ROUTINGS, run.name).status;
      expect(conditions[0]).to.include(STALLED);
      expect(waitingFor.resource).to.equal('Rollout/web');
    };
    await play({ options: { provider: 'istioSubset', edit: shareRouting }, script });
  });
});
