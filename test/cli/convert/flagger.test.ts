import { expect } from 'chai';
import { canary, converted, deployment, FLAGGER, ingress, object, pods, service } from './support.js';

const BUILT_IN = [
  { name: 'request-success-rate', threshold: 99 },
  { name: 'request-duration', thresholdRange: { max: 500 }, interval: '30s' },
];
const TESTER = 'http://tester.shop/';
const NGINX = { provider: 'nginx', ingressRef: { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', name: 'web' } };
const GATEWAY = { provider: 'gatewayapi:v1', service: { gatewayRefs: [{ name: 'gateway' }] } };

const withTarget = (analysis, spec, ...more) => converted([canary(analysis, spec), deployment(), ...more]);

function withQuery(query, analysis, provider = { type: 'prometheus', address: 'http://prometheus' }) {
  const metric = {
    name: '404s %',
    templateRef: { name: 'm', namespace: 'flagger' },
    thresholdRange: { max: 1 },
    templateVariables: { code: '404' },
  };
  return withTarget(
    { ...analysis, metrics: [metric] },
    {},
    object(FLAGGER, 'MetricTemplate', 'm', { provider, query }, { namespace: 'flagger' }),
  );
}

describe("convert: Flagger's Canaries", () => {
  const PROVIDERS = {
    istio: [{}, 'istio_request_duration_milliseconds_bucket', false],
    nginx: [NGINX, 'nginx_ingress_controller_response_duration_seconds_sum', true],
    gatewayapi: [GATEWAY, 'http_request_duration_seconds_bucket', true],
    traefik: [{ provider: 'traefik' }, 'traefik_service_request_duration_seconds_bucket', true],
    contour: [{ provider: 'contour' }, 'envoy_cluster_upstream_rq_time_bucket', false],
  };
  for (const [title, [spec, histogram, isInSeconds]] of Object.entries(PROVIDERS))
    it(`writes the Service and the route for ${title}, and keeps the units of its metrics`, async () => {
      const result = await withTarget({ stepWeight: 20, metrics: BUILT_IN }, spec, ingress());
      expect(result.warnings).to.eql([]);
      expect(result.steps).to.eql(['20% 20% 0', '40% 40% 0', '60% 60% 0']);
      expect(result.get('Service').spec).to.eql({
        selector: { app: 'web' },
        ports: [{ name: 'http', port: 80, targetPort: 8080 }],
      });
      const { checks, ...settings } = result.canary.analysis;
      expect(settings).to.eql({ intervalSeconds: 20, noData: 'Fail' });
      expect(checks[0]).to.include({ min: 99, minPasses: 1, failureLimit: 0 });
      expect(checks[0].query).to.match(/^100 \* .*\[1m\]/);
      expect(checks[1].max).to.equal(500);
      expect(checks[1].query).to.include(histogram).and.include('[30s]');
      expect(checks[1].query.startsWith('1000 * ')).to.equal(isInSeconds);
      const [, deploymentName] = /create Deployment\/([\w-]+)/.exec(await result.plan());
      for (const { query } of checks)
        expect(query.includes(deploymentName) || /web-canary|canary!=""/.test(query), query).to.equal(true);
    });

  it('asks for the provider, unless the Canary has a sign of one', async () => {
    const unnamed = (spec, flag) =>
      converted([canary({}, { ...spec, provider: undefined }), deployment(), ingress()], flag);
    const asked = await unnamed({});
    expect(asked.said).to.include('--provider');
    expect(asked.objects[0].kind).to.equal('Canary');
    expect((await unnamed({}, 'traefik')).get('TraefikService')).to.be.an('object');
    expect((await unnamed(NGINX)).said).to.include('taken to be nginx');
    expect((await converted([canary(), deployment()], 'traefik')).get('VirtualService')).to.be.an('object');
  });

  it("keeps Istio's settings, with a DestinationRule for each side", async () => {
    const [trafficPolicy, rule] = [
      { tls: { mode: 'DISABLE' } },
      { match: [{ uri: { prefix: '/a' } }], timeout: '5s', retries: { attempts: 2 } },
    ];
    const ports = [{ containerPort: 8080 }, { containerPort: 9090 }];
    const result = await converted([
      canary(
        {},
        {
          service: {
            name: 'front',
            portDiscovery: true,
            gateways: ['public'],
            hosts: ['shop.test'],
            trafficPolicy,
            ...rule,
          },
        },
      ),
      deployment(pods({ ports })),
    ]);
    const route = [{ destination: { host: 'front', port: { number: 80 } } }];
    expect(result.get('VirtualService', 'front').spec).to.eql({
      hosts: ['shop.test', 'front'],
      gateways: ['public'],
      http: [{ ...rule, route }],
    });
    expect(result.get('Service', 'front').spec.ports[1]).to.eql({ name: 'tcp-web-1', port: 9090, targetPort: 9090 });
    for (const host of ['front', 'front-canary'])
      expect(result.get('DestinationRule', host).spec).to.eql({ host, trafficPolicy });
    await result.plan();
  });

  it("writes an HTTPRoute's matches and filters, and reports what it has no place for", async () => {
    const settings = {
      match: [{ uri: { prefix: '/a' }, method: { exact: 'GET' } }],
      rewrite: { uri: '/b', type: 'ReplacePrefixMatch' },
      headers: { request: { set: { a: 'b' } } },
      timeout: '5s',
      retries: { attempts: 2 },
    };
    const result = await withTarget({}, { ...GATEWAY, service: { ...GATEWAY.service, ...settings } });
    expect(result.get('HTTPRoute').spec.rules).to.eql([
      {
        matches: [{ path: { type: 'PathPrefix', value: '/a' }, method: 'GET' }],
        filters: [
          { type: 'RequestHeaderModifier', requestHeaderModifier: { set: [{ name: 'a', value: 'b' }] } },
          { type: 'URLRewrite', urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/b' } } },
        ],
        timeouts: { request: '5s' },
        backendRefs: [{ name: 'web', port: 80 }],
      },
    ]);
    expect(result.said).to.match(/^Canary\/web spec.service.retries: is left out/);
  });

  const SCHEDULES = {
    stepWeights: [{ stepWeights: [5, 50], stepWeight: undefined }, {}, ['5% 5% 20', '50% 50% 20']],
    'a mirror before the weights': [
      { mirror: true, mirrorWeight: 30 },
      {},
      ['25% mirror:30% 20', '25% 25% 20', '50% 50% 20'],
    ],
    'blue-green': [{ iterations: 3 }, {}, ['100% 0% 60']],
    'the provider kubernetes': [{ iterations: 3 }, { provider: 'kubernetes' }, ['100% 0% 60']],
    'A/B': [{ iterations: 3, match: [{ headers: { 'x-a': { exact: 'b' } } }] }, {}, ['100% matches 60', '100% 100% 0']],
    'a match that has no equivalent': [
      { iterations: 3, match: [{ headers: { a: { exact: 'b' } }, sourceLabels: { app: 'a' } }] },
      {},
      ['100% 0% approve'],
      'has sourceLabels',
    ],
    'a provider that Sluice lacks': [{}, { provider: 'linkerd' }, ['100% 0% approve'], '"linkerd" is not among'],
    skipAnalysis: [{}, { skipAnalysis: true }, ['100% 0'], 'because of skipAnalysis'],
  };
  for (const [title, [analysis, spec, steps, warning]] of Object.entries(SCHEDULES))
    it(`makes steps for ${title}`, async () => {
      const result = await withTarget(analysis, spec);
      expect(result.steps).to.eql(steps);
      if (warning) expect(result.said).to.include(warning);
      else expect(result.said).to.equal('');
      await result.plan();
    });

  it('fits 100 weights into the steps, and takes as long', async () => {
    const { canary: strategy, said } = await withTarget({ stepWeight: 1, maxWeight: 100, metrics: BUILT_IN });
    expect(strategy.steps.length * strategy.analysis.checks[0].minPasses).to.be.at.least(100);
    expect(said).to.include('has 100 weights');
  });

  it("matches nginx's cookie, and keeps a session's", async () => {
    const result = await withTarget(
      { iterations: 2, match: [{ headers: { cookie: { exact: 'beta' } } }] },
      NGINX,
      ingress(),
    );
    expect(result.canary.steps[0].matches).to.eql([
      { headers: [{ name: 'canary-by-cookie', value: 'beta', type: 'Exact' }] },
    ]);
    const sticky = await withTarget({ sessionAffinity: { cookieName: 'side', maxAge: 60 } });
    expect(sticky.canary.trafficRoutings[0].sticky).to.eql({ cookie: 'side', maxAgeSeconds: 60 });
  });

  it("reads v1alpha3's canaryAnalysis, and a DaemonSet", async () => {
    const { analysis, ...spec } = canary({ maxWeight: 75 }, { targetRef: { kind: 'DaemonSet', name: 'web' } }).spec;
    const result = await converted([
      object('flagger.app/v1alpha3', 'Canary', 'web', { ...spec, canaryAnalysis: analysis }),
      object('apps/v1', 'DaemonSet', 'web', pods()),
    ]);
    expect(result.steps).to.eql(['25% 25% 20', '50% 50% 20', '50% 75% 20']);
    await result.plan();
  });

  it('takes what kubectl prints, and gives the target what the primary had', async () => {
    const owned = {
      ownerReferences: [{ apiVersion: FLAGGER, kind: 'Canary', name: 'web' }],
      annotations: { 'kustomize.toolkit.fluxcd.io/reconcile': 'disabled' },
    };
    const autoscalerRef = { kind: 'HorizontalPodAutoscaler', name: 'web', primaryScalerReplicas: { minReplicas: 5 } };
    const result = await converted([
      { ...canary({}, { autoscalerRef }), status: { phase: 'Failed' } },
      deployment({ replicas: 0, ...pods({ envFrom: [{ configMapRef: { name: 'settings' } }] }) }),
      object('apps/v1', 'Deployment', 'web-primary', { replicas: 7 }, owned),
      ...['web', 'web-primary', 'web-canary'].map((name) =>
        object('v1', 'Service', name, { clusterIP: '10.0.0.1', selector: { app: 'web-primary' } }, owned),
      ),
      object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', { minReplicas: 1, maxReplicas: 9 }),
      service('public', { app: 'web-primary' }),
    ]);
    expect(result.objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`)).to.eql([
      'VirtualService/web',
      'Rollout/web',
      'Deployment/web',
      'Service/web',
      'HorizontalPodAutoscaler/web',
      'Service/public',
    ]);
    expect(result.get('Deployment').spec.replicas).to.equal(7);
    expect(result.get('HorizontalPodAutoscaler').spec.minReplicas).to.equal(5);
    expect(result.get('Service').metadata).to.eql({ name: 'web', namespace: 'shop', labels: { app: 'web' } });
    expect(result.get('Service').spec).to.deep.include({ clusterIP: '10.0.0.1', selector: { app: 'web' } });
    expect(result.said)
      .to.include('never promoted')
      .and.include('ConfigMap/settings')
      .and.include('Service/public names "web-primary"');
  });

  describe('queries', () => {
    // NEW is the canary Deployment. With no result, the steps await approval.
    const QUERIES = [
      [
        'a{destination_workload=~"{{ target }}",code="{{ variables.code }}"}[{{ interval }}]',
        'a{destination_workload=~"NEW",code="404"}[1m]',
      ],
      [
        'a{deployment="web"} / a{deployment="{{target}}-primary"} + b{source_workload="web-db"}',
        'a{deployment="NEW"} / a{deployment="web"} + b{source_workload="web-db"}',
      ],
      [
        'a{namespace="{{ namespace }}",pod=~"{{ target }}-[0-9a-z]+(-[0-9a-z]+)"}',
        'a{namespace="{{namespace}}",pod=~"NEW-[0-9a-z]+(-[0-9a-z]+)"}',
      ],
      ['a{service="{{ service }}-canary"} / a{service="web-primary"}', 'a{service="web-canary"} / a{service="web"}'],
      ['a{cluster=~"shop_{{ target }}-canary_.*"}', 'a{cluster=~"shop_web-canary_.*"}'],
      ['a{app="{{ target }}"}', 'a{app="web", pod_template_hash="{{revision}}"}'],
      ['a{job="{{ target }}"}'],
      ['a{deployment=~"web.*"}'],
      ['a{pod=~"web-primary-.*"}'],
      ['{{ target }}_requests'],
      ['a{b="{{ if .x }}"}'],
    ];
    for (const [query, expected] of QUERIES)
      it(`${expected ? 'reads the same side for' : 'awaits approval in place of'} ${query}`, async () => {
        const { checks, steps } = await withQuery(query);
        expect(checks[0]?.query.replaceAll('web-bde14', 'NEW')).to.equal(expected);
        expect(steps).to.eql(['25% 25%', '50% 50%'].map((step) => `${step} ${expected ? 0 : 'approve'}`));
      });

    it('tells the sides of one Deployment apart in blue-green', async () => {
      const { checks } = await withQuery('a{destination_workload="{{target}}"} + b{pod=~"{{target}}-.*"}', {
        iterations: 4,
      });
      expect(checks[0]).to.include({
        minPasses: 4,
        query: 'a{destination_workload="web", destination_service_name="{{service}}"} + b{pod=~"web-{{revision}}-.+"}',
      });
      expect((await withQuery('a{deployment="{{target}}"}', { iterations: 4 })).steps).to.eql(['100% 0% approve']);
    });

    const OTHERS = {
      datadog: 'sum:a{kube_deployment:{{ target }},service:web}.as_rate()',
      newrelic: "SELECT count(*) FROM A WHERE deploymentName = '{{ target }}'",
      cloudwatch:
        '[{"Id": "a", "MetricStat": {"Stat": "Sum", "Metric": {"Namespace": "N", "MetricName": "M", "Dimensions": [{"Name": "Deployment", "Value": "{{ target }}"}]}}}]',
      influxdb: 'from(bucket: "a") |> range(start: -1m) |> filter(fn: (r) => r["workload"] == "{{ target }}")',
    };
    for (const [type, query] of Object.entries(OTHERS))
      it(`reads the same side from ${type}`, async () => {
        const { checks, values, said } = await withQuery(
          query,
          {},
          { type, address: 'https://api.test', region: 'eu-west-1', secretRef: { name: 'keys' } },
        );
        expect(checks[0]?.query, said).to.include('web-bde14');
        expect(values.sources[checks[0].source].type).to.equal(type);
      });

    it('awaits approval in place of another type, or of a template that is missing', async () => {
      expect((await withQuery('a', {}, { type: 'dynatrace' })).said).to.match(/cannot be converted.*types of source/);
      const { steps, said } = await withTarget({
        metrics: [{ name: 'a', threshold: 1, templateRef: { name: 'gone' } }],
      });
      expect(steps).to.eql(['25% 25% approve', '50% 50% approve']);
      expect(said).to.include('MetricTemplate/gone');
    });
  });

  describe('webhooks', () => {
    it('calls each at its point, and lets only those abort that did', async () => {
      const types = [
        'confirm-rollout',
        'pre-rollout',
        'rollout',
        'confirm-traffic-increase',
        'confirm-promotion',
        'post-rollout',
      ];
      const webhooks = [
        ...types.map((type) => ({ name: type, type, url: TESTER, metadata: { type: 'bash', cmd: 'true' } })),
        { name: 'Load test', url: TESTER, timeout: '5s', retries: 1, metadata: { cmd: 'hey "a"' } },
      ];
      const result = await withTarget({ threshold: 3, webhooks });
      const { hooks, abortOnDeadline, analysis } = result.canary;
      expect(hooks.map(({ when, failureLimit }) => `${when} ${failureLimit ?? '-'}`)).to.eql([
        'BeforeRelease -',
        'BeforeTraffic 2',
        'AfterStep 2',
        'BeforeStep -',
        'BeforePromotion -',
        'Cleanup -',
        'DuringStep 5',
      ]);
      expect(hooks.at(-1)).to.deep.include({
        name: 'load-test',
        url: 'http://tester.shop.svc/',
        format: 'Flagger',
        timeoutSeconds: 5,
        metadata: { cmd: 'hey "a"' },
      });
      expect([abortOnDeadline, analysis.intervalSeconds, result.values]).to.eql([undefined, 20, {}]);
      expect(result.said).to.include('no longer aborts a release');
      await result.plan();
    });

    it('does not let a whole last step get past confirm-promotion', async () => {
      const result = await converted([
        canary({ webhooks: [{ name: 'gate', type: 'confirm-promotion', url: TESTER }] }),
        deployment(pods({ preStop: false })),
      ]);
      expect(result.steps).to.eql(['25% 25% 20', '50% 50% approve', '100% 100% 0']);
      expect(result.said).to.include('the hook gate is called only once');
    });

    it('asks the administrator to allow a host in another namespace', async () => {
      const { values, said } = await withTarget({
        webhooks: [{ name: 'a', type: 'pre-rollout', url: 'http://tester.tools:8080/' }],
      });
      expect(values).to.eql({ hooks: { allowedHosts: ['tester.tools:8080'] } });
      expect(said).to.include('to every Rollout');
    });

    for (const webhook of [{ type: 'rollback' }, { type: 'future' }, { url: 'ftp://a' }, { metadata: { 'a b': 'c' } }])
      it(`awaits approval in place of one with ${JSON.stringify(webhook)}`, async () => {
        const { steps, said } = await withTarget({ webhooks: [{ name: 'a', url: TESTER, ...webhook }] });
        expect(steps).to.eql(['25% 25% approve', '50% 50% approve']);
        expect(said).to.include('webhooks[0]: cannot be converted');
      });

    it('makes notifications of events and alerts, and does not print the address of a chat', async () => {
      const provider = object(FLAGGER, 'AlertProvider', 'chat', {
        type: 'slack',
        address: 'https://chat.test/hunter2',
      });
      const alerts = ['chat', 'gone'].map((name) => ({ name: 'Team', severity: 'error', providerRef: { name } }));
      const result = await withTarget(
        { alerts, webhooks: [{ name: 'team', type: 'event', url: TESTER }] },
        {},
        provider,
      );
      expect(result.canary.notifications).to.eql([
        { name: 'team', url: 'http://tester.shop.svc/' },
        { name: 'team-2', format: 'Slack', secretName: 'chat', events: ['Aborted', 'Stalled'] },
      ]);
      expect(result.said).to.include('alerts[1]: is left out');
      expect(result.yaml).not.to.include('hunter2');
    });
  });
});
