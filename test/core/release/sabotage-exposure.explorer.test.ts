import { play } from '../../support/explorer/explore.js';
import { adding, catches, distorting } from '../../support/explorer/sabotage.js';
import { PROVIDERS } from '../../support/providers.js';
import { HEADER } from '../../support/sample.js';
import { shareRouting } from '../../support/traffic-routing.js';

const QUERY = { queryParams: [{ name: 'canary', value: 'yes' }] };
const matching = (...matches) => [{ replicas: 1, matches }];
const pause = (run) => run.reachPause('v2', 1);
const abort = async (run) => {
  await pause(run);
  await run.abort();
};

const replacing = (from, to) => (object) =>
  Object.assign(object, JSON.parse(JSON.stringify(object).replaceAll(from, to)));
const leadsToCanary = ({ backendRefs }) => backendRefs.some(({ name }) => name === 'web-canary');
const inCanaryRules = (change) =>
  distorting('HTTPRoute', ({ spec }) => spec.rules.filter(leadsToCanary).forEach(change));

/** For as long as `hides` says so, the controller reads the Rollout without its abort annotation. */
const hidingAbort = (hides) => (cluster) => {
  const get = (type, name) => {
    const object = cluster.get(type, name);
    if (!object?.metadata.annotations?.['sluice.dev/abort'] || !hides()) return object;
    const shown = structuredClone(object);
    delete shown.metadata.annotations['sluice.dev/abort'];
    return shown;
  };
  return Object.assign(Object.create(cluster), { get });
};

describe('the oracle for promise 2 catches a controller that', () => {
  const weightsOnly = ['tcpRoute', 'tlsRoute', 'awsAlb', 'traefik', 'openshift'];
  const providers = Object.keys(PROVIDERS).filter((provider) => !weightsOnly.includes(provider));
  for (const provider of providers) {
    const { kind } = PROVIDERS[provider]('').route;
    const wrap = distorting(kind, replacing('"x-canary"', '"user-agent"'));
    catches(
      2,
      `matches another header in ${provider}`,
      /v2 gets 100% .*user-agent/,
      { provider, steps: matching(HEADER), wrap },
      pause,
    );
  }

  catches(
    2,
    'matches another header for a TrafficRouting',
    /v2 gets 100% .*user-agent/,
    {
      provider: 'istioSubset',
      edit: shareRouting,
      wrap: distorting('VirtualService', replacing('"x-canary"', '"user-agent"')),
    },
    pause,
  );

  catches(
    2,
    "takes any value of the step's header",
    /v2 gets 100% .*"\.\*"/,
    {
      steps: matching(HEADER),
      wrap: inCanaryRules(({ matches }) =>
        Object.assign(matches[0].headers[0], { type: 'RegularExpression', value: '.*' }),
      ),
    },
    pause,
  );

  catches(
    2,
    "drops one of a match's two conditions",
    /v2 gets 100% of the requests that fit/,
    { steps: matching({ ...HEADER, ...QUERY }), wrap: inCanaryRules(({ matches }) => delete matches[0].queryParams) },
    pause,
  );

  const onPath = matching({ ...HEADER, path: { value: '/shop' } });
  catches(
    2,
    "widens a match's path",
    /v2 gets 100% .*"\/"/,
    { steps: onPath, wrap: inCanaryRules(({ matches }) => (matches[0].path.value = '/')) },
    pause,
  );

  catches(
    2,
    'lets an Istio prefix /shop take /shopping',
    /v2 gets 100% of the requests that fit/,
    { provider: 'istioHost', steps: onPath, wrap: distorting('VirtualService', replacing('"/shop/"', '"/shop"')) },
    pause,
  );

  catches(
    2,
    'uses the match of a step that is not approved yet',
    /v2 gets 100% .*queryParams/,
    { steps: [...matching(HEADER), ...matching(QUERY)], wrap: inCanaryRules(({ matches }) => matches.push(QUERY)) },
    pause,
  );

  const headerRule = { matches: [HEADER], backendRefs: [{ name: 'web-canary', port: 80 }] };
  catches(
    2,
    'keeps the match of the step before',
    /at the pause of step 2, v2 gets 100% .*x-canary/,
    {
      steps: [...matching(HEADER), { replicas: 1, traffic: '20%' }],
      wrap: distorting('HTTPRoute', ({ spec }) => spec.rules[0].backendRefs.length > 1 && spec.rules.push(headerRule)),
    },
    (run) => run.reachPause('v2', 2),
  );

  catches(
    2,
    "gives too much weight in a conditional rule of the user's",
    /v2 gets 9\d.*% .*x-canary.*50% are allowed/,
    {
      edit: ({ route }) => (route.spec.rules[0].matches = [HEADER]),
      wrap: inCanaryRules(({ backendRefs }) => (backendRefs[1].weight *= 20)),
    },
    pause,
  );

  catches(
    2,
    'starts a pod too many',
    /v2 has 2 pods, and 1 are allowed/,
    {
      steps: matching(HEADER),
      wrap: distorting('Deployment', ({ metadata, spec }) => metadata.name !== 'web' && spec.replicas++),
    },
    pause,
  );

  catches(2, 'ignores an abort', /after its abort, v2 has 2 pods/, { wrap: hidingAbort(() => true) }, abort);

  let late = true;
  catches(
    2,
    'heeds an abort a minute late',
    /after its abort, v2 has 2 pods/,
    { wrap: hidingAbort(() => late) },
    async (run) => {
      await abort(run);
      await run.sleep(60_000);
      late = false;
      await run.annotate('nudge', 'the controller');
      await run.expectEnd('v1', { held: true });
    },
  );

  catches(
    2,
    'resumes the workload once an abort has ended',
    /after its abort, v2 has \d pods/,
    {
      wrap: adding(
        ({ name, patch }) =>
          patch?.body.status?.phase === 'Degraded' && {
            verb: 'patch',
            type: { apiVersion: 'apps/v1', kind: 'Deployment' },
            name,
            patch: { type: 'merge', body: { spec: { paused: false } } },
          },
      ),
    },
    abort,
  );

  catches(
    2,
    "leaves traffic on an aborted DaemonSet's pods",
    /after its abort, v2 gets 50%/,
    {
      style: 'daemonSet',
      replacesPods: true,
      wrap: distorting('HTTPRoute', ({ spec }) => {
        spec.rules[0].backendRefs = ['web', 'all'].map((name, index) => ({ name, port: 80, weight: index }));
      }),
      edit: (manifests) => (manifests.all = { ...manifests.service, metadata: { name: 'all' } }),
    },
    abort,
  );
});

describe('the oracle for promise 2', () => {
  const steps = matching({ ...HEADER, path: { value: '/shop' } }, QUERY, { path: { type: 'Exact', value: '/new' } });
  for (const provider of ['httpRoute', 'istioHost'])
    it(`accepts matches by path and by query in ${provider}`, () =>
      play({ options: { provider, steps }, script: pause }));

  const cookie = { headers: [{ name: 'canary-by-cookie', value: 'beta' }] };
  const pattern = { headers: [{ name: 'x-user', type: 'RegularExpression', value: 'qa-.*' }] };
  const others = { mse: [cookie, pattern, QUERY], contour: [pattern, QUERY], apisix: [pattern, QUERY] };
  for (const [provider, matches] of Object.entries(others))
    it(`accepts patterns and queries in ${provider}`, () =>
      play({ options: { provider, steps: matching(...matches) }, script: pause }));
});
