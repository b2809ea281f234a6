import { expect } from 'chai';
import { findLeftovers } from '../../../src/cli/cleanup/leftovers.js';
import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { ApiError } from '../../../src/core/objects/api-error.js';
import { INGRESSES, SERVICES } from '../../../src/core/objects/kinds.js';
import { routeRefs } from '../../../src/core/traffic/route-refs.js';
import { PROVIDERS } from '../../support/providers.js';
import { HEADER, sample, strategyIn } from '../../support/sample.js';
import { playOnce } from './play-once.js';

const RECORD = 'undo.sluice.dev/web';
const KNATIVE = { apiVersion: 'serving.knative.dev/v1', kind: 'Service' };
const KNATIVE_SCRIPT = 'lua.traffic.routing.Service.serving.knative.dev';
const routingIn = (rollout) => strategyIn(rollout).trafficRoutings[0];
const forged = (fields) =>
  JSON.stringify({ version: 1, rollout: 'web', service: 'web', gracePeriodSeconds: 0, owners: [], ...fields });
const addWeight = ({ data, canaryWeight }) => ({ ...data, spec: { ...data.spec, canary: canaryWeight } });

/**
 * A scenario whose controller has `world.scripts` and can list every kind but those in `world.unlistable`.
 * `world.watched` collects the kinds that it asks for, and `script` stands in for every script.
 */
function scenario(title, { scripts = [], script = addWeight, ...options }, play) {
  const world = { scripts: Object.fromEntries(scripts.map((key) => [key, ''])), unlistable: {}, watched: new Set() };
  const wrap = (cluster) =>
    Object.assign(Object.create(cluster), {
      scripts: {
        sources: async () => (world.scripts instanceof Error ? Promise.reject(world.scripts) : world.scripts),
      },
      watch: async (type) => {
        if (world.unlistable[type.kind]) throw world.unlistable[type.kind];
        world.watched.add(`${type.apiVersion} ${type.kind}`);
        return cluster.watch(type);
      },
    });
  const answer = ({ input }) => ({ kind: 'script', result: { value: script(structuredClone(input)) } });
  const external = () => ({ presets: new Map(), latencyMs: 0, answer });
  playOnce(title, { ...options, wrap, external }, (run) => play(run, world));
}

const alsoRouting =
  (...objects) =>
  (manifests) => {
    objects.forEach((object, index) => (manifests[`more${index}`] = { ...object, metadata: { name: 'web' } }));
    routingIn(manifests.rollout).customNetworkRefs = objects.map(({ apiVersion, kind }) => ({
      apiVersion,
      kind,
      name: 'web',
    }));
  };
const WITH_KNATIVE = { scripts: [KNATIVE_SCRIPT], edit: alsoRouting({ ...KNATIVE, spec: { own: 1 } }) };
const knative = (run) => run.store.get(KNATIVE, run.name);
const canaryService = (run) => run.store.get(SERVICES, { ...run.name, name: 'web-canary' });

async function nudge(run) {
  await run.annotate('nudge', String(run.now));
  await run.sleep(20_000);
}

/** Gives the running release these fields of a routing, as if an earlier controller had admitted and begun it so. */
async function beganWith(run, fields) {
  await run.edit('rollout', (rollout) => Object.assign(routingIn(rollout), fields));
  const { trafficRoutings } = strategyIn(run.get('rollout'));
  const status = { position: { setup: { trafficRoutings } } };
  run.store.patch(ROLLOUTS, run.name, { type: 'merge', subresource: 'status', body: { status } });
}

async function expectAborted(run) {
  await run.abort();
  await run.expectEnd('v1', { held: true });
}

