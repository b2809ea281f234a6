import { expect } from 'chai';
import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { ENDPOINT_SLICES, HTTP_ROUTES, SERVICES } from '../../../src/core/objects/kinds.js';
import { play } from '../../support/explorer/explore.js';
import { catches } from '../../support/explorer/sabotage.js';

/** The controller takes the period of this action for over as soon as it has recorded it. */
const skipping = (resource, action) => (cluster) => {
  const isSkipped = (entry) => entry.resource.startsWith(resource) && entry.action === action;
  const get = (type, name) => {
    const object = cluster.get(type, name);
    if (type !== ROLLOUTS || !object?.status?.graceExpectations?.some(isSkipped)) return object;
    const shown = structuredClone(object);
    shown.status.graceExpectations.find(isSkipped).completed = true;
    return shown;
  };
  return Object.assign(Object.create(cluster), { get });
};

/** Nearly a whole grace period for one kind, and nothing for the others. */
const lateFor = (late) => (kind) => (kind === late ? 1900 : 0);

async function promotion(run) {
  await run.reachPause('v2', 1);
  run.approve();
  await run.expectEnd('v2');
}

const PERIODS = {
  'the pin keeps the first new pods from a proxy that applies it itself': {
    skipped: ['DestinationRule', 'pin'],
    options: {
      provider: 'istioSubset',
      proxyLags: lateFor('DestinationRule'),
      steps: [{ replicas: 2, traffic: '10%' }],
    },
    harm: [2, /v2 gets/],
  },
  "the canary Service's lets the proxy learn of its endpoints before it gets requests": {
    skipped: ['Service/web-canary', 'expose'],
    options: { proxyLags: lateFor('EndpointSlice') },
    harm: [1, /Service\/web-canary has no ready endpoint/],
  },
  'the restored route is in the proxy before the canary Service goes': {
    skipped: ['HTTPRoute', 'restore'],
    options: { proxyLags: lateFor('HTTPRoute') },
    harm: [1, /Service\/web-canary does not exist/],
  },
};

const inProxy = (run, type, name) => run.simulator.proxy.view.get(type, { ...run.name, name });

/** What must hold in the proxy when the controller makes a certain write. No request of the sample depends on these. */
const CONDITIONS = {
  "a step's route has its share in the proxy before its checks and its pause begin": {
    skipped: ['HTTPRoute', 'route'],
    at: ({ patch }) => patch?.body.status?.currentStepState === 'StepPaused',
    holds: (run) => inProxy(run, HTTP_ROUTES, 'web').spec.rules[0].backendRefs.length === 2,
  },
  'the unpinned Service has new pods in the proxy before the pinned ones are replaced': {
    skipped: ['Service/web', 'restore'],
    at: ({ type, patch }) => type.kind === 'Deployment' && patch?.body.spec?.paused === null,
    holds: (run) => inProxy(run, ENDPOINT_SLICES, 'web').endpoints.length === 4,
  },
  'the removed canary Service is out of the proxy before its pods go': {
    skipped: ['Service/web-canary', 'delete'],
    at: ({ verb, type }) => verb === 'delete' && type.kind === 'Deployment',
    holds: (run) => !inProxy(run, SERVICES, 'web-canary'),
  },
};

describe('explorer: what each grace period of a promotion guards', () => {
  for (const [title, { skipped, options, harm }] of Object.entries(PERIODS)) {
    it(title, () => play({ options, script: promotion }));
    catches(harm[0], `${title}, and not without it`, harm[1], { ...options, wrap: skipping(...skipped) }, promotion);
  }

  for (const [title, { skipped, at, holds }] of Object.entries(CONDITIONS))
    it(`${title}, and not without it`, async () => {
      const found = [];
      const script = (run) => {
        run.beforeWrite = (write) => void (at(write) && found.push(holds(run)));
        return promotion(run);
      };
      await play({ script });
      // The oracle for promise 3 may end this run, but only after that write.
      await play({ options: { wrap: skipping(...skipped) }, script }).catch(({ broken }) =>
        expect(broken[0].promise).to.equal(3),
      );
      expect(found).to.deep.equal([true, false]);
    });
});
