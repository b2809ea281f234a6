import { expect } from 'chai';
import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { DEPLOYMENTS, HTTP_ROUTES } from '../../../src/core/objects/kinds.js';
import { withDecisionCache } from '../../support/explorer/decision-cache.js';
import { play, scenario, SIMULATION_TIMEOUT_MS } from '../../support/explorer/explore.js';
import { HEADER, sample, TWO_STEPS } from '../../support/sample.js';

const backend = (name, weight) => ({ group: '', kind: 'Service', name, port: 80, weight });
const onPath = (value) => [{ path: { type: 'PathPrefix', value } }];
const weights = (rule) => Object.fromEntries(rule.backendRefs.map(({ name, weight }) => [name, weight]));
const renamed = (object, name) => JSON.parse(JSON.stringify(object).replaceAll('"web"', `"${name}"`));

/** Another team's Deployment and Service. */
function addNeighbour(manifests) {
  manifests.otherWorkload = renamed(manifests.deployment, 'other');
  manifests.otherService = renamed(manifests.service, 'other');
}

describe('explorer: other writers', () => {
  it('the originals are applied again after any one of our writes', async function () {
    this.timeout(SIMULATION_TIMEOUT_MS);
    const run = (after, which) =>
      play({
        script: async (run) => {
          run.afterWrite = () => run.writes.length === after && run.reapply(which);
          // The user's own write unpins the Service or moves the traffic; requests must still all be served.
          run.promises.expectExposure(Infinity);
          await run.reachPause('v2', 1);
          run.approve();
          await run.expectEnd('v2', { outcomes: ['Promoted'] });
        },
      });
    await withDecisionCache(async () => {
      const { writesInScript } = await run(Infinity);
      for (let after = 1; after < writesInScript; after++)
        for (const which of ['workload', 'service', 'route']) await run(after, which);
    });
  });

  const shared = (manifests) => {
    addNeighbour(manifests);
    manifests.route.spec.rules = [
      { matches: onPath('/old'), filters: [{ type: 'RequestRedirect', requestRedirect: { statusCode: 301 } }] },
      { backendRefs: [backend('web', 70), backend('other', 30)], futureField: { kept: true } },
    ];
  };
  scenario(
    "another team's share, a redirect and unknown fields are kept",
    {
      steps: [
        { replicas: 1, traffic: '25%' },
        { replicas: 1, matches: [HEADER] },
      ],
      edit: shared,
    },
    async (run) => {
      await run.reachPause('v2', 1);
      const [redirect, split] = run.get('route').spec.rules;
      expect(redirect).to.deep.equal(run.authored.route.spec.rules[0]);
      expect([weights(split), split.futureField]).to.deep.equal([
        { web: 105, 'web-canary': 35, other: 60 },
        { kept: true },
      ]);
      run.approve();
      await run.pausedAt(2);
      expect(run.get('route').spec.rules.slice(1).map(weights)).to.deep.equal([
        { web: 70, other: 30 },
        { 'web-canary': 70, other: 30 },
      ]);
      run.approve();
      await run.expectEnd('v2');
    },
  );

  for (const [kind, step] of Object.entries({ weights: { traffic: '50%' }, matches: { matches: [HEADER] } })) {
    scenario(
      `rules are added, reordered and removed during ${kind}`,
      { steps: [{ replicas: 1, ...step }] },
      async (run) => {
        await run.reachPause('v2', 1);
        run.exploreFromHere();
        const added = { matches: onPath('/api'), backendRefs: [backend('web', 7)] };
        await run.author('route', ({ spec }) => spec.rules.push(added) && spec.rules.reverse());
        await run.rest();
        await run.edit('route', ({ spec }) => {
          const ours = spec.rules.findIndex(({ backendRefs }) =>
            backendRefs.every(({ name }) => name === 'web-canary'),
          );
          if (ours >= 0) spec.rules.splice(ours, 1);
        });
        await run.rest();
        expect(run.get('route').spec.rules.filter((rule) => 'web-canary' in weights(rule))).to.have.length(2);
        await run.deploy('v1');
        await run.expectEnd('v1');
      },
    );
  }

  scenario('someone restores the route just before we would: the period still runs', {}, async (run) => {
    await run.reachPause('v2', 1);
    run.exploreFromHere();
    await run.edit('route', (draft) =>
      Object.assign(draft, {
        spec: run.authored.route.spec,
        metadata: { ...draft.metadata, annotations: undefined },
      }),
    );
    await run.deploy('v1');
    await run.expectEnd('v1');
  });

  const twoRollouts = (manifests) => {
    addNeighbour(manifests);
    manifests.route.spec.rules[0].backendRefs = [backend('web', 1), backend('other', 1)];
    manifests.otherRollout = renamed(
      sample({ steps: [{ replicas: 1, traffic: '10%', pause: { duration: 12 } }] }).rollout,
      'other',
    );
    manifests.otherRollout.spec.strategy.canary.trafficRoutings[0].gateway.httpRouteName = 'web';
  };
  for (const first of ['web', 'other']) {
    scenario(
      `two Rollouts share a rule, and ${first} ends first`,
      { steps: TWO_STEPS, edit: twoRollouts },
      async (run) => {
        const other = { ...run.name, name: 'other' };
        const shares = () => {
          const all = weights(run.get('route').spec.rules[0]);
          const total = Object.values(all).reduce((sum, weight) => sum + weight);
          return Object.fromEntries(Object.entries(all).map(([name, weight]) => [name, (100 * weight) / total]));
        };
        await run.reachPause('v2', 1);
        run.exploreFromHere();
        await run.simulator.edit(ROLLOUTS, other, ({ spec }) => delete spec.strategy.canary.steps[0].pause);
        await run.simulator.edit(
          DEPLOYMENTS,
          other,
          ({ spec }) => (spec.template.spec.containers[0].image = 'other:next'),
        );
        await run.rest();
        run.approve();
        await run.rest();
        expect(shares()).to.deep.equal({ web: 25, 'web-canary': 25, other: 45, 'other-canary': 5 });
        const finish = {
          web: () => run.approve(),
          other: () =>
            run.simulator.edit(ROLLOUTS, other, ({ spec }) => (spec.strategy.canary.steps[0].pause = { duration: 0 })),
        };
        await finish[first]();
        await run.rest();
        expect(shares()).to.deep.equal(
          first === 'web' ? { web: 50, other: 45, 'other-canary': 5 } : { web: 25, 'web-canary': 25, other: 50 },
        );
        await finish[first === 'web' ? 'other' : 'web']();
        await run.expectEnd('v2');
      },
    );
  }

  describe('a gateway that', () => {
    const reporting = (conditions) => (store) => {
      for (const route of store.list(HTTP_ROUTES)) {
        store.setStatus(route, {
          parents: conditions
            ? [{ parentRef: route.spec.parentRefs[0], conditions: conditions(route.metadata.generation) }]
            : [],
        });
      }
    };
    const release = async (run, gateway) => {
      run.simulator.controlPlane.gateway = gateway;
      await run.deploy('v2');
      await run.until('the route', ({ canaryWeight }) => canaryWeight > 0);
      run.exploreFromHere();
    };

    scenario('accepts late is waited for', {}, async (run) => {
      const { gateway } = run.simulator.controlPlane;
      await release(run, () => undefined);
      await run.sleep(60_000);
      expect([run.status.waitingFor.reason, run.status.currentStepState]).to.deep.equal([
        'RouteStatus',
        'StepTrafficRouting',
      ]);
      gateway(run.store);
      await run.pausedAt(1);
    });

    scenario('rejects stops the step, but not a rollback', {}, async (run) => {
      await release(
        run,
        reporting((observedGeneration) => [
          { type: 'Accepted', status: 'False', reason: 'UnsupportedValue', observedGeneration },
        ]),
      );
      await run.rest();
      expect(run.condition('Stalled')).to.include({ status: 'True', reason: 'RouteRejected' });
      expect(run.status.message).to.include('UnsupportedValue');
      await run.deploy('v1');
      await run.expectEnd('v1');
    });

    const vague = {
      'omits observedGeneration': () => [{ type: 'Accepted', status: 'True' }],
      'writes no status': undefined,
    };
    for (const [what, conditions] of Object.entries(vague)) {
      scenario(`${what} is given the period alone, visibly`, {}, async (run) => {
        await release(run, reporting(conditions));
        await run.until('the caveat', ({ message }) => message.includes('on time alone: gateway sandbox reports no'));
        await run.pausedAt(1);
      });
    }
  });
});