describe('two kinds of one name', () => {
  const OLD_TRAEFIK = { ...PROVIDERS.traefik('a').route, apiVersion: 'traefik.containo.us/v1alpha1' };

  it('get a group in status only where they need it', () => {
    const { rollout } = sample({ edit: alsoRouting(PROVIDERS.traefik('a').route, OLD_TRAEFIK, KNATIVE) });
    strategyIn(rollout).trafficRoutings.push({ service: 'admin', gateway: { httpRouteName: 'web' } });
    expect(routeRefs(rollout).map(({ resource }) => resource)).to.deep.equal([
      'TraefikService/web',
      'TraefikService.traefik.containo.us/web',
      'Service.serving.knative.dev/web',
      'HTTPRoute/web',
      'HTTPRoute/web/admin',
    ]);
  });

  scenario("each have their own grace period: Knative's Service and Kubernetes'", WITH_KNATIVE, async (run) => {
    await run.reachPause('v2', 1);
    const done = run.status.graceExpectations.filter(({ completed }) => completed);
    expect(done.map(({ resource, action }) => `${action} ${resource}`)).to.include.members([
      'pin Service/web',
      'route Service.serving.knative.dev/web',
    ]);
    await expectAborted(run);
    expect(knative(run).spec).to.deep.equal({ own: 1 });
  });

  const namedApi = (manifests) => {
    WITH_KNATIVE.edit(manifests);
    manifests.more0.metadata.name = routingIn(manifests.rollout).customNetworkRefs[0].name = 'api';
    delete routingIn(manifests.rollout).gateway;
  };
  scenario('keep a grace period that was stored with no group', { ...WITH_KNATIVE, edit: namedApi }, async (run) => {
    await run.reachPause('v2', 1);
    await run.abort();
    await run.until('the restore', ({ waitingFor }) => waitingFor?.reason === 'GracePeriod');
    const graceExpectations = JSON.parse(
      JSON.stringify(run.status.graceExpectations).replace('.serving.knative.dev', ''),
    );
    run.store.patch(ROLLOUTS, run.name, {
      type: 'merge',
      subresource: 'status',
      body: { status: { graceExpectations } },
    });
    run.simulator.crash(100);
    await run.sleep(1500);
    expect([run.status.waitingFor.reason, run.tags().includes('v2')]).to.deep.equal(['GracePeriod', true]);
    await run.expectEnd('v1', { held: true });
  });

  it('are kept apart by cleanup', () => {
    const metadata = { namespace: 'shop', name: 'web', annotations: { [RECORD]: forged({ changes: [] }) } };
    const objects = [KNATIVE, PROVIDERS.traefik('a').route, OLD_TRAEFIK].map((object) => ({ ...object, metadata }));
    const argo = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', metadata: { namespace: 'shop', name: 'web' } };
    const [{ standIn }] = findLeftovers([...objects, argo]);
    expect(routeRefs(standIn).map(({ apiVersion }) => apiVersion)).to.have.members(
      objects.map(({ apiVersion }) => apiVersion),
    );
  });
});

