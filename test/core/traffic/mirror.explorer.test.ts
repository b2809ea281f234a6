import { expect } from 'chai';
import { ApiError } from '../../../src/core/objects/api-error.js';
import { sampledScenario, repeatedScenario as scenario } from '../../support/explorer/explore.js';
import { tagOf } from '../../support/explorer/promises.js';
import { PROVIDERS } from '../../support/providers.js';
import { besideNginx } from '../../support/routes.js';
import { HEADER, strategyIn } from '../../support/sample.js';
import { describeExits } from '../release/exit-matrix.js';
import { describeLostRecords } from './lost-records.js';
import { playOnce } from './play-once.js';
import { shares } from './provider-contract.js';
import { replace } from './reapplied.js';
import { refuses } from './refusal.js';

const FEATURES = ['Mirror', 'PercentageMirror', 'MultipleMirrors'].map((name) => `HTTPRouteRequest${name}`);
const MIRROR = { replicas: 1, mirror: '20%' };
const GATEWAY = { metadata: { name: 'sandbox', namespace: 'default' }, spec: { gatewayClassName: 'edge' } };

/** A cluster whose one GatewayClass lists what `features` gives at that time. */
const withGateway = (features) => (cluster) =>
  Object.assign(Object.create(cluster), {
    async list(type, scope) {
      if (type.kind === 'Gateway') return [GATEWAY];
      if (type.kind !== 'GatewayClass') return cluster.list(type, scope);
      return [{ metadata: { name: 'edge' }, status: { supportedFeatures: features().map((name) => ({ name })) } }];
    },
  });

const mirroring = (provider, options) => ({ provider, steps: [MIRROR], wrap: withGateway(() => FEATURES), ...options });

/** The percentage of requests that users get from each image, and the percentage that v2 gets copies of. */
async function traffic(run) {
  const answered = await shares(run);
  const copies = run.simulator.proxy.copies().filter(({ pod }) => tagOf(pod) === 'v2');
  return [answered, Math.round(100 * copies.reduce((sum, { fraction }) => sum + fraction, 0))];
}

const ownMirror = (name) => ({ type: 'RequestMirror', requestMirror: { backendRef: { name, port: 80 } } });

