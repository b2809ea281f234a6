import { expect } from 'chai';
import { rehearseAll } from '../../../src/cli/migrate/rehearse.js';
import { reportLines } from '../../../src/cli/migrate/report.js';
import { simulationInput } from '../../../src/cli/migrate/simulation-input.js';
import { ApiError } from '../../../src/core/objects/api-error.js';
import { sameKind } from '../../../src/core/objects/object.js';
import { PROVIDERS } from '../../support/providers.js';
import { HEADER, sample, strategyIn } from '../../support/sample.js';
import { shareRouting } from '../../support/traffic-routing.js';

const KRUISE = 'rollouts.kruise.io';

/** A sample's objects with what a server adds to them, under another name if there is one. */
function live(manifests, { namespace = 'shop', name = 'web' } = {}) {
  const objects = JSON.parse(JSON.stringify(Object.values(manifests)).replaceAll('"web"', `"${name}"`));
  return objects.map((object) => ({
    ...object,
    metadata: { uid: `${object.kind}-${name}`, resourceVersion: '77', generation: 7, ...object.metadata, namespace },
  }));
}

/** A client that can only list and discover. `failing` has the error for a kind. */
function clientOf(objects, failing = {}) {
  const requests = [];
  return {
    requests,
    async discover(apiVersion, kind) {
      requests.push(`discover ${kind}`);
      if (failing[apiVersion]) throw failing[apiVersion];
      return kind === 'Unserved'
        ? undefined
        : { apiVersion, kind, plural: kind.toLowerCase().replace(/s?$/, (s) => (s ? 'ses' : 's')), namespaced: true };
    },
    async list(type, { namespace }, select) {
      requests.push(`list ${type.kind}`);
      if (failing[type.kind]) throw failing[type.kind];
      const found = objects.filter(
        (each) => sameKind(each, type) && (!namespace || each.metadata.namespace === namespace),
      );
      return { items: found.flatMap((each) => select({ ...each, apiVersion: type.apiVersion }) ?? []) };
    },
  };
}

const rolloutsIn = (objects) => objects.filter(({ kind, spec }) => kind === 'Rollout' && spec);

async function report(objects, { scripts = {}, failing } = {}) {
  return reportLines(await rehearseAll(clientOf(objects, failing), rolloutsIn(objects), scripts)).join('\n');
}

const FINISHES = '1 of 1 would finish.';
const elsewhere = ({ route }) => (route.spec.rules[0].backendRefs[0].name = 'other');
const withLongGrace = ({ rollout }) => (strategyIn(rollout).trafficRoutings[0].gracePeriodSeconds = 30);
const reported = (status, observedGeneration) => (manifests) => {
  const { route } = manifests;
  const conditions = [{ type: 'Accepted', status, reason: 'NoSuchListener', observedGeneration }];
  route.status = { parents: [{ parentRef: route.spec.parentRefs[0], controllerName: 'example.com/gw', conditions }] };
};

