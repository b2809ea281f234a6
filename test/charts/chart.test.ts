import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse, parseAllDocuments } from 'yaml';
import { HELM } from '../../config/generate/helm.js';
import { CHART, runHelm } from '../support/install/helm.js';
import { requireToolSet } from '../support/sandbox.js';

describe('the chart', () => {
  let helm;
  before(async function () {
    ({ helm } = await requireToolSet(this, HELM));
  });

  const template = (values) => runHelm(helm, ['template', 'sluice', CHART, '--namespace=ops'], { values });
  async function render(values) {
    const { code, stdout, stderr } = await template(values);
    expect(code, stderr).to.equal(0);
    const objects = parseAllDocuments(stdout).map((document) => document.toJS());
    return (kind) => objects.filter((object) => object?.kind === kind);
  }

  it("passes Helm's strict lint, and has the package's version", async () => {
    const { code, stdout } = await runHelm(helm, ['lint', '--strict', CHART]);
    expect(code, stdout).to.equal(0);
    const { version } = JSON.parse(readFileSync(`${CHART}/../../package.json`, 'utf8'));
    expect(parse(readFileSync(`${CHART}/Chart.yaml`, 'utf8'))).to.include({ version, appVersion: version });
  });

  it('names each value that is wrong or unknown', async () => {
    const { code, stderr } = await template({
      replicas: 3,
      watchNamespaces: ['A,b'],
      leaseSeconds: 1,
      webhook: { port: 443 },
    });
    expect(code).to.equal(1);
    for (const field of ["'replicas'", 'watchNamespaces', 'leaseSeconds', 'port']) expect(stderr).to.include(field);
  });

  for (const [values, message] of [
    [{ webhook: { port: 8080 } }, 'webhook.port, metricsPort and healthPort must differ'],
    [{ prometheus: { tenantHeader: 'THANOS-TENANT' } }, 'prometheus.tenantHeader needs prometheus.tenant'],
    [
      { sources: { a: { type: 'http', basicAuth: { password: { secretKeyRef: { name: 'a' } } } } } },
      'sources.a.basicAuth.password must be { secretKeyRef: { name: NAME, key: KEY } }',
    ],
    [
      { sources: { a: { type: 'http', ca: { secretKeyRef: { name: 'a', key: '../b' } } } } },
      'sources.a.ca.secretKeyRef must have the name of a Secret and one of its keys',
    ],
    [{ hostNetwork: true, networkPolicy: { enabled: true } }, 'networkPolicy.enabled: most CNIs apply no policy'],
  ]) {
    it(`refuses ${JSON.stringify(values)}`, async () => {
      const { code, stderr } = await template(values);
      expect(code).to.equal(1);
      expect(stderr).to.include(message);
    });
  }

  it("puts the controller alone on the host's network, at the given ports, with room for an upgrade", async () => {
    const all = await render({ hostNetwork: true, webhook: { port: 8080 }, metricsPort: 10271, healthPort: 10272 });
    const { strategy, template } = all('Deployment')[0].spec;
    expect(template.spec).to.include({ hostNetwork: true, dnsPolicy: 'ClusterFirstWithHostNet' });
    expect(strategy.rollingUpdate).to.deep.equal({ maxUnavailable: 1 });
    const [{ args, ports }] = template.spec.containers;
    expect(ports.map(({ containerPort }) => containerPort)).to.deep.equal([8080, 10271, 10272]);
    expect(args).to.include.members(['--metrics-bind-address=:10271', '--health-probe-bind-address=:10272']);
    expect(all('Service').map(({ spec }) => spec.ports[0].port)).to.deep.equal([10271, 8080]);
    expect(all('Job')[0].spec.template.spec).not.to.have.any.keys('hostNetwork', 'dnsPolicy');
  });

  it("never stops a lone replica for an upgrade, and does without the host network's values", async () => {
    const absent = { metricsPort: null, healthPort: null, webhook: { annotations: null } };
    const all = await render({ ...absent, hostNetwork: true, replicaCount: 1, dnsPolicy: 'Default' });
    const { strategy, template } = all('Deployment')[0].spec;
    expect(strategy.rollingUpdate).to.deep.equal({ maxUnavailable: 0 });
    expect(template.spec.dnsPolicy).to.equal('Default');
    expect(template.spec.containers[0].ports.map(({ containerPort }) => containerPort)).to.deep.equal([
      9443, 8080, 8081,
    ]);
  });

  it('keeps AKS off the selectors of named namespaces, and annotates the webhooks as it is told', async () => {
    const annotationsWith = async (values) => {
      const all = await render(values);
      return ['Mutating', 'Validating'].map((kind) => all(`${kind}WebhookConfiguration`)[0].metadata.annotations);
    };
    const disabled = { 'admissions.enforcer/disabled': 'true' };
    expect(await annotationsWith({ watchNamespaces: ['a'] })).to.deep.equal([disabled, disabled]);
    expect(await annotationsWith({ webhook: { annotations: disabled } })).to.deep.equal([disabled, disabled]);
  });

  it('has the webhook keep the changes to each further kind that the controller may patch', async () => {
    const rule = (resource, verbs) => ({ apiGroups: ['a.example'], resources: [resource], verbs });
    const all = await render({ rbac: { extraRules: [rule('routes', ['get', 'patch']), rule('others', ['get'])] } });
    const [{ webhooks }] = all('MutatingWebhookConfiguration');
    const added = webhooks.flatMap(({ name, rules }) =>
      rules
        .filter(({ apiGroups }) => apiGroups[0] === 'a.example')
        .map((each) => [name, each.resources, each.operations]),
    );
    expect(added).to.deep.equal([['reapply.sluice.dev', ['routes'], ['UPDATE']]]);
  });

  it('gives the scheduling values to the controller and to the uninstall hook', async () => {
    const values = {
      imagePullSecrets: [{ name: 'pull' }],
      priorityClassName: 'high',
      nodeSelector: { pool: 'system' },
      tolerations: [{ operator: 'Exists' }],
    };
    const env = [{ name: 'A', value: 'b' }];
    const all = await render({
      ...values,
      env,
      podLabels: { team: 'x' },
      podAnnotations: { a: 'b' },
      image: { repository: 'r/s', tag: '1' },
    });
    for (const kind of ['Deployment', 'Job']) {
      const { metadata, spec } = all(kind)[0].spec.template;
      expect(spec, kind).to.deep.include(values);
      expect(spec.containers[0].image).to.equal('r/s:1');
      expect(spec.containers[0].env).to.deep.include.members(env);
      expect([metadata.labels.team, metadata.annotations]).to.deep.equal(['x', { a: 'b' }]);
    }
  });

  it('limits every webhook, and all rights over workloads, to the named namespaces', async () => {
    const all = await render({ watchNamespaces: ['a', 'b'] });
    const webhooks = ['Mutating', 'Validating'].flatMap((kind) => all(`${kind}WebhookConfiguration`)[0].webhooks);
    for (const { namespaceSelector } of webhooks)
      expect(namespaceSelector.matchExpressions[0].values).to.deep.equal(['a', 'b', 'ops']);
    expect(all('ClusterRoleBinding').map(({ roleRef }) => roleRef.name)).to.deep.equal(['sluice-webhooks']);
    expect(all('RoleBinding').map(({ metadata }) => metadata.namespace)).to.have.members(['a', 'b', 'ops']);
  });

  it('gives the controller its Prometheus and presets, and only the named Secrets', async () => {
    const presets = { slow: { query: 'latency{pod="{{revision}}"}', max: 1 } };
    const all = await render({
      prometheus: {
        url: 'https://prometheus.example',
        tenant: 'a',
        tenantHeader: 'THANOS-TENANT',
        minDelaySeconds: 30,
        secretName: 'p',
        tokenKey: 't',
        caKey: 'ca.crt',
      },
      presets,
      hooks: { allowedHosts: ['a.example', '*.b.example'], secretNames: ['hooks'] },
    });
    const { containers, volumes } = all('Deployment')[0].spec.template.spec;
    expect(containers[0].args).to.include.members([
      '--prometheus-url=https://prometheus.example',
      '--prometheus-tenant=a',
      '--prometheus-tenant-header=THANOS-TENANT',
      '--prometheus-min-delay-seconds=30',
      '--prometheus-token-file=/etc/sluice/prometheus/t',
      '--prometheus-ca-file=/etc/sluice/prometheus/ca.crt',
      '--presets-file=/etc/sluice/presets/presets.yaml',
      '--allowed-hosts=a.example,*.b.example',
    ]);
    expect(
      containers[0].volumeMounts.map(({ name, mountPath }) => [mountPath, volumes.find((each) => each.name === name)]),
    ).to.deep.equal([
      ['/etc/sluice/presets', { name: 'presets', configMap: { name: 'sluice-presets' } }],
      ['/etc/sluice/prometheus', { name: 'prometheus', secret: { secretName: 'p' } }],
    ]);
    expect(parse(all('ConfigMap')[0].data['presets.yaml'])).to.deep.equal(presets);
    const onSecrets = (objects) =>
      objects('ClusterRole').flatMap(({ rules }) => rules.filter(({ resources }) => resources.includes('secrets')));
    expect(onSecrets(all)).to.deep.equal([
      { apiGroups: [''], resources: ['secrets'], verbs: ['get'], resourceNames: ['hooks'] },
    ]);
    expect(onSecrets(await render({}))).to.deep.equal([]);
  });

  it('gives the controller its sources, and mounts the keys that they name', async () => {
    const ref = (name, key) => ({ secretKeyRef: { name, key } });
    const sourcesWith = (credential) => ({
      relic: { type: 'newrelic', accountId: 12345678, apiKey: credential('relic', 'key'), namespaces: ['on'] },
      mimir: {
        type: 'prometheus',
        url: 'https://mimir.example/{{a}}?b="c"',
        headers: { 'X-Key': credential('relic', 'key') },
        oauth2: { tokenUrl: 'https://login.example', clientId: '007', clientSecret: credential('a.b', '.c_D') },
        ca: { file: '/var/run/ca.crt' },
      },
    });
    const podOf = (all) => all('Deployment')[0].spec.template;
    const all = await render({ sources: sourcesWith(ref) });
    const { containers, volumes } = podOf(all).spec;
    const mounted = (name, key) => ({ file: `/etc/sluice/credentials/${name}/${key}` });
    expect(parse(all('ConfigMap')[0].data['sources.yaml'])).to.deep.equal(sourcesWith(mounted));
    expect(containers[0].args).to.include('--sources-file=/etc/sluice/sources/sources.yaml');
    const secret = (name, key) => ({ secret: { name, optional: true, items: [{ key, path: `${name}/${key}` }] } });
    expect(containers[0].volumeMounts).to.deep.equal(
      ['credentials', 'sources'].map((name) => ({ name, mountPath: `/etc/sluice/${name}`, readOnly: true })),
    );
    expect(volumes).to.deep.equal([
      { name: 'credentials', projected: { sources: [secret('a.b', '.c_D'), secret('relic', 'key')] } },
      { name: 'sources', configMap: { name: 'sluice-sources' } },
    ]);

    const other = podOf(await render({ sources: { graphite: { type: 'graphite', url: 'http://graphite' } } }));
    expect(other.spec.volumes.map(({ name }) => name)).to.deep.equal(['sources']);
    expect(other.metadata.annotations, 'what restarts the pods').not.to.deep.equal(podOf(all).metadata.annotations);
  });

  it("makes no CA when it is given one of cert-manager's issuers", async () => {
    const issuerRef = { kind: 'ClusterIssuer', name: 'company' };
    const all = await render({ webhook: { certManager: { enabled: true, issuerRef } } });
    expect(all('Issuer')).to.deep.equal([]);
    expect(all('Certificate').map(({ spec }) => spec.issuerRef)).to.deep.equal([issuerRef]);
    expect(all('MutatingWebhookConfiguration')[0].metadata.annotations).to.deep.equal({
      'cert-manager.io/inject-ca-from': 'ops/sluice-webhook',
    });
  });

  it('points the ServiceMonitor at the metrics Service, and limits each port to its peers', async () => {
    const metricsFrom = [{ namespaceSelector: { matchLabels: { team: 'monitoring' } } }];
    const all = await render({ serviceMonitor: { enabled: true }, networkPolicy: { enabled: true, metricsFrom } });
    const { selector, endpoints } = all('ServiceMonitor')[0].spec;
    const selected = all('Service').filter(({ metadata }) =>
      Object.entries(selector.matchLabels).every(([key, value]) => metadata.labels[key] === value),
    );
    expect(selected.map(({ spec }) => spec.ports[0].name)).to.deep.equal([endpoints[0].port]);
    expect(all('NetworkPolicy')[0].spec.ingress).to.deep.equal([
      { ports: [{ port: 'metrics' }], from: metricsFrom },
      { ports: [{ port: 'webhook' }] },
    ]);
  });
});
