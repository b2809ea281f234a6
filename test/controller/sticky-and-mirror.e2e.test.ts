import { expect } from 'chai';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { loopbackOf } from '../../src/sandbox/pod-network.js';
import { readConfig } from '../../src/sandbox/sluice.js';
import { Browsers } from '../support/cookie-browsers.js';
import { crdsOf } from '../support/crds.js';
import { strategyIn } from '../support/sample.js';
import { inMatrix, useSharedCluster } from '../support/scenarios.js';

const [STICKY, MIRROR] = ['sticky', 'mirror'].map((name) => strategyIn(readConfig(`samples/${name}.yaml`).at(-1)));

const sticky = (provider, more) => ({
  provider,
  replicas: 2,
  steps: STICKY.steps,
  edit: ({ rollout }) =>
    Object.assign(strategyIn(rollout).trafficRoutings[0], { sticky: STICKY.trafficRoutings[0].sticky }, more),
});

/** How many requests the canary's pod has answered. */
async function canaryRequests(app) {
  const [{ status }] = await app.pods();
  const target = { host: loopbackOf(status.podIP), port: 8080, path: '/metrics', agent: false };
  const metrics = await text(await new Promise((resolve, reject) => get(target, resolve).on('error', reject)));
  return Number(/code="200"} (\d+)/.exec(metrics)?.[1] ?? 0);
}

describe('sticky browsers and mirrors', function () {
  const { scenario } = useSharedCluster(this, { crds: crdsOf('traefik', 'istio') });

  // Only rules can draw a browser that has stayed once more. A proxy's own cookie keeps it where it is.
  for (const [provider, later] of Object.entries({ httpRoute: 50, traefik: 20, nginx: 20 })) {
    const title = `200 browsers keep their side behind ${provider}, and all leave the canary at an abort`;
    inMatrix(scenario, provider !== 'traefik')(title, sticky(provider), async (app) => {
      const [browsers, newcomers] = [new Browsers(app, 200), new Browsers(app, 200)];
      await app.deploy('v2');
      await app.restsAt(1, 20);
      expect(await browsers.visit(3)).to.be.closeTo(20, 3);
      await app.apply([app.manifests.route]);
      await app.approve();
      await app.restsAt(2, 50);
      expect(await browsers.visit(3)).to.be.closeTo(later, 3);
      expect(await newcomers.visit(2)).to.be.closeTo(50, 3);
      expect([browsers.wentBack, newcomers.wentBack]).to.deep.equal([0, 0]);
      await app.command('abort');
      await app.ended('Aborted');
      expect(await browsers.visit(1)).to.equal(0);
      await app.expectRoutingAsWritten();
    });
  }

  const mirror = { provider: 'traefik', replicas: 2, steps: MIRROR.steps };
  scenario('copies reach the canary behind a TraefikService, and no user gets its answer', mirror, async (app) => {
    const load = app.load({ ratePerSecond: 20 });
    await app.deploy('v2');
    await app.pausedAt(1);
    await app.apply([app.manifests.route]);
    const [before, sent] = [await canaryRequests(app), load.samples.length];
    expect(await new Browsers(app, 200).visit(1)).to.equal(0);
    const copies = (await canaryRequests(app)) - before;
    expect((100 * copies) / (200 + load.samples.length - sent)).to.be.closeTo(20, 4);
    expect(new Set(load.samples.map(({ body }) => body))).to.deep.equal(new Set(['v1']));
    expect((await app.sluice('status', 'web')).stdout).to.include('with 20% copied to the canary');
    await app.approve();
    await app.restsAt(2, 50);
    await app.approve();
    await app.ended('Promoted');
    await app.expectNothingLost();
    await app.expectRoutingAsWritten();
  });

  scenario("writes no mirror to an HTTPRoute of Traefik's, whose class lists none", { replicas: 1 }, async (app) => {
    await app.change('rollout', (rollout) => (strategyIn(rollout).steps = MIRROR.steps));
    const text = 'GatewayClass sandbox does not list HTTPRouteRequestMirror';
    await app.reach('the cause', ({ message }) => message.includes(text));
    const { stderr } = await app.kubectl([
      'patch',
      'rollout',
      'web',
      '--type=merge',
      '-p',
      '{"spec":{"strategy":{"paused":false}}}',
    ]);
    expect(stderr).to.include('no release can start').and.include(text);
    await app.deploy('v2');
    await app.reach('the release', ({ position, waitingFor }) => position && waitingFor?.reason === 'RouteUnfit');
    await app.expectRoutingAsWritten();
    await app.expectNoCanary();
  });

  const istio = {
    ...sticky('istioHost', { gracePeriodSeconds: 0 }),
    steps: MIRROR.steps,
    proxied: false,
    preStop: 0,
    replicas: 1,
  };
  inMatrix(scenario)(
    "a VirtualService's mirror and cookies fit its schema, and cleanup undoes them",
    istio,
    async (app) => {
      await app.deploy('v2');
      await app.pausedAt(1);
      expect((await app.get('route')).spec.http[0].mirrors).to.deep.equal([
        { destination: { host: 'web-canary' }, percentage: { value: 20 } },
      ]);
      await app.approve();
      await app.restsAt(2, 50);
      expect((await app.get('route')).spec.http).to.have.length(3);
      await app.patch('rollout', { metadata: { finalizers: null } });
      await app.delete('rollout');
      expect(await app.sluice('cleanup', '--apply')).to.include({ code: 0, stderr: '' });
      await app.expectRoutingAsWritten();
    },
  );
});
