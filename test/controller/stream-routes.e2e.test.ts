import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { get as httpGet } from 'node:http';
import { get as httpsGet } from 'node:https';
import { text } from 'node:stream/consumers';
import { readConfig } from '../../src/sandbox/sluice.js';
import { until } from '../../src/sandbox/until.js';
import { TCP_ROUTE_CRD } from '../support/crds.js';
import { PROVIDERS } from '../support/providers.js';
import { strategyIn } from '../support/sample.js';
import { inMatrix, useSharedCluster } from '../support/scenarios.js';

const [TCP_ROUTE, ROLLOUT] = readConfig('samples/tcp.yaml').slice(-2);
const SERVER_NAME = 'streams.example';

/** The sample's TCPRoute and a TLSRoute beside it, on the Gateway `streams`. */
const BOTH = {
  replicas: 2,
  proxied: false,
  steps: strategyIn(ROLLOUT).steps,
  edit(manifests) {
    manifests.route = structuredClone(TCP_ROUTE);
    manifests.extra = PROVIDERS.tlsRoute(SERVER_NAME).route;
    manifests.route.spec.parentRefs = [{ name: 'streams', sectionName: 'tcp' }];
    manifests.extra.spec.parentRefs = [{ name: 'streams', sectionName: 'tls' }];
    strategyIn(manifests.rollout).trafficRoutings[0].gateway = { tcpRouteName: 'web', tlsRouteName: 'web' };
  },
};

/** Traefik ends TLS with the sandbox's certificate, since the pods speak none. */
function addGateway(app) {
  const { supervisor, streamPorts } = app.cluster.sandbox;
  const [crt, key] = ['crt', 'key'].map((suffix) => readFileSync(supervisor.path(`apiserver.${suffix}`), 'base64'));
  const listeners = [
    { name: 'tcp', protocol: 'TCP', port: streamPorts.tcp },
    {
      name: 'tls',
      protocol: 'TLS',
      port: streamPorts.tls,
      tls: { mode: 'Terminate', certificateRefs: [{ group: '', kind: 'Secret', name: 'streams' }] },
    },
  ].map((listener) => ({ ...listener, allowedRoutes: { namespaces: { from: 'Same' } } }));
  const metadata = { name: 'streams' };
  return app.apply([
    { apiVersion: 'v1', kind: 'Secret', metadata, type: 'kubernetes.io/tls', data: { 'tls.crt': crt, 'tls.key': key } },
    {
      apiVersion: 'gateway.networking.k8s.io/v1',
      kind: 'Gateway',
      metadata,
      spec: { gatewayClassName: 'sandbox', listeners },
    },
  ]);
}

/**
 * For TCP and for TLS, how many of some new connections `tag` answers. They are opened at once, because Traefik starts
 * its round robin again whenever another scenario makes it reload.
 */
function answeredBy({ cluster }, tag, count) {
  const { tcp, tls } = cluster.sandbox.streamPorts;
  const protocols = [
    [httpGet, { port: tcp }],
    [httpsGet, { port: tls, servername: SERVER_NAME, rejectUnauthorized: false }],
  ];
  return Promise.all(
    protocols.map(async ([get, options]) => {
      const connect = (resolve, reject) =>
        get({ host: '127.0.0.1', agent: false, ...options }, resolve).on('error', reject);
      const answers = await Promise.all(Array.from({ length: count }, () => new Promise(connect).then(text)));
      return answers.filter((answer) => answer === tag).length;
    }),
  );
}

describe('TCPRoutes and TLSRoutes', function () {
  const { scenario } = useSharedCluster(this, { crds: [TCP_ROUTE_CRD] });

  scenario('connections are split by each weight', { ...BOTH, beforeInstall: addGateway }, async (app) => {
    await until('the proxy', async () => `${await answeredBy(app, 'v1', 1).catch(() => [])}` === '1,1');
    await app.deploy('v2');
    await app.restsAt(1, 20);
    await app.apply([app.manifests.route, app.manifests.extra]);
    for (const count of await answeredBy(app, 'v2', 50)) expect(count).to.be.closeTo(10, 2);
    await app.approve();
    await app.restsAt(2, 50);
    for (const count of await answeredBy(app, 'v2', 20)) expect(count).to.be.closeTo(10, 2);
    await app.command('abort');
    await app.ended('Aborted');
    expect(await answeredBy(app, 'v1', 10)).to.deep.equal([10, 10]);
    await app.expectRoutingAsWritten();
  });

  inMatrix(scenario)('init, export and cleanup find them in the versions that are served', BOTH, async (app) => {
    expect((await app.sluice('init', 'deployment/web')).stdout)
      .to.include('tcpRouteName: web')
      .and.include('tlsRouteName: web');
    await app.deploy('v2');
    await app.restsAt(1, 20);
    await app.sluice('detach', 'web');
    expect((await app.sluice('export', 'web')).stdout)
      .to.include('kind: TCPRoute')
      .and.include('kind: TLSRoute');
    await app.patch('rollout', { metadata: { finalizers: null } });
    await app.delete('rollout', 'Orphan');
    await app.gone();
    const { stdout } = await app.sluice('cleanup', '--apply');
    expect(stdout).to.include('TCPRoute/web: changed route').and.include('TLSRoute/web: changed route');
    await app.expectRoutingAsWritten();
  });
});
