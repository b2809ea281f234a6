const named = (apiVersion, kind, spec, metadata) => ({
  apiVersion,
  kind,
  metadata: { name: 'web', ...metadata },
  spec,
});
const refTo = ({ apiVersion, kind, metadata }) => ({ apiVersion, kind, name: metadata.name });
const custom = (route, ...more) => ({ route, routing: { customNetworkRefs: [route, ...more].map(refTo) } });
const ISTIO = 'networking.istio.io/v1beta1';

function ingress(host, classType, backend = { name: 'web', port: { number: 80 } }, annotations = undefined) {
  const paths = [{ path: '/', pathType: 'Prefix', backend: { service: backend } }];
  const spec = { ingressClassName: classType ?? 'nginx', rules: [{ host, http: { paths } }] };
  return {
    route: named('networking.k8s.io/v1', 'Ingress', spec, { annotations }),
    routing: { ingress: { name: 'web', classType } },
  };
}

const gateway = (kind, host, field) => ({
  route: named('gateway.networking.k8s.io/v1', kind, {
    parentRefs: [{ name: 'sandbox', namespace: 'default' }],
    ...(host && { hostnames: [host] }),
    rules: [{ backendRefs: [{ name: 'web', port: 80 }] }],
  }),
  routing: { gateway: { [field]: 'web' } },
});

const virtualService = (host, destination) =>
  named(ISTIO, 'VirtualService', { hosts: [host], http: [{ route: [{ destination }] }] });

export const ALB_ACTION = 'alb.ingress.kubernetes.io/actions.split';

/** For each provider: a route to the Service `web`, how a Rollout names it, and what else it needs. */
export const PROVIDERS = {
  httpRoute: (host) => gateway('HTTPRoute', host, 'httpRouteName'),
  grpcRoute: (host) => gateway('GRPCRoute', host, 'grpcRouteName'),
  tcpRoute: () => gateway('TCPRoute', undefined, 'tcpRouteName'),
  tlsRoute: (host) => gateway('TLSRoute', host, 'tlsRouteName'),
  nginx: (host) => ingress(host),
  higress: (host) => ingress(host, 'higress'),
  aliyunAlb: (host) => ingress(host, 'aliyun-alb'),
  mse: (host) => ingress(host, 'mse'),
  awsAlb: (host) =>
    ingress(
      host,
      'aws-alb',
      { name: 'split', port: { name: 'use-annotation' } },
      {
        [ALB_ACTION]:
          '{\n  "type": "forward",\n  "forwardConfig": { "targetGroups": [{ "serviceName": "web", "servicePort": 80 }] }\n}',
      },
    ),
  traefik: (host) => ({
    ...custom(named('traefik.io/v1alpha1', 'TraefikService', { weighted: { services: [{ name: 'web', port: 80 }] } })),
    extra: named('traefik.io/v1alpha1', 'IngressRoute', {
      routes: [{ kind: 'Rule', match: `Host(\`${host}\`)`, services: [{ name: 'web', kind: 'TraefikService' }] }],
    }),
  }),
  istioHost: (host) => custom(virtualService(host, { host: 'web' })),
  istioSubset: (host) => {
    const extra = named(ISTIO, 'DestinationRule', { host: 'web', subsets: [{ name: 'base', labels: { app: 'web' } }] });
    return {
      ...custom(virtualService(host, { host: 'web', subset: 'base' }), extra),
      extra,
      strategy: { disableGenerateCanaryService: true },
    };
  },
  openshift: (host) =>
    custom(named('route.openshift.io/v1', 'Route', { host, to: { kind: 'Service', name: 'web', weight: 100 } })),
  contour: (host) =>
    custom(
      named('projectcontour.io/v1', 'HTTPProxy', {
        virtualhost: { fqdn: host },
        routes: [{ services: [{ name: 'web', port: 80 }] }],
      }),
    ),
  apisix: (host) =>
    custom(
      named('apisix.apache.org/v2', 'ApisixRoute', {
        http: [
          { name: 'all', match: { hosts: [host], paths: ['/*'] }, backends: [{ serviceName: 'web', servicePort: 80 }] },
        ],
      }),
    ),
};