describe('the rehearsal of a migration', () => {
  const STYLES = ['partition', 'blueGreen', 'statefulSet', 'daemonSet', 'cloneSet', 'blueGreenCloneSet'];
  const SOUND = {
    ...Object.fromEntries(Object.keys(PROVIDERS).map((provider) => [provider, { provider, edit: withLongGrace }])),
    ...Object.fromEntries(STYLES.map((style) => [`a ${style} of 9,000 pods`, { style, replicas: 9000 }])),
    'an older version of a kind': {
      style: 'advancedStatefulSet',
      edit: ({ rollout }) => (rollout.spec.workloadRef.apiVersion = 'apps.kruise.io/v1alpha1'),
    },
    'a workload at 0 replicas': { replicas: 0 },
    'a workload of one pod': { style: 'partition', replicas: 1 },
    "a StatefulSet's own partition": {
      style: 'statefulSet',
      replicas: 100,
      edit: ({ deployment }) => (deployment.spec.updateStrategy = { rollingUpdate: { partition: 50 } }),
    },
    "the partition of Kruise's hold": {
      style: 'statefulSet',
      edit: ({ deployment }) => {
        deployment.metadata.annotations = { [`${KRUISE}/in-progressing`]: '{"rolloutName":"web"}' };
        deployment.spec.updateStrategy = { rollingUpdate: { partition: 32767 } };
      },
    },
    'a paused Rollout and Deployment': {
      edit: ({ rollout, deployment }) => (rollout.spec.strategy.paused = deployment.spec.paused = true),
    },
    'a route that its gateway accepts': { edit: reported('True', 7) },
    'a TrafficRouting': { provider: 'nginx', edit: shareRouting },
    'objects that have owners': {
      edit: ({ deployment, service, route }) => {
        for (const { metadata } of [deployment, service, route])
          metadata.ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'App', name: 'web', uid: 'app' }];
      },
    },
    'what Kruise leaves behind': {
      edit: (manifests) => {
        const { rollout, deployment, service } = manifests;
        Object.assign(rollout.metadata, {
          finalizers: [`${KRUISE}/rollout`],
          annotations: { [`${KRUISE}/hash`]: 'opaque', [`${KRUISE}/rolling-style`]: 'canary' },
        });
        rollout.status = { phase: 'Healthy', canaryStatus: { canaryRevision: 'theirs', stableRevision: 'old' } };
        deployment.spec.paused = true;
        Object.assign(deployment.metadata, {
          labels: { [`${KRUISE}/workload-type`]: 'deployment', [`${KRUISE}/stable-revision`]: 'old' },
          annotations: { [`${KRUISE}/in-progressing`]: '{"rolloutName":"web"}' },
        });
        manifests.canary = { ...service, metadata: { name: 'web-canary', uid: 'canary' } };
      },
    },
  };
  for (const [title, options] of Object.entries(SOUND)) {
    it(`finishes with ${title}`, async () => expect(await report(live(sample(options)))).to.equal(FINISHES));
  }

  it('passes on what admission would warn of', async () => {
    expect(await report(live(sample({ provider: 'awsAlb' })))).to.match(
      /^1 of 1 would finish.\nWarning for Rollout shop\/web: .*gracePeriodSeconds is 2/,
    );
  });

  const shared = (edit) => ({
    provider: 'nginx',
    edit: (manifests) => {
      shareRouting(manifests);
      edit(manifests);
    },
  });
  const STOPPING = [
    [{ edit: (each) => delete each.deployment }, /Deployment\/web does not exist\. Create it, or delete the Rollout/],
    [{ edit: (each) => delete each.service }, /Service\/web does not exist\. Create it/],
    [{ edit: (each) => delete each.route }, /HTTPRoute\/web does not exist\. Create it/],
    [{ edit: elsewhere }, /HTTPRoute\/web has no rule that sends requests to Service\/web\. Point it at/],
    [{ edit: reported('False', 7) }, /rejects HTTPRoute\/web .*NoSuchListener.*\. Mend the route/],
    [{ edit: reported('True', 6) }, /it would wait without end for .* to see generation .*\. Start that controller/],
    [{ edit: ({ rollout }) => (rollout.spec.disabled = 0) }, /spec\.disabled: .*\. Correct that field/],
    [
      {
        style: 'statefulSet',
        edit: ({ deployment }) =>
          (deployment.metadata.annotations = { [`${KRUISE}/in-progressing`]: '{"rolloutName":"gone"}' }),
      },
      /StatefulSet\/web is held by Rollout gone/,
    ],
    [
      {
        edit: (manifests) => {
          const endpoints = [{ targetRef: { uid: 'spot' }, conditions: { ready: true } }];
          const labels = { 'kubernetes.io/service-name': 'web' };
          manifests.slice = {
            apiVersion: 'discovery.k8s.io/v1',
            kind: 'EndpointSlice',
            metadata: { name: 'a', labels },
            endpoints,
          };
          manifests.pod = {
            apiVersion: 'v1',
            kind: 'Pod',
            metadata: { name: 'spot', uid: 'spot', labels: { app: 'web' } },
            spec: {},
          };
        },
      },
      /Service\/web also selects the pods of Pod\/spot/,
    ],
    [
      {
        style: 'statefulSet',
        replicas: 100,
        edit: ({ deployment }) => (deployment.spec.updateStrategy = { rollingUpdate: { partition: 100 } }),
      },
      /without end for ready endpoints of Service\/web-canary: 0 of 1\. Check that .* partition/,
    ],
    [shared((each) => delete each.shared), /TrafficRouting\/web does not exist/],
    [shared((each) => delete each.route), /TrafficRouting\/web: Ingress\/web does not exist/],
    [shared(({ shared }) => (shared.spec.strategy = {})), /TrafficRouting\/web: spec.strategy: needs weight/],
    [shared(({ shared }) => (shared.spec.objectRef = 'web')), /TrafficRouting\/web: spec.objectRef: /],
    [
      shared(({ rollout, shared }) => {
        delete strategyIn(rollout).trafficRoutingRef;
        rollout.metadata.annotations = { [`${KRUISE}/trafficrouting`]: 'web' };
        shared.spec.objectRef[0].service = 'other';
      }),
      /TrafficRouting\/web: Ingress\/web has no path that leads to Service\/other/,
    ],
  ];
  for (const [options, message] of STOPPING) {
    it(`stops with ${message}`, async () => {
      const [count, heading, line] = (await report(live(sample(options)))).split('\n');
      expect([count, heading]).to.deep.equal(['0 of 1 would finish.', 'The next release of these would stop:']);
      expect(line)
        .to.match(/^ {2}Rollout shop\/web: /)
        .and.match(message);
    });
  }

  it('meets a policy that the Rollout does not name', async () => {
    const policy = (name) => ({
      apiVersion: 'gateway.networking.k8s.io/v1',
      kind: 'BackendTLSPolicy',
      metadata: { name, uid: name },
      spec: { targetRefs: [{ group: '', kind: 'Service', name }] },
    });
    const manifests = { ...sample(), policy: policy('web') };
    expect(await report(live(manifests))).to.include('BackendTLSPolicy/web applies to Service/web');
    expect(await report(live({ ...manifests, copy: policy('web-canary') }))).to.equal(FINISHES);
  });

  it('meets an Ingress of another namespace', async () => {
    const [own, other] = [sample({ provider: 'nginx' }), sample({ provider: 'nginx' }).route];
    own.route.spec = { defaultBackend: own.route.spec.rules[0].http.paths[0].backend };
    delete other.spec.rules[0].host;
    expect(await report(live(own))).to.equal(FINISHES);
    const text = await report([...live(own), ...live({ other }, { namespace: 'blog' })]);
    expect(text).to.match(/has only a defaultBackend.*\. Give it a rule\n/);
  });

  it('names the younger of two Rollouts for one workload', async () => {
    const manifests = sample();
    const second = { ...manifests.rollout, metadata: { name: 'web2' } };
    expect(await report(live({ ...manifests, second }))).to.match(/^1 of 2.*\n.*\n.*web2: .*managed by Rollout web\b/);
  });

  it('passes over those that start no release, whatever else is wrong with them', async () => {
    const edits = {
      off: ({ rollout }) => (rollout.spec.disabled = true),
      manual: ({ deployment }) => (deployment.spec.updateStrategy = { type: 'OnDelete' }),
      bypassed: ({ deployment }) => (deployment.metadata.annotations = { 'sluice.dev/bypass': 'true' }),
    };
    const objects = Object.entries(edits).flatMap(([name, edit]) =>
      live(sample({ style: 'statefulSet', edit }), { name }),
    );
    expect((await report(objects.filter(({ kind }) => kind !== 'Service'))).split('\n').slice(1)).to.deep.equal([
      'These start no release, and were not rehearsed:',
      '  Rollout shop/off: it is disabled',
      '  Rollout shop/manual: StatefulSet/manual has the updateStrategy OnDelete',
      '  Rollout shop/bypassed: StatefulSet/bypassed has the bypass annotation',
    ]);
  });

  describe('with a Lua script', () => {
    const custom = (kind = 'Split') => {
      const type = { apiVersion: 'example.com/v1', kind };
      const manifests = sample({ reroute: () => ({ customNetworkRefs: [{ ...type, name: 'web' }] }) });
      return live({ ...manifests, route: { ...type, metadata: { name: 'web' }, spec: { share: 0 } } });
    };
    const scripts = (source, kind = 'Split') => ({ scripts: { [`lua.traffic.routing.${kind}.example.com`]: source } });
    const WORKS = 'obj.data.spec.share = obj.canaryWeight return obj.data';

    it('runs it', async () => {
      expect(await report(custom(), scripts(WORKS))).to.equal(FINISHES);
      expect(await report(custom(), scripts('error("no luck")'))).to.match(/no luck\. Mend the script/);
    });

    it('runs that of a TrafficRouting', async () => {
      const manifests = sample({ provider: 'nginx', edit: shareRouting });
      manifests.shared.spec.objectRef[0].ingress.classType = 'own';
      const given = (source) => ({ scripts: { 'lua.traffic.routing.ingress.own': source } });
      expect(await report(live(manifests), given('return obj.annotations'))).to.equal(FINISHES);
      expect(await report(live(manifests), given('error("no luck")'))).to.match(/TrafficRouting\/web: .*no luck/);
    });

    it('names one that is missing, and a kind that is not served', async () => {
      expect(await report(custom())).to.match(/needs the script lua.traffic.routing.Split.example.com .*\. Add the/);
      expect(await report(custom('Unserved'), scripts(WORKS, 'Unserved'))).to.include('Unserved/web does not exist');
    });
  });

  const FAILURES = [
    [{ Ingress: new ApiError(403, 'Forbidden', 'no') }, 'you may not list ingresses in its namespace'],
    [{ Ingress: new Error('timed out') }, 'ingresses cannot be listed: timed out'],
    [{ 'networking.k8s.io/v1': new ApiError(503, '', 'down') }, 'networking.k8s.io/v1 cannot be looked up: down'],
  ];
  for (const [failing, cause] of FAILURES) {
    it(`claims nothing where ${cause}, and goes on`, async () => {
      const objects = [...live(sample({ provider: 'nginx' })), ...live(sample(), { name: 'api' })];
      expect((await report(objects, { failing })).split('\n').slice(0, 3)).to.deep.equal([
        '1 of 2 would finish.',
        'These could not be rehearsed:',
        `  Rollout shop/web: ${cause}`,
      ]);
    });
  }

  it('goes on after objects that it cannot understand', async () => {
    const broken = live(sample({ edit: ({ route }) => (route.spec.rules = 'all') }));
    const empty = { apiVersion: `${KRUISE}/v1beta1`, kind: 'Rollout', metadata: { namespace: 'shop', name: 'empty' } };
    expect(await report([empty, ...broken, ...live(sample(), { name: 'api' })])).to.match(
      /^1 of 2.*\n.*\n.*shop\/web: /,
    );
  });

  it('lists each kind once in a namespace, and looks it up once in all', async () => {
    const requests = async (namespaces, names) => {
      const objects = namespaces.flatMap((namespace) =>
        names.flatMap((name) => live(sample({ edit: elsewhere }), { namespace, name })),
      );
      const client = clientOf(objects);
      await rehearseAll(client, rolloutsIn(objects), {});
      return ['list', 'discover'].map((verb) => client.requests.filter((each) => each.startsWith(verb)).length);
    };
    const [lists, lookUps] = await requests(['a'], ['x']);
    expect(await requests(['a', 'b'], ['x', 'y', 'z'])).to.deep.equal([2 * lists, lookUps]);
  });

  it('plays four pods, and keeps a stable one in each step that has one', () => {
    const steps = [1, 500, '90%', 9000].map((replicas) => ({ replicas, matches: [HEADER] }));
    const { rollout, deployment: workload } = sample({ replicas: 9000, steps });
    const input = simulationInput({ rollout, workload, seen: [], scripts: {} });
    expect(input.objects[0].spec.replicas).to.equal(4);
    expect(strategyIn(input.rollout).steps.map(({ replicas }) => replicas)).to.deep.equal([1, 3, 3, 9000]);
  });
});