describe("the reach of a Rollout's author", () => {
  const changes = [{ path: ['spec', 'externalIPs'], original: ['127.0.0.9'] }];
  const EXITS = {
    abort: expectAborted,
    rollback: (run) => run.deploy('v1').then(() => run.expectEnd('v1')),
    deletion: async (run) => {
      run.delete('rollout');
      await run.expectEnd('v2');
      expect(run.get('rollout')).to.equal(undefined);
    },
  };
  for (const [exit, leave] of Object.entries(EXITS)) {
    for (const scripts of [[], ['lua.traffic.routing.Service.']]) {
      const title = `a forged record on a built-in kind with ${scripts.length} scripts is not followed in its ${exit}`;
      scenario(title, { scripts }, async (run, world) => {
        await run.reachPause('v2', 1);
        const annotations = { [RECORD]: forged({ changes }) };
        const named = (kind, name) => ({ apiVersion: 'v1', kind, name });
        const customNetworkRefs = [named('Service', 'web-canary'), named('Secret', 'web')];
        await beganWith(run, { customNetworkRefs, canaryMetadata: { annotations } });
        await run.simulator.edit(SERVICES, canaryService(run).metadata, ({ metadata }) =>
          Object.assign(metadata.annotations, annotations),
        );
        await run.sleep(20_000);
        expect(run.condition('Stalled').reason).to.equal('InvalidSpec');
        await leave(run);
        expect(run.store.changes.filter(({ object }) => object.spec?.externalIPs)).to.deep.equal([]);
        expect([...world.watched]).not.to.include('v1 Secret');
      });
    }
  }

  const blueGreen = { style: 'blueGreen', steps: [{ replicas: '100%', traffic: '0%' }] };
  scenario('a promotion puts none of our keys from canaryMetadata on the canary Service', blueGreen, async (run) => {
    await run.reachPause('v2', 1);
    await beganWith(run, { canaryMetadata: { annotations: { [RECORD]: 'forged', own: 'set' } } });
    await run.promote();
    await run.expectEnd('v2');
    const written = run.store.changes.filter(
      ({ object }) => object.kind === 'Service' && object.metadata.annotations?.own,
    );
    expect(written.map(({ object }) => RECORD in object.metadata.annotations))
      .to.include(false)
      .and.not.include(true);
  });

  scenario('a record undoes only what a script can write', WITH_KNATIVE, async (run) => {
    await run.reachPause('v2', 1);
    await run.tamper(KNATIVE, run.name, ({ metadata }) => {
      const record = JSON.parse(metadata.annotations[RECORD]);
      const paths = [
        ['metadata', 'finalizers'],
        ['rules'],
        ['metadata', 'annotations', 'sluice.dev/origin'],
        ['metadata', 'labels'],
      ];
      record.changes.push(...paths.map((path) => ({ path, original: 'forged' })));
      metadata.annotations[RECORD] = JSON.stringify(record);
    });
    await expectAborted(run);
    expect(JSON.stringify(knative(run))).not.to.include('forged');
    expect(knative(run).spec).to.deep.equal({ own: 1 });
  });

  const SCRIPTS = {
    'a resource': {
      ...WITH_KNATIVE,
      script: ({ data }) => ({ ...data, annotations: { 'undo.sluice.dev/other': 'x' } }),
    },
    'an Ingress': {
      provider: 'nginx',
      scripts: ['lua.traffic.routing.ingress.nginx'],
      script: () => ({ 'undo.sluice.dev/other': 'x' }),
    },
  };
  for (const [what, options] of Object.entries(SCRIPTS)) {
    scenario(`the script of ${what} may not set our keys`, options, (run) => {
      expect(run.status.message).to.include('sets "undo.sluice.dev/other", which is reserved');
    });
  }

  it('cleanup follows no record on what Sluice created', () => {
    const origin = JSON.stringify({ version: 1, rollout: 'gone', original: 'web' });
    const annotations = {
      'sluice.dev/origin': origin,
      'undo.sluice.dev/x': forged({ rollout: 'x' }),
      'rollouts.kruise.io/in-progressing': '{"rolloutName":"y"}',
    };
    const service = {
      ...SERVICES,
      metadata: { name: 'web-canary', labels: { 'sluice.dev/rollout': 'gone' }, annotations },
    };
    expect(findLeftovers([service]).map(({ descriptions }) => descriptions)).to.deep.equal([
      ['Service/web-canary: canary Service'],
    ]);
  });

  scenario('a kind is watched only once it has a script', { ...WITH_KNATIVE, scripts: [] }, async (run, world) => {
    await run.deploy('v2');
    await run.sleep(20_000);
    expect(run.status.message).to.include(`needs the script ${KNATIVE_SCRIPT}`);
    await expectAborted(run);
    expect([...world.watched].join()).not.to.include('knative');
    world.scripts[KNATIVE_SCRIPT] = '';
    await run.deploy('v3');
    await run.pausedAt(1);
    expect(knative(run).spec.canary).to.equal(50);
  });

  scenario('a release whose script is removed is still undone', WITH_KNATIVE, async (run, world) => {
    await run.reachPause('v2', 1);
    world.scripts = {};
    run.simulator.crash(100);
    await expectAborted(run);
    expect([knative(run).spec, knative(run).metadata.annotations ?? {}]).to.deep.equal([{ own: 1 }, {}]);
  });
});

