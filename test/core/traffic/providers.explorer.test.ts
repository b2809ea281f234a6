import { expect } from 'chai';
import { INGRESSES, SERVICES } from '../../../src/core/objects/kinds.js';
import { scenario } from '../../support/explorer/explore.js';
import { tagOf } from '../../support/explorer/promises.js';
import { ALB_ACTION, PROVIDERS } from '../../support/providers.js';
import { describeProvider, shares } from './provider-contract.js';

/** Splits a list whose first backend is `web` with the Service `other`. */
const splitting = (list) => (route, own, other) => {
  const [first] = list(route);
  list(route).push({
    ...JSON.parse(
      JSON.stringify(first)
        .replace('"web"', '"other"')
        .replace(/,"subset":"\w+"/, ''),
    ),
    weight: other,
  });
  first.weight = own;
};

const CANARY = { name: 'web-canary', port: 80 };
const gateway = {
  preview: ({ kind, spec }, path) => {
    const match =
      kind === 'GRPCRoute' ? { method: { service: path } } : { path: { type: 'PathPrefix', value: `/${path}` } };
    spec.rules.push({ matches: [match], backendRefs: [{ ...CANARY, group: '', kind: 'Service', weight: 1 }] });
  },
  matches: true,
  share: splitting(({ spec }) => spec.rules[0].backendRefs),
  marked: ({ spec }) => spec.rules[0],
};
const istio = { matches: true, share: splitting(({ spec }) => spec.http[0].route), marked: ({ spec }) => spec.http[0] };
const istioPreview =
  (destination) =>
  ({ spec }, path) =>
    spec.http.unshift({ match: [{ uri: { prefix: `/${path}` } }], route: [{ destination }] });
const ingress = {
  preview: ({ spec }, path) =>
    spec.rules[0].http.paths.push({ path: `/${path}`, backend: { service: { name: CANARY.name } } }),
  matches: true,
  share: ({ spec }) => spec.rules[0].http.paths.push({ path: '/other', backend: { service: { name: 'other' } } }),
  marked: ({ spec }) => spec.rules[0],
};

describeProvider('httpRoute', { ...gateway, exits: false });
describeProvider('grpcRoute', gateway);
describeProvider('tcpRoute', { ...gateway, matches: false, preview: undefined });
describeProvider('tlsRoute', { ...gateway, matches: false, preview: undefined, exits: false });
describeProvider('nginx', ingress);
for (const provider of ['higress', 'aliyunAlb', 'mse'])
  describeProvider(provider, { ...ingress, preview: undefined, exits: false });
describeProvider('awsAlb', {
  preview: ({ metadata }, path) => {
    const forwardConfig = { targetGroups: [{ serviceName: CANARY.name, servicePort: 80 }] };
    metadata.annotations[ALB_ACTION.replace('split', path)] = JSON.stringify({ type: 'forward', forwardConfig });
  },
  share: (route, ...weights) => {
    const action = JSON.parse(route.metadata.annotations[ALB_ACTION]);
    splitting(({ forwardConfig }) => forwardConfig.targetGroups)(action, ...weights);
    route.metadata.annotations[ALB_ACTION] = JSON.stringify(action);
  },
  marked: ({ spec }) => spec,
});
describeProvider('traefik', {
  share: splitting(({ spec }) => spec.weighted.services),
  marked: ({ spec }) => spec.weighted.services[0],
});
describeProvider('openshift', {
  share: ({ spec }, own, other) => {
    spec.to.weight = own;
    spec.alternateBackends = [{ kind: 'Service', name: 'other', weight: other }];
  },
  marked: ({ spec }) => spec.to,
});
describeProvider('istioHost', { ...istio, preview: istioPreview({ host: CANARY.name }) });
describeProvider('istioSubset', { ...istio, preview: istioPreview({ host: 'web', subset: 'canary' }) });
describeProvider('contour', {
  preview: ({ spec }, path) => spec.routes.push({ conditions: [{ prefix: `/${path}` }], services: [CANARY] }),
  matches: true,
  share: splitting(({ spec }) => spec.routes[0].services),
  marked: ({ spec }) => spec.routes[0],
});
describeProvider('apisix', {
  preview: ({ spec }, name) =>
    spec.http.push({ name, match: { paths: [`/${name}`] }, backends: [{ serviceName: CANARY.name, servicePort: 80 }] }),
  matches: true,
  share: splitting(({ spec }) => spec.http[0].backends),
  marked: ({ spec }) => spec.http[0],
});

/** Stands in for the Lua runner, which cannot run on a virtual clock. */
const scripted = (key, script) => ({
  wrap: (cluster) => Object.assign(Object.create(cluster), { scripts: { sources: async () => ({ [key]: '' }) } }),
  external: () => ({
    presets: new Map(),
    latencyMs: 0,
    answer: ({ input }) => ({ kind: 'script', result: { value: script(structuredClone(input)) } }),
  }),
});

