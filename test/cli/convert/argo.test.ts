import { expect } from 'chai';
import {
  analysis,
  argo,
  ARGO,
  converted,
  deployment,
  ingress,
  object,
  pods,
  prometheus,
  routed,
  service,
  template,
} from './support.js';

const STEPS = [{ setWeight: 25 }, { pause: { duration: '1m30s' } }, { setWeight: 50 }, { pause: {} }];
const HASH = { 'rollouts-pod-template-hash': 'abc' };

describe("convert: Argo's Rollouts", () => {
  it('makes a Deployment and a Rollout, and has nothing to say of a plain canary', async () => {
    const result = await converted(
      routed(
        { steps: STEPS, maxSurge: 1 },
        { minReadySeconds: 2, progressDeadlineAbort: true, rollbackWindow: { revisions: 3 } },
      ),
    );
    expect(result.findings).to.eql([]);
    expect(result.steps).to.eql(['25% 25% 90', '50% 50% approve']);
    expect(result.canary).to.deep.include({
      enableExtraWorkloadForCanary: true,
      abortOnDeadline: true,
      rollbackWindow: 3,
    });
    expect(result.canary.trafficRoutings).to.eql([
      {
        service: 'web',
        canaryService: 'web-next',
        gracePeriodSeconds: 3,
        ingress: { name: 'web', classType: 'nginx' },
      },
    ]);
    expect(result.get('Deployment').spec).to.eql({
      replicas: 4,
      ...pods(),
      minReadySeconds: 2,
      strategy: { rollingUpdate: { maxSurge: 1 } },
    });
    await result.plan();
  });

  it('ends with a whole step if the pods have no preStop delay', async () => {
    const result = await converted(routed({ steps: STEPS }, pods({ preStop: false })));
    expect(result.steps).to.eql(['25% 25% 90', '50% 50% approve', '100% 100% 0']);
    expect(await result.plan()).to.include('No request is lost.');
  });

  const FOLDED = {
    'waits nowhere that Argo did not': [
      [{ setWeight: 25 }, { setWeight: 50 }],
      ['25% 0', '50% 0'],
    ],
    'keeps both of two pauses': [
      [{ setWeight: 25 }, { pause: { duration: 5 } }, { pause: {} }],
      ['25% 5', '25% approve'],
    ],
    'keeps a pause at 100%, which a last step would skip': [
      [{ setWeight: 100 }, { pause: {} }],
      ['100% approve', '100% 0'],
    ],
    'makes a rolling update of no steps': [undefined, ['100% 0']],
  };
  for (const [title, [steps, expected]] of Object.entries(FOLDED))
    it(title, async () => {
      const result = await converted([argo({ canary: { steps } })]);
      expect([result.steps, result.warnings]).to.eql([expected, []]);
      await result.plan();
    });

  for (const step of [{ experiment: { duration: '1h' } }, { plugin: { name: 'x' } }, { teleport: {} }, { pause: null }])
    it(`awaits approval in place of the step ${JSON.stringify(step)}, with a comment there`, async () => {
      const { steps, said, yaml } = await converted(routed({ steps: [{ setWeight: 25 }, step, { setWeight: 50 }] }));
      expect(steps).to.eql(['25% 25% approve', '50% 50% 0']);
      expect(said).to.match(/steps\[1\].*cannot be converted/);
      expect(yaml).to.match(/steps:\n +# Warning: .*steps\[1\]/);
    });

  it('tells where the number of pods differs', async () => {
    const { said } = await converted([argo({ canary: { steps: [{ setWeight: 30 }, { setWeight: 45 }] } })]);
    expect(said).to.match(/one more is new at 30%$/);
  });

  it('keeps pods with no weight away from users', async () => {
    const result = await converted(
      routed({
        steps: [
          { setCanaryScale: { replicas: 2 } },
          { pause: {} },
          { setWeight: 25 },
          { pause: {} },
          { setCanaryScale: { matchTrafficWeight: true } },
          { pause: {} },
        ],
      }),
    );
    expect(result.blueGreen).to.be.an('object');
    expect(result.steps).to.eql(['2 0% approve', '2 25% approve', '2 25% approve']);
    expect(result.said).to.include('may not fall');
    await result.plan();
  });

  it('keeps a stableService on the old pods, even with no route', async () => {
    const result = await converted(routed({ steps: STEPS, trafficRouting: undefined }));
    expect(result.steps).to.eql(['25% 0% 90', '50% 0% approve']);
    expect(result.said).to.include('stableService: stays on the old pods');
    await result.plan();
  });

  it('scales weights by maxTrafficWeight', async () => {
    const trafficRouting = { nginx: { stableIngress: 'web' }, maxTrafficWeight: 1000 };
    const { steps, said } = await converted(routed({ trafficRouting, steps: [{ setWeight: 5 }, { setWeight: 200 }] }));
    expect(steps).to.eql(['1% 1% 0', '20% 20% 0']);
    expect(said).to.include('steps[0].setWeight: becomes 1%');
  });

  it('routes by a header until there is a weight, and keeps a prefix as text', async () => {
    const setHeaderRoute = { name: 'beta', match: [{ headerName: 'x-user', headerValue: { prefix: 'a.b' } }] };
    const result = await converted(
      routed({ steps: [{ setCanaryScale: { replicas: 1 }, setHeaderRoute }, { pause: {} }, { setWeight: 25 }] }),
    );
    expect(result.steps).to.eql(['1 matches approve', '1 25% 0']);
    expect(result.canary.steps[0].matches).to.eql([
      { headers: [{ name: 'x-user', value: '^a\\.b.*$', type: 'RegularExpression' }] },
    ]);
    expect(result.said).to.include('does not apply in the steps with a weight');
    await result.plan();
  });

  it('converts blue-green, with its approval and its delay', async () => {
    const blueGreen = {
      activeService: 'web',
      previewService: 'web-next',
      autoPromotionEnabled: false,
      previewReplicaCount: 1,
      prePromotionAnalysis: analysis(),
      postPromotionAnalysis: analysis(),
    };
    const result = await converted([
      argo({ blueGreen }),
      service('web'),
      service('web-next'),
      template([prometheus()]),
    ]);
    expect(result.steps).to.eql(['1 0% 0', '1 0% approve', '100% 100% 0', '100% 100% 30']);
    expect(result.analyses.map((each) => each?.checks.length)).to.eql([1, undefined, 1, undefined]);
    expect(result.warnings).to.eql([]);
    await result.plan();
  });

  it('gives a referenced Deployment its pods, and retargets only the autoscalers of this Rollout', async () => {
    const target = { apiVersion: ARGO, kind: 'Rollout', name: 'web' };
    const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'app', scaleDown: 'onsuccess' };
    const result = await converted([
      argo({ canary: {} }, { template: undefined, workloadRef }),
      { ...deployment({ replicas: 0, strategy: { type: 'Recreate' } }), metadata: { name: 'app' } },
      object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', { scaleTargetRef: target }),
      object('keda.sh/v1alpha1', 'ScaledObject', 'web', { scaleTargetRef: target }),
      object('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', 'web', { targetRef: target }),
      object('autoscaling/v2', 'HorizontalPodAutoscaler', 'other', { scaleTargetRef: target }, { namespace: 'other' }),
    ]);
    expect(result.get('Deployment', 'app').spec).to.eql({ replicas: 4, ...pods() });
    const retargeted = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'app' };
    expect(result.objects.slice(2).map(({ spec }) => spec.scaleTargetRef ?? spec.targetRef)).to.eql([
      retargeted,
      retargeted,
      retargeted,
      target,
    ]);
  });

  it('rewrites an autoscaler of an old version', async () => {
    const scaleTargetRef = { kind: 'Rollout', name: 'web' };
    const metrics = [
      { type: 'Resource', resource: { name: 'cpu', targetAverageUtilization: 80 } },
      { type: 'External', external: { metricName: 'queue', targetValue: '30' } },
    ];
    const { get } = await converted([
      argo({ canary: {} }),
      object('autoscaling/v2beta1', 'HorizontalPodAutoscaler', 'web', { scaleTargetRef, metrics }),
    ]);
    expect(get('HorizontalPodAutoscaler').apiVersion).to.equal('autoscaling/v2');
    expect(get('HorizontalPodAutoscaler').spec.metrics).to.eql([
      { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } },
      { type: 'External', external: { metric: { name: 'queue' }, target: { type: 'Value', value: '30' } } },
    ]);
  });

  it("takes what kubectl prints, and removes Argo's marks", async () => {
    const [rollout, , ...rest] = routed({
      steps: STEPS,
      stableMetadata: { labels: { role: 'stable' } },
      canaryMetadata: { labels: { role: 'canary' } },
    });
    const live = {
      uid: '1',
      resourceVersion: '2',
      annotations: { 'argo-rollouts.argoproj.io/managed-by-rollouts': 'web' },
    };
    const ownerReferences = [{ apiVersion: ARGO, kind: 'Rollout', name: 'web' }];
    const result = await converted([
      { ...rollout, status: { stableRS: 'abc', currentPodHash: 'def' } },
      { ...service('web', { ...HASH, role: 'stable' }), metadata: { name: 'web', ...live }, status: {} },
      ...rest,
      object('apps/v1', 'ReplicaSet', 'web-abc', {}, { ownerReferences }),
      service('admin', HASH),
    ]);
    expect(result.get('Service')).to.eql({ ...service('web'), metadata: { name: 'web' } });
    expect(result.get('ReplicaSet', 'web-abc')).to.equal(undefined);
    expect(result.get('Deployment').spec.template.metadata.labels.role).to.equal('stable');
    expect(result.canary.patchPodTemplateMetadata).to.eql({ labels: { role: 'canary' } });
    expect(result.warnings).to.have.length(2);
    expect(result.said)
      .to.include('has not been promoted')
      .and.include('Service/admin names "rollouts-pod-template-hash"');
  });

  it('reports each field that it does not know or cannot keep, at its line', async () => {
    const [rollout, ...rest] = routed(
      { steps: [{ setWeight: 25 }, { pause: { duraton: 5 } }], dynamicStableScale: true, antiAffinity: {} },
      { future: 1 },
    );
    rollout.metadata.annotations = { 'notifications.argoproj.io/subscribe.on-rollout-aborted.slack': 'ops' };
    const text = JSON.stringify([rollout, ...rest], undefined, 1);
    const { findings } = await converted(text);
    const keys = findings.map(({ line }) => /"(\w+)/.exec(text.split('\n')[line - 1])[1]);
    expect(keys).to.have.members(['duraton', 'dynamicStableScale', 'antiAffinity', 'future', 'notifications']);
  });

  describe('routers', () => {
    const through = (trafficRouting, objects, more) =>
      converted([...routed({ steps: STEPS, trafficRouting, ...more }).slice(0, 3), ...objects]);
    const both = (backend) => [
      { ...backend('web'), weight: 90 },
      { ...backend('web-next'), weight: 10 },
    ];
    const named = (name) => ({ name, port: 80 });
    const toHost = (host) => ({ destination: { host } });
    const virtualService = (...http) =>
      object('networking.istio.io/v1alpha3', 'VirtualService', 'web', { hosts: ['web'], http });
    const [to, alternate] = both((name) => ({ kind: 'Service', name }));

    const ROUTES = {
      istio: [
        { istio: { virtualService: { name: 'web', routes: ['main'] } } },
        virtualService({ name: 'main', route: both(toHost) }),
      ],
      traefik: [
        { traefik: { weightedTraefikServiceName: 'web' } },
        object('traefik.io/v1alpha1', 'TraefikService', 'web', { weighted: { services: both(named) } }),
      ],
      apisix: [
        { apisix: { route: { name: 'web' } } },
        object('apisix.apache.org/v2', 'ApisixRoute', 'web', {
          http: [
            {
              name: 'main',
              match: { paths: ['/*'] },
              backends: both((serviceName) => ({ serviceName, servicePort: 80 })),
            },
          ],
        }),
      ],
      'the Gateway API': [
        { plugins: { 'argoproj-labs/gatewayAPI': { httpRoutes: [{ name: 'web' }], namespace: 'shop' } } },
        object('gateway.networking.k8s.io/v1beta1', 'HTTPRoute', 'web', {
          parentRefs: [{ name: 'gateway' }],
          rules: [{ backendRefs: both(named) }],
        }),
      ],
      OpenShift: [
        { plugins: { 'argoproj-labs/openshift': { routes: ['web'] } } },
        object('route.openshift.io/v1', 'Route', 'web', { to, alternateBackends: [alternate] }),
      ],
    };
    for (const [title, [trafficRouting, route]] of Object.entries(ROUTES))
      it(`leaves only the stable backend in a route of ${title}`, async () => {
        const result = await through(trafficRouting, [route]);
        expect(JSON.stringify(result.get(route.kind)))
          .to.include('"weight":100')
          .and.not.include('web-next');
        expect(result.warnings).to.eql([]);
        await result.plan();
      });

    it('warns of a rule that Argo did not split, and keeps one that leads only to the canary', async () => {
      const [other, preview] = [
        { name: 'other', route: [toHost('web')] },
        { name: 'preview', route: [toHost('web-next')] },
      ];
      const result = await through(ROUTES.istio[0], [
        virtualService(preview, other, { name: 'main', route: both(toHost) }),
      ]);
      expect(result.said).to.include('Argo left 1 of them alone');
      expect(result.get('VirtualService').spec.http[0]).to.eql(preview);
    });

    it("converts Istio's subsets", async () => {
      const destinationRule = { name: 'web', stableSubsetName: 'old', canarySubsetName: 'new' };
      const subsets = ['old', 'new'].map((name) => ({ name, labels: { app: 'web', ...HASH } }));
      const route = subsets.map(({ name }) => ({ destination: { host: 'web', subset: name }, weight: 50 }));
      const result = await through(
        { istio: { virtualService: { name: 'web' }, destinationRule } },
        [
          virtualService({ route }),
          object('networking.istio.io/v1', 'DestinationRule', 'web', { host: 'web.shop.svc.cluster.local', subsets }),
        ],
        { stableService: undefined, canaryService: undefined },
      );
      expect(result.canary.disableGenerateCanaryService).to.equal(true);
      expect(result.get('DestinationRule').spec.subsets).to.eql([{ name: 'old', labels: { app: 'web' } }]);
      await result.plan();
    });

    it("writes ALB's action, which Argo added by itself", async () => {
      const result = await through({ alb: { ingress: 'web', servicePort: 80 } }, [ingress({ name: 'use-annotation' })]);
      const action = JSON.parse(result.get('Ingress').metadata.annotations['alb.ingress.kubernetes.io/actions.web']);
      expect(action.forwardConfig.targetGroups).to.eql([{ serviceName: 'web', servicePort: 80 }]);
      expect(result.warnings).to.eql([]);
    });

    it('rewrites an Ingress of an old version', async () => {
      const paths = [{ path: '/', backend: { serviceName: 'web', servicePort: 80 } }];
      const result = await through({ nginx: { stableIngress: 'web' } }, [
        object('extensions/v1beta1', 'Ingress', 'web', { rules: [{ http: { paths } }] }),
      ]);
      expect(result.get('Ingress').apiVersion).to.equal('networking.k8s.io/v1');
      await result.plan();
    });

    it('gives no traffic before an approval, with a router that Sluice lacks', async () => {
      const result = await through({ smi: {} }, [], { steps: STEPS.slice(0, 3) });
      expect(result.steps).to.eql(['25% 0% 90', '50% 0% approve']);
      expect(result.said).to.include('trafficRouting.smi: cannot be converted');
    });

    it('mirrors only if Argo mirrored every request', async () => {
      const mirroring = (match) =>
        through(ROUTES.istio[0], [ROUTES.istio[1]], {
          steps: [
            { setCanaryScale: { weight: 25 } },
            { setMirrorRoute: { name: 'm', percentage: 30, match: [match] } },
            { pause: {} },
          ],
        });
      expect((await mirroring({ path: { prefix: '/' } })).steps).to.eql(['25% mirror:30% approve']);
      const reads = await mirroring({ method: { exact: 'GET' } });
      expect(reads.steps).to.eql(['25% 0% approve']);
      expect(reads.said).to.include('writes included');
    });
  });
});
