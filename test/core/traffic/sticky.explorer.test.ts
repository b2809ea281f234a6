import { expect } from 'chai';
import { findLeftovers } from '../../../src/cli/cleanup/leftovers.js';
import { sampledScenario, repeatedScenario as scenario } from '../../support/explorer/explore.js';
import { ALB_ACTION } from '../../support/providers.js';
import { annotate, changeAction, NGINX, rewriting } from '../../support/routes.js';
import { strategyIn, TWO_STEPS } from '../../support/sample.js';
import { describeExits } from '../release/exit-matrix.js';
import { Crowd } from './cookie-jars.js';
import { describeLostRecords } from './lost-records.js';
import { playOnce } from './play-once.js';
import { describeReapplied } from './reapplied.js';
import { refuses, risksOf } from './refusal.js';

const sticky = (provider, { edit, ...options } = {}) => ({
  provider,
  ...options,
  edit(manifests) {
    strategyIn(manifests.rollout).trafficRoutings[0].sticky = { cookie: 'side', maxAgeSeconds: 600 };
    edit?.(manifests);
  },
});
const stepsOf = (...weights) => weights.map((weight) => ({ replicas: 1, traffic: `${weight}%` }));
const forwardConfigOf = ({ metadata }) => JSON.parse(metadata.annotations[ALB_ACTION]).forwardConfig;
const responseHeaders = (responseHeaderModifier) => ({ type: 'ResponseHeaderModifier', responseHeaderModifier });

const MARKED = {
  httpRoute: ({ spec }) => spec.rules[0],
  istioHost: ({ spec }) => spec.http.at(-1),
  traefik: ({ spec }) => spec.weighted,
  nginx: ({ spec }) => spec.rules[0],
  awsAlb: ({ spec }) => spec.rules[0],
};

/** For the proxies with a cookie of their own: what makes the route sticky, and what that must be. */
const SETTINGS = {
  traefik: [
    ({ spec }) => spec.weighted.sticky,
    (name) => ({ cookie: { name, maxAge: 600, httpOnly: true, sameSite: 'lax' } }),
  ],
  nginx: [
    ({ metadata: { annotations = {} } }) =>
      annotations[`${NGINX}affinity`] &&
      ['name', 'max-age', 'path'].map((key) => annotations[`${NGINX}session-cookie-${key}`]),
    (name) => [name, '600', '/'],
  ],
  awsAlb: [
    (route) => forwardConfigOf(route).targetGroupStickinessConfig,
    () => ({ enabled: true, durationSeconds: 600 }),
  ],
};