describe('explorer: mirror', () => {
  for (const provider of ['httpRoute', 'traefik', 'istioHost', 'istioSubset']) {
    describe(provider, () => {
      const play = provider === 'traefik' ? scenario : sampledScenario;
      const steps = [MIRROR, { replicas: 1, traffic: '50%' }, { replicas: 2, mirror: '100%' }];
      scenario('copies requests before a weight and after one', mirroring(provider, { steps }), async (run) => {
        await run.deploy('v2');
        for (const [index, expected] of [
          [{ v1: 100 }, 20],
          [{ v1: 50, v2: 50 }, 0],
          [{ v1: 100 }, 100],
        ].entries()) {
          await run.pausedAt(index + 1);
          expect([await traffic(run), run.status.canaryWeight]).to.deep.equal([expected, expected[0].v2 ?? 0]);
          run.approve();
        }
        await run.expectEnd('v2', { outcomes: ['Promoted'] });
      });

      play('repairs drift, and is put back into an apply', mirroring(provider), async (run) => {
        await run.reachPause('v2', 1);
        run.exploreFromHere();
        await run.reapply('route');
        expect(await traffic(run)).to.deep.equal([{ v1: 100 }, 20]);
        const [before, after] = await replace(run, 'route');
        expect(after).to.deep.equal(before);
        await run.abort();
        await run.expectEnd('v1', { held: true });
      });

      play('stops copying while the canary has no pod', mirroring(provider), async (run) => {
        await run.reachPause('v2', 1);
        run.exploreFromHere();
        run.promises.expectLoss(10_000);
        run.isBroken = (pod) => tagOf(pod) === 'v2';
        for (const pod of run.pods('v2')) run.simulator.store.delete(pod, pod.metadata);
        await run.sleep(20_000);
        expect(run.get('route').spec).to.deep.equal(run.authored.route.spec);
        expect(run.reports.map(({ reason }) => reason)).to.include('TrafficWithdrawn');
        run.isBroken = () => false;
        for (const pod of run.pods('v2')) run.simulator.store.delete(pod, pod.metadata);
        expect(await traffic(run)).to.deep.equal([{ v1: 100 }, 20]);
      });

      for (const [style, more] of Object.entries({ blueGreen: {}, partition: { replacesPods: true } })) {
        for (const end of ['v2', 'v1']) {
          sampledScenario(
            `goes from a mirror to ${end} in ${style} style`,
            mirroring(provider, { style, ...more }),
            async (run) => {
              await run.reachPause('v2', 1);
              expect(await traffic(run)).to.deep.equal([{ v1: 100 }, 20]);
              await (end === 'v2' ? run.approve() : run.deploy('v1'));
              await run.expectEnd(end);
            },
          );
        }
      }
      if (provider !== 'istioSubset') describeLostRecords(mirroring(provider));
    });
  }
  describeExits(mirroring('traefik'));

  const edit = (manifests) => {
    manifests.preview = { ...manifests.service, metadata: { name: 'web-canary' } };
    Object.assign(strategyIn(manifests.rollout).trafficRoutings[0], { canaryService: 'web-canary', sticky: {} });
  };
  const whole = [MIRROR, { replicas: 1, traffic: '50%' }, { replicas: '100%', traffic: '100%' }];
  for (const style of ['canary', 'blueGreen']) {
    const options = mirroring('traefik', { style, preStop: 0, steps: whole, edit });
    scenario(
      `loses nothing with no preStop, sticky and the user's canary Service, in ${style} style`,
      options,
      async (run) => {
        await run.reachPause('v2', 1);
        await run.abort();
        await run.expectEnd('v1', { held: true });
        await run.reachPause('v3', 1);
        await run.promote();
        await run.expectEnd('v3');
        await run.reachPause('v4', 2);
        await run.promote();
        await run.expectEnd('v4');
      },
    );
  }

  const OWN = {
    httpRoute: ({ spec }) => (spec.rules[0].filters = [ownMirror('web')]),
    istioHost: ({ spec }) => (spec.http[0].mirrors = []),
    traefik: ({ spec }) =>
      Object.assign(spec.weighted.services[0], { weight: 3, scheme: 'h2c', sticky: { cookie: {} } }),
  };
  for (const [provider, change] of Object.entries(OWN)) {
    scenario(
      `restores the user's own settings on ${provider}`,
      mirroring(provider, { edit: ({ route }) => change(route) }),
      async (run) => {
        await run.reachPause('v2', 1);
        expect(await traffic(run)).to.deep.equal([{ v1: 100 }, 20]);
        await run.deploy('v1');
        await run.expectEnd('v1');
      },
    );
  }

  const beside = (manifests) => besideNginx(manifests, PROVIDERS.nginx('web.example'));
  scenario(
    'sends the canary nothing through a route that cannot mirror',
    mirroring('traefik', { edit: beside }),
    async (run) => {
      await run.reachPause('v2', 1);
      expect(await traffic(run)).to.deep.equal([{ v1: 100 }, 20]);
      run.approve();
      await run.expectEnd('v2');
    },
  );

  const UNFIT = {
    'whose requests a mirror would copy too': [
      'httpRoute',
      ({ spec }) => spec.rules[0].backendRefs.push({ name: 'other', weight: 0 }),
    ],
    'Write it as an entry of mirrors': ['istioHost', ({ spec }) => (spec.http[0].mirror = { host: 'web' })],
    'has weighted.sticky or mirroring': ['traefik', ({ spec }) => (spec.weighted.sticky = { cookie: {} })],
  };
  for (const [text, [provider, change]] of Object.entries(UNFIT))
    refuses(`says "${text}"`, mirroring(provider, { edit: ({ route }) => change(route) }), 'RouteUnfit', text);

  // The controller keeps looking at a class that is in its way, so these never come to rest.
  const lacking = (feature) => () => FEATURES.filter((each) => each !== feature);
  const forbidden = () => {
    throw new ApiError(403, 'Forbidden', 'gatewayclasses is forbidden');
  };
  const CLASSES = [
    ...FEATURES.map((feature) => [`GatewayClass edge does not list ${feature} in`, lacking(feature)]),
    ['may not read Gateways and GatewayClasses', forbidden],
  ];
  for (const [text, broken] of CLASSES) {
    let features = () => FEATURES;
    const steps = [{ replicas: 1, matches: [HEADER] }, MIRROR];
    const options = mirroring('httpRoute', {
      steps,
      wrap: withGateway(() => features()),
      edit: ({ route }) => OWN.httpRoute(route),
    });
    playOnce(`begins no release while it says "${text}"`, options, async (run) => {
      features = broken;
      await run.deploy('v2');
      await run.sleep(30_000);
      expect(run.condition('Stalled').message).to.include(text);
      expect([run.tags(), run.get('route').spec]).to.deep.equal([['v1', 'v1'], run.authored.route.spec]);
      features = () => FEATURES;
      await run.pausedAt(1);
    });
  }
});
