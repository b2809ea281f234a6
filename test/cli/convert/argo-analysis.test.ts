import { expect } from 'chai';
import { analysis, argo, converted, prometheus, routed, service, template } from './support.js';

const LATEST = { name: 'hash', valueFrom: { podTemplateHashValue: 'Latest' } };
const SECRET = { name: 'token', valueFrom: { secretKeyRef: { name: 'api', key: 'token' } } };

const inline = (metrics, args, spec) =>
  converted([...routed({ steps: [{ setWeight: 25 }, { analysis: analysis(args) }] }), template(metrics, spec)]);
const job = (command, more) => ({
  name: 'Smoke test',
  provider: {
    job: { spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'a', image: 'a', command }] } } } },
  },
  ...more,
});

function expectApproval({ steps, checks, said }, cause) {
  expect([steps, checks]).to.eql([['25% 25% approve'], []]);
  expect(said).to.include('cannot be converted').and.include(cause);
}

describe("convert: Argo's analyses", () => {
  it('makes a check, and asks for its source', async () => {
    const metric = prometheus('up{job="{{ args.job }}"}', {
      interval: '10s',
      count: '{{args.count}}',
      initialDelay: '1m',
    });
    const { analyses, values, warnings, objects } = await inline([metric], [{ name: 'job', value: 'web' }], {
      args: [
        { name: 'job', value: 'other' },
        { name: 'count', value: '4' },
      ],
    });
    const [source] = Object.keys(values.sources);
    const check = { name: 'up', source, query: 'up{job="web"}', min: 1, minPasses: 4, failureLimit: 0 };
    expect(analyses).to.eql([{ intervalSeconds: 10, initialDelaySeconds: 60, noData: 'Fail', checks: [check] }]);
    expect(values.sources[source]).to.eql({
      type: 'prometheus',
      url: 'http://prometheus.monitoring:9090',
      namespaces: ['shop'],
    });
    expect(warnings).to.eql([]);
    expect(objects.map(({ kind }) => kind)).not.to.include('AnalysisTemplate');
  });

  // The conditions; then min, max and noData; then a part of the warning.
  const CONDITIONS = [
    ['result[0] <= 5', undefined, [undefined, 5, 'Fail']],
    ['0.5 <= asFloat(result) && (result <= 2)', undefined, [0.5, 2, 'Fail']],
    ['result == 0', undefined, [0, 0, 'Fail']],
    ['result[0] < 1', undefined, [undefined, 0.999999999, 'Fail'], 'strict bound'],
    ['result[0] > 0', undefined, [1e-9, undefined, 'Fail'], 'strict bound'],
    ['len(result) > 0 && result[0] >= args.least', undefined, [0.9, undefined, 'Fail']],
    ['len(result) == 0 || isNaN(result[0]) || result[0] >= {{args.least}}', undefined, [0.9, undefined, 'Pass']],
    ['len(result) == 0 or result[0] >= 1', undefined, [1, undefined, 'Pass'], 'an empty result but not NaN'],
    ['default(result, 0) >= 1', undefined, [1, undefined, 'Fail']],
    [undefined, 'result[0] > 10 || result[0] < 2', [2, 10, 'Wait'], 'NaN but not an empty result'],
    ['result[0] >= 0.9', 'result[0] < 0.9', [0.9, undefined, 'Fail']],
    ['result[0] >= 0.9', 'result[0] < 0.5', [0.9, undefined, 'Fail'], 'meets neither condition'],
  ];
  for (const [successCondition, failureCondition, expected, warning] of CONDITIONS)
    it(`reads success "${successCondition}" and failure "${failureCondition}"`, async () => {
      const { analyses, checks, said } = await inline(
        [prometheus('up', { successCondition, failureCondition })],
        [{ name: 'least', value: '0.9' }],
      );
      expect([checks[0].min, checks[0].max, analyses[0].noData]).to.eql(expected);
      if (warning) expect(said).to.include(warning);
      else expect(said).to.equal('');
    });

  for (const successCondition of [
    'result == "ok"',
    'result[0] != 1',
    'result < 1 || result > 2',
    'result[0] / 2 < 1',
    'result[0] < result[1]',
    'result[1] > 0',
    'true',
    `${'!'.repeat(400)}x`,
    undefined,
  ])
    it(`awaits approval in place of the condition ${successCondition?.slice(0, 30)}`, async () => {
      expectApproval(await inline([prometheus('up', { successCondition })]), 'spec.metrics[0]');
    });

  it('judges the worst series for all()', async () => {
    const { checks } = await inline([prometheus('latency', { successCondition: 'all(result, # <= 5)' })]);
    expect(checks[0]).to.include({ query: 'max(\nlatency\n)', max: 5 });
  });

  it("reads the same pods under Sluice's names", async () => {
    const query =
      'a{rollouts_pod_template_hash="{{args.hash}}"} + b{pod=~"web-{{args.hash}}-.*"} + c{deployment="web"} + d{ingress="web-web-canary",pod=~"web-db-.*"}';
    const result = await inline([prometheus(query)], [LATEST]);
    const [, name] = /create Deployment\/([\w-]+)/.exec(await result.plan());
    expect(result.checks[0].query).to.equal(
      `a{pod_template_hash="{{revision}}"} + b{pod=~"${name}-{{revision}}-.*"} + c{deployment=~"web|${name}"} + d{ingress="web-canary",pod=~"web-db-.*"}`,
    );
  });

  const LOST = {
    "the stable side's hash": [
      prometheus('up{hash="{{args.hash}}"}'),
      [{ name: 'hash', valueFrom: { podTemplateHashValue: 'Stable' } }],
    ],
    'has no value': [prometheus('up{job="{{args.job}}"}')],
    'comes from a Secret': [prometheus('up{job="{{args.token}}"}'), [SECRET]],
    'has "{{" in its value': [prometheus('up{job="{{args.job}}"}'), [{ name: 'job', value: '{{workload}}' }]],
    'may not fit the new pods': [prometheus('up{pod=~"web-[a-z0-9]+-[a-z0-9]+"}')],
    "not among Sluice's types": [{ name: 'a', successCondition: 'result > 1', provider: { kayenta: {} } }],
    rangeQuery: [prometheus('up', {}, { rangeQuery: { step: '1m' } })],
    'never ends': [prometheus('up', { interval: '1m' })],
    'url is not valid': [prometheus('up', {}, { address: 'http://me:hunter2@prometheus' })],
    'more than 1980 characters': [prometheus('u'.repeat(2000))],
  };
  for (const [cause, [metric, args]] of Object.entries(LOST))
    it(`awaits approval in place of a metric: ${cause}`, async () => {
      const result = await inline([metric], args);
      expectApproval(result, cause);
      expect(result.yaml + result.said).not.to.include('hunter2');
    });

  it('awaits approval in place of a query that would now read both sides', async () => {
    const steps = [{ setWeight: 25 }, { analysis: analysis() }];
    for (const query of ['up{service="web-next"}', 'up{role="canary"}']) {
      const canary = { steps, canaryService: 'web-next', canaryMetadata: { labels: { role: 'canary' } } };
      const result = await converted([argo({ canary }), service('web-next'), template([prometheus(query)])]);
      expect([result.steps, result.checks]).to.eql([['25% approve'], []]);
    }
  });

  it('follows nested templates, and awaits approval in place of one that is missing', async () => {
    const nested = (...names) => ({ templates: names.map((templateName) => ({ templateName })) });
    const { steps, checks, said } = await converted([
      ...routed({ steps: [{ setWeight: 25 }, { analysis: { ...analysis(), dryRun: [{ metricName: 'tr.*' }] } }] }),
      template([prometheus()], nested('inner', 'gone')),
      template([prometheus('b', { name: 'trial' })], nested('checks'), 'inner'),
    ]);
    expect(checks.map(({ name, dryRun }) => [name, dryRun])).to.eql([
      ['up', undefined],
      ['trial', true],
    ]);
    expect(steps).to.eql(['25% 25% approve']);
    expect(said).to.include('AnalysisTemplate/gone is in none of the files');
  });

  it('runs a background analysis from its startingStep, and guards those steps by approval if it cannot', async () => {
    const steps = [10, 20, 30].flatMap((setWeight) => [{ setWeight }, { pause: { duration: 5 } }]);
    const background = (metric) =>
      converted([...routed({ steps, analysis: { ...analysis(), startingStep: 2 } }), template([metric])]);
    expect((await background(prometheus())).analyses.map(({ checks }) => checks.length)).to.eql([0, 1, 1]);
    expect((await background(prometheus('{{args.x}}'))).steps).to.eql([
      '10% 10% 5',
      '20% 20% approve',
      '30% 30% approve',
    ]);
  });

  it('keeps the time and the meaning of no data for checks that must share their settings', async () => {
    const lenient = prometheus('errors', {
      interval: '30s',
      count: 2,
      successCondition: 'len(result) == 0 || isNaN(result[0]) || result[0] <= 3',
    });
    const { analyses, checks } = await inline([prometheus('up', { interval: '10s', count: 2 }), lenient]);
    expect(analyses[0]).to.include({ intervalSeconds: 10, noData: 'Fail' });
    expect(checks[1]).to.include({ name: 'up-2', minPasses: 6, query: '(\nerrors\n) >= -Inf or on() vector(3)' });
  });

  it('awaits approval in place of an eleventh check', async () => {
    const { steps, checks, said } = await inline(Array(11).fill(prometheus()));
    expect([steps, checks.length]).to.eql([['25% 25% approve'], 10]);
    expect(said).to.include('metrics[10]: cannot be converted');
  });

  it('makes a hook and a suspended CronJob of a Job', async () => {
    const result = await inline(
      [job(['curl', '{{args.url}}'], { failureLimit: 1 })],
      [{ name: 'url', value: 'a"b\n$&' }],
    );
    const [hook] = result.canary.hooks;
    expect(hook).to.include({ name: 'smoke-test', when: 'AfterStep', failureLimit: 1 });
    const { metadata, spec } = result.get('CronJob', hook.job.cronJobName);
    expect([metadata.labels, spec.suspend]).to.eql([{ 'sluice.dev/hook-job': 'true' }, true]);
    expect(spec.jobTemplate.spec.template.spec.containers[0].command).to.eql(['curl', 'a"b\n$&']);
    await result.plan();
  });

  it("runs blue-green's Jobs before the switch and before the promotion", async () => {
    const blueGreen = { activeService: 'web', prePromotionAnalysis: analysis(), postPromotionAnalysis: analysis() };
    const result = await converted([argo({ blueGreen }), service('web'), template([job(['true'])])]);
    expect(result.strategy.hooks.map(({ when }) => when)).to.eql(['BeforeTraffic', 'BeforePromotion']);
    expect(result.objects.filter(({ kind }) => kind === 'CronJob')).to.have.length(1);
    await result.plan();
  });

  const secret = (name, key) => ({ secretKeyRef: { name, key } });
  // The provider, its condition, the query and the source.
  const SOURCES = [
    [
      {
        web: {
          url: 'https://api.test/v1/rate?rev={{args.hash}}',
          jsonPath: '{$.data[0]}',
          headers: [{ key: 'Authorization', value: 'Bearer {{args.token}}' }],
        },
      },
      'result.rate <= 1',
      '?rev={{revision}}#/data/0/rate',
      { type: 'http', url: 'https://api.test/v1/rate', instant: true, bearerToken: secret('api', 'token') },
    ],
    [
      {
        datadog: {
          apiVersion: 'v2',
          queries: { a: 'sum:errors{rollouts_pod_template_hash:{{args.hash}}}', b: 'sum:a{*}' },
          formula: 'a / b',
        },
      },
      'result <= 1',
      'sum:errors{pod_template_hash:{{revision}}} / sum:a{*}',
      { type: 'datadog', apiKey: secret('datadog', 'api-key'), applicationKey: secret('datadog', 'app-key') },
    ],
    [
      {
        cloudWatch: {
          metricDataQueries: [
            { id: 'a', metricStat: { metric: { namespace: 'N', metricName: 'M' }, period: 300, stat: 'Sum' } },
          ],
        },
      },
      'all(result[0].Values, {# <= 1})',
      '[{"Id":"a","MetricStat":{"Metric":{"MetricName":"M","Namespace":"N"},"Period":300,"Stat":"Sum"}}]',
      { type: 'cloudwatch', region: 'FILL IN', bucketSeconds: 300 },
    ],
    [
      { newRelic: { query: 'SELECT count(*) AS n FROM Errors SINCE 5 minutes ago' } },
      'result.n <= 1',
      'SELECT count(*) AS n FROM Errors',
      { type: 'newrelic', accountId: 'FILL IN', apiKey: secret('newrelic', 'personal-api-key'), bucketSeconds: 300 },
    ],
    [
      { influxdb: { query: 'from(bucket: "a") |> range(start: -2m) |> mean()' } },
      'result[0] <= 1',
      'from(bucket: "a") |> range(start: v.timeRangeStart, stop: v.timeRangeStop) |> mean()',
      {
        type: 'influxdb',
        url: 'FILL IN',
        organization: 'FILL IN',
        token: secret('influxdb', 'authToken'),
        bucketSeconds: 120,
      },
    ],
    [
      { graphite: { address: 'http://graphite', query: 'target=sumSeries(\n  a.*\n)' } },
      'result[0] <= 1',
      'sumSeries(a.*)',
      { type: 'graphite', url: 'http://graphite' },
    ],
    [
      {
        prometheus: {
          address: 'http://mimir',
          query: 'up',
          headers: [
            { key: 'X-Scope-OrgID', value: 'shop' },
            { key: 'X-Api-Key', value: 'hunter2' },
          ],
          authentication: { basicAuth: { username: 'me', password: 'hunter2' } },
        },
      },
      'result[0] <= 1',
      'up',
      {
        type: 'prometheus',
        url: 'http://mimir',
        headers: { 'X-Scope-OrgID': 'shop', 'X-Api-Key': secret('FILL IN', 'FILL IN') },
        basicAuth: { username: 'me', password: secret('FILL IN', 'FILL IN') },
      },
    ],
  ];
  for (const [provider, successCondition, query, source] of SOURCES)
    it(`converts the provider ${Object.keys(provider)}`, async () => {
      const { checks, values, said } = await inline([{ name: 'a', provider, successCondition }], [LATEST, SECRET]);
      expect(checks[0], said).to.include({ query, max: 1 });
      expect(values.sources[checks[0].source]).to.eql({ ...source, namespaces: ['shop'] });
      expect(said).not.to.include('does not know');
    });
});
