import { expect } from 'chai';
import { scenario } from '../../support/explorer/explore.js';
import { shares } from './provider-contract.js';
import { refuses } from './refusal.js';

const provider = 'openshift';
const having = (spec) => ({ provider, edit: ({ route }) => Object.assign(route.spec, spec) });

describe('explorer: an OpenShift Route', () => {
  scenario('that an Ingress generates is refused', { provider }, async (run) => {
    const type = { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress' };
    const { uid } = run.store.create({ ...type, metadata: run.name, spec: {} }).metadata;
    const ownerReferences = [{ ...type, name: 'web', uid, controller: true }];
    await run.tamper(run.types.route, run.name, ({ metadata }) => (metadata.ownerReferences = ownerReferences));
    // Such a Route has its owner from the start, so even a late cache knows of it.
    await run.sleep(run.fault.lagMs ?? 0);
    await run.deploy('v2');
    await run.rest();
    expect([run.condition('Stalled').reason, run.tags()]).to.deep.equal(['RouteUnfit', ['v1', 'v1']]);
    expect(run.status.message).to.include('generated from Ingress/web');
  });

  refuses(
    'that re-encrypts needs a CA of its own',
    having({ tls: { termination: 'reencrypt' } }),
    'RouteUnfit',
    'destinationCACertificate',
    (run) => run.author('route', ({ spec }) => (spec.tls.destinationCACertificate = 'PEM')),
  );

  const alternateBackends = ['a', 'b', 'c'].map((name) => ({ kind: 'Service', name, weight: 0 }));
  refuses('has room for only three alternates', having({ alternateBackends }), 'RouteTooLarge', '4 alternateBackends');

  const asAlternate = {
    to: { kind: 'Service', name: 'old', weight: 0 },
    alternateBackends: [{ kind: 'Service', name: 'web', weight: 256 }],
  };
  scenario('may have the Service among its alternates', having(asAlternate), async (run) => {
    await run.reachPause('v2', 1);
    expect(await shares(run)).to.deep.equal({ v1: 50, v2: 50 });
    run.approve();
    await run.expectEnd('v2');
  });

  /** A script that gives each side a weight of 7, for as long as `present` says. */
  const withScript = (present) => ({
    provider,
    wrap: (cluster) => {
      const sources = async () => (present() ? { 'lua.traffic.routing.Route.route.openshift.io': '' } : {});
      return Object.assign(Object.create(cluster), { scripts: { sources } });
    },
    external: () => ({
      presets: new Map(),
      latencyMs: 0,
      answer: ({ input: { data, canaryService: name } }) => {
        const spec = { ...data.spec, to: { ...data.spec.to, weight: 7 }, alternateBackends: [{ name, weight: 7 }] };
        return { kind: 'script', result: { value: { ...data, spec } } };
      },
    }),
  });
  for (const [title, atFirst, weight] of [
    ['by a script', true, 7],
    ['with no script', false, 50],
  ]) {
    let present;
    scenario(
      `that was split ${title} is restored in the same way`,
      withScript(() => present ?? atFirst),
      async (run) => {
        await run.reachPause('v2', 1);
        expect(run.get('route').spec.to.weight).to.equal(weight);
        present = !atFirst;
        await run.deploy('v1');
        await run.expectEnd('v1').finally(() => (present = undefined));
      },
    );
  }
});
