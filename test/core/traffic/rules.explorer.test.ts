import { expect } from 'chai';
import { ENDPOINT_SLICES } from '../../../src/core/objects/kinds.js';
import { proxyRules } from '../../../src/simulator/routes.js';
import { ALB_ACTION } from '../../support/providers.js';
import { HEADER } from '../../support/sample.js';
import { playOnce } from './play-once.js';

const RECORD = 'undo.sluice.dev/web';
const WEIGHT = { replicas: 1, traffic: '20%' };
const MATCH = { replicas: 1, matches: [HEADER] };
const backend = (name, weight) => ({ group: '', kind: 'Service', name, port: 80, weight });
const onPath = (value, ...backendRefs) => ({ matches: [{ path: { type: 'PathPrefix', value } }], backendRefs });
const withRule = (rule) => ({ edit: ({ route }) => route.spec.rules.push(rule) });
const PREVIEW = onPath('/preview', backend('web-canary', 1));
const rulesOf = (run) => run.get('route').spec.rules;

async function expectRollback(run) {
  await run.deploy('v1');
  await run.expectEnd('v1');
}

describe("a canary backend of the user's own, beside the stable one", () => {
  const inList = (list) => (route) => {
    const [stable] = list(route);
    const canary = JSON.stringify(stable).replace('"base"', '"canary"');
    list(route).push({
      ...JSON.parse(canary.includes('canary') ? canary : canary.replace('"web"', '"web-canary"')),
      weight: 1,
    });
    stable.weight = 9;
  };
  const PROVIDERS = {
    httpRoute: inList(({ spec }) => spec.rules[0].backendRefs),
    grpcRoute: inList(({ spec }) => spec.rules[0].backendRefs),
    istioHost: inList(({ spec }) => spec.http[0].route),
    istioSubset: inList(({ spec }) => spec.http[0].route),
    traefik: inList(({ spec }) => spec.weighted.services),
    contour: inList(({ spec }) => spec.routes[0].services),
    apisix: inList(({ spec }) => spec.http[0].backends),
    awsAlb: ({ metadata: { annotations } }) => {
      const action = JSON.parse(annotations[ALB_ACTION]);
      inList(({ forwardConfig }) => forwardConfig.targetGroups)(action);
      annotations[ALB_ACTION] = JSON.stringify(action);
    },
  };
  for (const [provider, add] of Object.entries(PROVIDERS)) {
    const options = { provider, steps: [WEIGHT, { replicas: 1, traffic: '100%' }], edit: ({ route }) => add(route) };
    playOnce(`keeps its share with ${provider}, and is not counted as ours`, options, async (run) => {
      const expectWeights = (canaryWeight, canaryPercent) => {
        const [{ targets }] = proxyRules(run.store);
        const total = targets.reduce((sum, { weight }) => sum + weight, 0);
        expect([run.status.canaryWeight, (100 * targets.at(-1).weight) / total]).to.deep.equal([
          canaryWeight,
          canaryPercent,
        ]);
      };
      await run.reachPause('v2', 1);
      expectWeights(20, 28);
      await run.reapply('route');
      await run.sleep(20_000);
      expectWeights(20, 28);
      run.approve();
      await run.pausedAt(2);
      expectWeights(100, 100);
      await expectRollback(run);
    });
  }

  const modifying = { ...WEIGHT, requestHeaderModifier: { remove: ['cookie'] } };
  playOnce('takes no header change', { steps: [modifying], edit: ({ route }) => PROVIDERS.httpRoute(route) }, (run) => {
    expect(run.status.message).to.include('HTTPRoute/web has its own canary backend beside Service/web');
  });
});

describe('telling our rules from those of the user', () => {
  playOnce('a rule with both sides, added during a release, is theirs', { steps: [WEIGHT] }, async (run) => {
    await run.reachPause('v2', 1);
    await run.author('route', ({ spec }) =>
      spec.rules.push(onPath('/beta', backend('web', 3), backend('web-canary', 2))),
    );
    await run.sleep(20_000);
    expect(run.status.canaryWeight).to.equal(20);
    await expectRollback(run);
  });

  const allToCanary = onPath('/preview', backend('web', 0), backend('web-canary', 100));
  playOnce(
    'so is one that has the weights which we write',
    { steps: [{ replicas: 1, traffic: '100%' }], ...withRule(allToCanary) },
    async (run) => {
      await run.reachPause('v2', 1);
      await expectRollback(run);
    },
  );

  const twin = {
    matches: [{ ...HEADER, path: { type: 'PathPrefix', value: '/' } }],
    backendRefs: [backend('web-canary', 1)],
  };
  playOnce('so is one with the very conditions of the step', { steps: [MATCH], ...withRule(twin) }, async (run) => {
    await run.reachPause('v2', 1);
    expect(rulesOf(run)).to.have.length(3);
    await run.reapply('route');
    await expectRollback(run);
  });

  playOnce('ours is still ours after an edit of every path', { steps: [MATCH], ...withRule(PREVIEW) }, async (run) => {
    await run.reachPause('v2', 1);
    await run.author('route', ({ spec }) => {
      for (const { matches } of spec.rules) matches[0].path.value += 'v2';
    });
    await expectRollback(run);
  });

  playOnce(
    'theirs is no traffic to withdraw from a canary with no pod',
    { steps: [WEIGHT], ...withRule(PREVIEW) },
    async (run) => {
      await run.reachPause('v2', 1);
      run.isBroken = ({ metadata }) => 'sluice.dev/canary' in metadata.labels;
      await run.annotate('nudge', 'the kubelet');
      await run.sleep(60_000);
      const { endpoints } = run.store.get(ENDPOINT_SLICES, { ...run.name, name: 'web-canary' });
      expect(endpoints.filter(({ conditions }) => conditions.ready)).to.deep.equal([]);
      expect(rulesOf(run)).to.deep.equal(run.authored.route.spec.rules);
      expect(run.status.waitingFor.resource).not.to.equal('HTTPRoute/web');
      const warnings = () => run.reports.filter(({ reason }) => reason === 'TrafficWithdrawn').length;
      const before = warnings();
      await run.annotate('nudge', 'again');
      await run.sleep(10_000);
      expect(warnings()).to.equal(before);
    },
  );

  // Only the record knows the user's own weight, so here it is the one that is left without it.
  const edit = ({ route }) => (route.spec.rules = [onPath('/', backend('web', 100)), PREVIEW]);
  const RECORDS = {
    'of format 1, which lists no rules': (text) =>
      JSON.stringify({ ...JSON.parse(text), added: undefined, usersOwn: undefined }),
    'that is garbled': () => '{',
    'that is removed': () => undefined,
  };
  for (const [what, change] of Object.entries(RECORDS)) {
    for (const step of [WEIGHT, MATCH])
      playOnce(
        `${step === MATCH ? 'a match' : 'a weight'} is undone with a record ${what}`,
        { steps: [step], edit },
        async (run) => {
          await run.reachPause('v2', 1);
          await run.tamper(run.types.route, run.name, ({ metadata }) => {
            metadata.annotations[RECORD] = change(metadata.annotations[RECORD]);
            // The simulator does not track who wrote a field.
            metadata.managedFields = [
              { manager: 'sluice', operation: 'Update', fieldsV1: { 'f:spec': { 'f:rules': {} } } },
            ];
          });
          await expectRollback(run);
        },
      );
  }
});