describe('what cannot be listed', () => {
  const ERRORS = [
    new ApiError(403, 'Forbidden', 'no access'),
    new ApiError(500, 'InternalError', 'conversion failed'),
    new Error('no answer'),
  ];
  for (const error of ERRORS) {
    const edit = alsoRouting(PROVIDERS.contour('a').route);
    scenario(
      `a route's kind, with "${error.message}": an abort restores the rest, and waits`,
      { edit },
      async (run, world) => {
        await run.reachPause('v2', 1);
        world.unlistable.HTTPProxy = error;
        await nudge(run);
        const cause = `HTTPProxy.projectcontour.io: ${error.message}`;
        expect(run.status.message).to.include(cause);
        expect(run.condition('Stalled').status).to.equal(error.code === 403 ? 'True' : 'False');
        await run.abort();
        await run.sleep(60_000);
        expect(run.get('route').spec).to.deep.equal(run.authored.route.spec);
        expect(run.status.message).to.include(cause);
        expect([canaryService(run) !== undefined, run.tags().includes('v2')]).to.deep.equal([true, true]);
        world.unlistable = {};
        await run.expectEnd('v1', { held: true });
      },
    );
  }

  scenario(
    "a route's kind, with an error that differs each time: status is not written for each",
    {},
    async (run, world) => {
      await run.reachPause('v2', 1);
      let attempts = 0;
      Object.defineProperty(world.unlistable, 'HTTPRoute', { get: () => new Error(`reset on port ${++attempts}`) });
      await nudge(run);
      const [writes, earlier] = [run.writes.length, attempts];
      await run.sleep(60_000);
      expect(run.status.message).to.include('reset on port');
      expect([attempts - earlier > 15, run.writes.length - writes < 4]).to.deep.equal([true, true]);
    },
  );

  scenario("a route's kind, between the record of a restore and its write", {}, async (run, world) => {
    await run.reachPause('v2', 1);
    run.beforeWrite = ({ type }) => {
      if (type.kind !== 'HTTPRoute') return;
      throw (world.unlistable.HTTPRoute = Object.assign(new Error('no answer'), { injected: true }));
    };
    await run.abort();
    await run.sleep(60_000);
    expect([run.status.waitingFor.reason, run.tags().includes('v2')]).to.deep.equal(['RouteUnreadable', true]);
  });

  scenario('a DestinationRule: its subsets are not forgotten', { provider: 'istioSubset' }, async (run, world) => {
    await run.reachPause('v2', 1);
    world.unlistable.DestinationRule = new Error('no answer');
    await run.abort();
    await run.sleep(60_000);
    expect(run.get('route').spec).to.deep.equal(run.authored.route.spec);
    expect(run.status.message).to.include('DestinationRule.networking.istio.io: no answer');
    world.unlistable = {};
    await run.expectEnd('v1', { held: true });
  });

  const UNREADABLE = 'to list ConfigMap kruise-rollout-configuration';
  for (const [what, options] of Object.entries({
    nginx: { provider: 'nginx' },
    'AWS ALB': { provider: 'awsAlb' },
    'a script': WITH_KNATIVE,
  })) {
    scenario(`the scripts: a release through ${what} stops, and can be aborted`, options, async (run, world) => {
      await run.reachPause('v2', 1);
      world.scripts = new Error('no answer');
      await nudge(run);
      expect([run.status.message.includes(UNREADABLE), run.status.canaryWeight]).to.deep.equal([true, 50]);
      await run.abort();
      await run.until('the end of the abort', ({ history }) => history?.length > 0);
      run.expectRoutingAsAuthored();
      expect(
        run.store.all().filter(({ spec, metadata }) => spec?.canary || metadata.labels?.['sluice.dev/rollout']),
      ).to.deep.equal([]);
    });
  }

  // The built-in class would refuse this step.
  const steps = [{ replicas: 1, matches: [{ ...HEADER, path: { value: '/a' } }] }];
  const scriptedNginx = {
    provider: 'nginx',
    steps,
    scripts: ['lua.traffic.routing.ingress.nginx'],
    script: () => ({}),
  };
  scenario('the scripts: an ingress class is not taken to be the built-in one', scriptedNginx, async (run, world) => {
    world.scripts = new Error('no answer');
    await run.deploy('v2');
    await run.sleep(60_000);
    expect([run.status.message.includes(UNREADABLE), run.store.list(INGRESSES).length]).to.deep.equal([true, 1]);
  });
});