describe('explorer: sticky', () => {
  for (const provider of ['httpRoute', 'istioHost', 'istioSubset']) {
    describe(provider, () => {
      const play = provider === 'istioSubset' ? sampledScenario : scenario;
      const steps = stepsOf(5, 20, 50);
      play(
        'holds the share of browsers to each weight, however often they come',
        sticky(provider, { steps }),
        async (run) => {
          const [regular, rare] = [new Crowd(), new Crowd()];
          await run.reachPause('v2', 1);
          expect([regular, rare].map((crowd) => crowd.visit(run.get('route')))).to.deep.equal([5, 5]);
          run.approve();
          await run.pausedAt(2);
          expect(regular.visit(run.get('route'))).to.be.within(19, 20);
          run.approve();
          await run.pausedAt(3);
          const crowds = [regular, rare, new Crowd()];
          for (const crowd of crowds) expect(crowd.visit(run.get('route'))).to.be.within(49, 50);
          // Nobody has a second draw for a weight that they have been through.
          for (const step of [1, 3]) {
            run.jump(step);
            await run.pausedAt(step);
            expect(regular.visit(run.get('route'))).to.be.within(49, 50);
          }
          expect(crowds.map(({ wentBack }) => wentBack)).to.deep.equal([0, 0, 0]);
          run.approve();
          await run.expectEnd('v2');
        },
      );

      play(
        'counts no cookie after an abort, in a retry or for a newer revision',
        sticky(provider, { steps: TWO_STEPS }),
        async (run) => {
          const crowd = new Crowd();
          await run.reachPause('v2', 2);
          expect(crowd.visit(run.get('route'))).to.equal(50);
          await run.abort();
          await run.rest();
          expect(crowd.visit(run.get('route'))).to.equal(0);
          await run.annotate('abort', undefined);
          await run.pausedAt(1);
          expect(crowd.visit(run.get('route'))).to.equal(20);
          await run.reachPause('v3', 1);
          crowd.wentBack = 0;
          expect([crowd.visit(run.get('route')), Math.round(crowd.wentBack)]).to.deep.equal([20, 16]);
          await run.deploy('v1');
          await run.expectEnd('v1');
        },
      );
    });
  }

  for (const [provider, [read, expected]] of Object.entries(SETTINGS)) {
    const steps = stepsOf(20, 50, 100);
    scenario(
      `has ${provider} set its own cookie while the weight is a split`,
      sticky(provider, { steps }),
      async (run) => {
        await run.deploy('v2');
        const settings = [];
        for (const step of [1, 2, 3]) {
          await run.pausedAt(step);
          settings.push(read(run.get('route')));
          if (step < 3) run.approve();
        }
        const { stickyId } = run.status.position.traffic;
        expect(stickyId).to.include(run.revision);
        expect(settings).to.deep.equal([expected(`side-${stickyId}`), expected(`side-${stickyId}`), undefined]);
        run.approve();
        await run.expectEnd('v2');
      },
    );
  }

  for (const [provider, marked] of Object.entries(MARKED)) {
    describe(provider, () => {
      const partition = {
        style: 'partition',
        replacesPods: true,
        replicas: 4,
        steps: [{ replicas: 3, traffic: '75%' }],
      };
      sampledScenario(
        'drops its cookie before an abort hands the weight back',
        sticky(provider, partition),
        async (run) => {
          await run.reachPause('v2', 1);
          run.exploreFromHere();
          await run.abort();
          await run.until('less weight', ({ canaryWeight }) => canaryWeight < 75);
          await run.sleep(1000);
          expect(JSON.stringify(run.get('route'))).not.to.match(/side.*sluice-|Stickiness/);
          await run.expectEnd('v1', { held: true });
        },
      );
      sampledScenario('repairs drift, and keeps an edit', sticky(provider), async (run) => {
        await run.reachPause('v2', 1);
        const { spec, metadata } = run.get('route');
        run.exploreFromHere();
        await run.reapply('route');
        await run.rest();
        expect([run.get('route').spec, run.get('route').metadata.annotations]).to.deep.equal([
          spec,
          metadata.annotations,
        ]);
        await run.author('route', (route) => (marked(route).added = 'later'));
        run.approve();
        await run.expectEnd('v2');
      });
      describeReapplied(sticky(provider), { marked });
      describeLostRecords(sticky(provider));
    });
  }
  // An HTTPRoute's rules are part of the end state that runs are compared by, and a release's id differs between runs.
  describeExits(sticky('istioHost'));

  const OWN = {
    'filters of an HTTPRoute': sticky('httpRoute', {
      edit: ({ route: { spec } }) => {
        spec.rules[0].filters = [responseHeaders({ add: [{ name: 'x-own', value: 'a' }], remove: [] })];
        spec.rules.push(rewriting('/api', '/'), { ...rewriting('/plain', '/'), filters: [] });
      },
    }),
    'headers of a VirtualService': sticky('istioHost', {
      edit: ({ route: { spec } }) => {
        spec.http[0].headers = { response: { add: { 'x-own': 'a' } } };
        spec.http.unshift({ ...spec.http[0], match: [{ uri: { prefix: '/plain' } }], headers: {} });
      },
    }),
    'cookie path of an Ingress': sticky('nginx', {
      edit: ({ route }) => annotate(route, { [`${NGINX}session-cookie-path`]: '/own' }),
    }),
  };
  for (const [what, options] of Object.entries(OWN)) {
    scenario(`restores the user's ${what} exactly`, options, async (run) => {
      await run.reachPause('v2', 1);
      if (options.provider !== 'nginx')
        expect(JSON.stringify(run.get('route').spec))
          .to.include('x-own')
          .and.include('side=');
      await run.abort();
      await run.expectEnd('v1', { held: true });
    });
  }

  const OWN_AFFINITY = {
    nginx: (route) => annotate(route, { [`${NGINX}affinity`]: 'cookie', [`${NGINX}session-cookie-name`]: 'own' }),
    traefik: ({ spec }) => (spec.weighted.sticky = { cookie: { name: 'own' } }),
    awsAlb: (route) =>
      changeAction(route, (config) => (config.targetGroupStickinessConfig = { enabled: true, durationSeconds: 600 })),
  };
  for (const [provider, add] of Object.entries(OWN_AFFINITY)) {
    playOnce(
      `leaves the user's own affinity on ${provider} in charge, and says so`,
      sticky(provider, { edit: ({ route }) => add(route) }),
      async (run) => {
        const [read] = SETTINGS[provider];
        await run.reachPause('v2', 1);
        expect(read(run.get('route'))).to.deep.equal(read(run.authored.route));
        expect(risksOf(run).join()).to.include('which is used in place of sticky');
        run.approve();
        await run.expectEnd('v2');
      },
    );
  }

  const paths =
    (count) =>
    ({ route: { spec } }) =>
      (spec.rules = Array.from({ length: count }, (_, index) => ({
        ...spec.rules[0],
        matches: [{ path: { value: `/${index}` } }],
      })));
  playOnce(
    'draws at lower odds where a route has no room for every earlier weight',
    sticky('httpRoute', { steps: stepsOf(5, 20, 50), edit: paths(4) }),
    async (run) => {
      const rare = new Crowd();
      await run.reachPause('v2', 1);
      rare.visit(run.get('route'));
      run.jump(3);
      await run.pausedAt(3);
      expect([run.get('route').spec.rules.length, rare.visit(run.get('route')), rare.wentBack]).to.deep.equal([
        16, 40, 0,
      ]);
    },
  );
  refuses(
    'refuses a route with no room for its rules',
    sticky('httpRoute', { steps: TWO_STEPS, edit: paths(5) }),
    'RouteTooLarge',
    '20 rules',
  );

  const UNFIT = {
    'matches the Cookie header or changes Set-Cookie': [
      [
        'httpRoute',
        ({ spec }) => (spec.rules[0].filters = [responseHeaders({ set: [{ name: 'set-cookie', value: 'a=b' }] })]),
      ],
      ['istioHost', ({ spec }) => (spec.http[0].match = [{ headers: { cookie: { prefix: 'a' } } }])],
    ],
    'shares with another backend': [
      ['httpRoute', ({ spec }) => spec.rules[0].backendRefs.push({ name: 'other', port: 80, weight: 0 })],
    ],
    'would lose the requests of rules[1]': [
      ['httpRoute', ({ spec }) => spec.rules.push({ matches: [{ queryParams: [{ name: 'a', value: 'b' }] }] })],
    ],
    'an Ingress of its own': [
      [
        'nginx',
        ({ spec }) =>
          spec.rules[0].http.paths.push({
            path: '/admin',
            backend: { service: { name: 'web', port: { number: 81 } } },
          }),
      ],
    ],
    'affinity-canary-behavior: legacy': [
      ['nginx', (route) => annotate(route, { [`${NGINX}affinity-canary-behavior`]: 'legacy' })],
    ],
    'targetGroupStickinessConfig that is off': [
      ['awsAlb', (route) => changeAction(route, (config) => (config.targetGroupStickinessConfig = { enabled: false }))],
    ],
  };
  for (const [text, cases] of Object.entries(UNFIT))
    for (const [provider, change] of cases)
      refuses(
        `says "${text}" for ${provider}`,
        sticky(provider, { edit: ({ route }) => change(route) }),
        'RouteUnfit',
        text,
      );

  for (const provider of Object.keys(MARKED)) {
    playOnce(`is undone on ${provider} by what cleanup finds`, sticky(provider), async (run) => {
      await run.reachPause('v2', 1);
      run.promises.expectExposure(Infinity);
      const [{ standIn }] = findLeftovers(run.store.all().filter(({ kind }) => kind !== 'Rollout'));
      await run.edit('rollout', ({ metadata }) => (metadata.finalizers = []));
      run.simulator.store.delete(run.types.rollout, run.name, { propagation: 'Orphan' });
      await run.rest();
      run.simulator.store.create({ ...standIn, metadata: { ...standIn.metadata, deletionTimestamp: undefined } });
      run.simulator.store.delete(run.types.rollout, run.name);
      await run.rest();
      run.expectRoutingAsAuthored();
    });
  }
});