describeProvider('httpRoute', {
  ...gateway,
  reroute: ({ route }) => ({ customNetworkRefs: [{ apiVersion: route.apiVersion, kind: route.kind, name: 'web' }] }),
  ...scripted(
    'lua.traffic.routing.HTTPRoute.gateway.networking.k8s.io',
    ({ data, matches, canaryService: name, ...obj }) => {
      const [rule] = data.spec.rules;
      const [stable] = rule.backendRefs;
      if (matches) data.spec.rules.push({ matches, backendRefs: [{ name, port: 80 }] });
      else
        rule.backendRefs = [
          { ...stable, weight: obj.stableWeight },
          { name, port: 80, weight: obj.canaryWeight },
        ];
      return data;
    },
  ),
});

describeProvider('nginx', {
  ...ingress,
  exits: false,
  ...scripted('lua.traffic.routing.ingress.nginx', ({ annotations, weight, matches }) => ({
    ...annotations,
    'own.ingress.kubernetes.io/canary': 'true',
    'own.ingress.kubernetes.io/canary-weight': matches ? '0' : weight,
    ...(matches && {
      'own.ingress.kubernetes.io/canary-by-header': matches[0].headers[0].name,
      'own.ingress.kubernetes.io/canary-by-header-value': matches[0].headers[0].value,
    }),
  })),
});

describe('explorer: a TraefikService', () => {
  scenario(
    'serves from the canary at 100% although the stable Service is empty',
    { provider: 'traefik', steps: [{ replicas: 2, traffic: '100%' }] },
    async (run) => {
      await run.reachPause('v2', 1);
      run.exploreFromHere();
      run.isBroken = (pod) => tagOf(pod) === 'v1';
      await run.annotate('nudge', 'the kubelet');
      expect(await shares(run)).to.deep.equal({ v2: 100 });
    },
  );
});

describe('explorer: several routings', () => {
  const several = (manifests) => {
    const [first] = manifests.rollout.spec.strategy.canary.trafficRoutings;
    const { nginx, traefik } = { nginx: PROVIDERS.nginx('a'), traefik: PROVIDERS.traefik('b') };
    Object.assign(manifests, {
      ingress: nginx.route,
      traefik: traefik.route,
      admin: { ...manifests.service, metadata: { name: 'admin' } },
    });
    manifests.route.spec.rules.push({
      matches: [{ path: { value: '/admin' } }],
      backendRefs: [{ name: 'admin', port: 80 }],
    });
    manifests.rollout.spec.strategy.canary.trafficRoutings = [
      { ...first, ...nginx.routing, canaryMetadata: { labels: { side: 'canary' }, annotations: { note: 'ours' } } },
      { ...first, gateway: undefined, ...traefik.routing },
      { ...first, service: 'admin' },
    ];
  };
  const ours = (run, type) => run.store.list(type).filter(({ metadata }) => metadata.labels?.['sluice.dev/rollout']);

  scenario('three providers and two Services move together, in the time of one', { edit: several }, async (run) => {
    await run.reachPause('v2', 1);
    const settled = run.reports.filter(({ stage, step }) => stage === 'ended' && step.action === 'route');
    expect(
      run.status.graceExpectations.filter(({ action, completed }) => action === 'route' && completed),
    ).to.have.length(4);
    // A crash right after a status write loses that write's reports.
    if (!run.disturbed) {
      expect(new Set(settled.map(({ step }) => step.resource)).size).to.equal(4);
      expect(settled.at(-1).at - settled[0].at).to.be.below(2000);
    }
    expect(await shares(run)).to.deep.equal({ v1: 50, v2: 50 });
    run.approve();
    await run.expectEnd('v2');
  });

  scenario(
    'the canary Service and Ingress follow their originals, and keep what others add',
    { edit: several },
    async (run) => {
      const [ingress, annotate] = [
        run.name,
        (annotations) =>
          ({ metadata }) =>
            (metadata.annotations = annotations),
      ];
      await run.simulator.edit(INGRESSES, ingress, annotate({ first: '1' }));
      await run.reachPause('v2', 1);
      run.exploreFromHere();
      await run.simulator.edit(
        INGRESSES,
        ours(run, INGRESSES)[0].metadata,
        ({ metadata }) => (metadata.annotations.theirs = 'x'),
      );
      await run.simulator.edit(INGRESSES, ingress, (draft) => {
        annotate({ second: '2' })(draft);
        draft.spec.rules.push(
          { host: 'bare' },
          { http: { paths: [{ backend: { resource: { kind: 'Bucket', name: 'web' } } }] } },
          { ...draft.spec.rules[0], host: 'c' },
        );
      });
      await run.author('service', ({ spec }) => spec.ports.push({ name: 'more', port: 81 }));
      await run.rest();
      const [{ metadata, spec }] = ours(run, INGRESSES);
      expect(spec.rules.map(({ host }) => host)).to.deep.equal(['a', 'c']);
      expect(metadata.annotations)
        .to.include({ second: '2', theirs: 'x', note: 'ours' })
        .and.not.have.property('first');
      const service = ours(run, SERVICES).find((each) => each.metadata.name === 'web-canary');
      expect([service.spec.ports.length, service.metadata.labels.side]).to.deep.equal([2, 'canary']);
    },
  );
});
