import { Receiver } from './receiver.js';

const SERVICES = {
  // Per scrape, the good and the failed requests of each kind, and the seconds that none exceeds.
  canary: { good: 8, failed: 2, seconds: 0.5 },
  stable: { good: 99, failed: 1, seconds: 2 },
  // No preset may count these.
  other: { good: 0, failed: 50, seconds: 2 },
};
/** The canary has one more series, which ends after this many scrapes. */
const SCRAPES_OF_ENDED_SERIES = 2;

const ruleOf = (kind) => `${kind}-shop-web-gw-default-main-ep-web-0-af329269dd38031b03e3`;
/** The ways in which Traefik names a backend. */
const TRAEFIK_NAMES = {
  Ingress: (backend) => `${backend}-80@kubernetes`,
  TraefikService: (backend) => `${backend}-80@kubernetescrd`,
  'HTTPRoute of 3.1': (backend) => `${backend}-80@kubernetesgateway`,
  'HTTPRoute of 3.2': (backend) => `${backend}-http-80@kubernetesgateway`,
  'GRPCRoute of 3.2': (backend) => `${backend}-80-grpc@kubernetesgateway`,
  'HTTPRoute of 3.7.6': (backend) => `${ruleOf('httproute')}-svc-${backend}-1@kubernetesgateway`,
  'GRPCRoute of 3.7.6': (backend) => `${ruleOf('grpcroute')}-svc-${backend}-0@kubernetesgateway`,
};

const labelled = (name, values) => values.map((value) => `${name}="${value}"`);
const istioGrpc = (statuses, code = 200) =>
  statuses.map((status) => `response_code="${code}",grpc_response_status="${status}"`);

/** `good` and `failed` are as many, so that the share of errors stays as in SERVICES. */
const TRAEFIK = {
  preset: 'traefik',
  counter: 'traefik_service_requests_total',
  histogram: 'traefik_service_request_duration_seconds',
  good: labelled('code', [200, 404, 0, 2, 5, 16]),
  failed: labelled('code', [503, 4, 12, 13, 14, 15]),
};
const NGINX = {
  preset: 'nginx',
  counter: 'nginx_ingress_controller_requests',
  histogram: 'nginx_ingress_controller_request_duration_seconds',
  good: labelled('status', [200]),
  failed: labelled('status', [503]),
};
const ISTIO = {
  preset: 'istio',
  counter: 'istio_requests_total',
  histogram: 'istio_request_duration_milliseconds',
  unitsPerSecond: 1000,
  good: [...labelled('response_code', [200, 404]), ...istioGrpc([0, 1, 3, 5, 8, 16])],
  // The last has failed by both of its labels, and counts once.
  failed: ['response_code="503"', ...istioGrpc([2, 4, 12, 13, 14, 15]), ...istioGrpc([14], 503)],
};

function traefikBackends(nameOf, namespace) {
  const backends = (names) => labelled('service', names.map(nameOf));
  const longer = ['web-2', 'web-canary-2', 'web-canary-api', 'my-web', 'my-web-canary', 'web-grpc'];
  return {
    canary: backends([`${namespace}-web-canary`]),
    stable: backends([`${namespace}-web`]),
    other: [
      ...backends(longer.map((name) => `${namespace}-${name}`)),
      ...backends(
        ['my', 'my-svc'].flatMap((start) => [`${start}-${namespace}-web`, `${start}-${namespace}-web-canary`]),
      ),
      `service="${TRAEFIK_NAMES['HTTPRoute of 3.7.6'](`${namespace}-web-http`)}"`,
      `service="${TRAEFIK_NAMES.Ingress(`${namespace}-web-http`)}"`,
    ],
  };
}

function nginxBackends(namespace) {
  const backend = (service, canary, where = namespace) =>
    `namespace="${where}",ingress="web",service="${service}",canary="${canary && `${where}-${canary}`}"`;
  return {
    canary: [backend('web', 'web-canary-http-alt')],
    stable: [backend('web', '')],
    other: [
      backend('web', 'web-canary-80', 'other'),
      backend('web', '', 'other'),
      backend('web-2', ''),
      backend('web-canary-api', 'web-canary-api-canary-80'),
    ],
  };
}

function istioBackends(reporter, namespace) {
  const backend = (name, by = reporter, where = namespace) =>
    `reporter="${by}",destination_service_namespace="${where}",destination_service_name="${name}"`;
  return {
    canary: [backend('web-canary')],
    stable: [backend('web')],
    other: [backend('web-canary', reporter, `my-${namespace}`), backend('web', 'destination'), backend('web-2')],
  };
}

/** Each has the Services `web` and `web-canary`, in a namespace of its own. */
export const PROXIES = [
  ...Object.entries(TRAEFIK_NAMES).map(([kind, nameOf]) => [
    `Traefik's ${kind}`,
    TRAEFIK,
    (namespace) => traefikBackends(nameOf, namespace),
  ]),
  ['ingress-nginx', NGINX, nginxBackends],
  ["Istio's sidecars", ISTIO, (namespace) => istioBackends('source', namespace)],
  ["Istio's waypoints", ISTIO, (namespace) => istioBackends('waypoint', namespace)],
].map(([title, metrics, backendsIn], index) => {
  const namespace = `shop${index}`;
  return { title, namespace, backends: backendsIn(namespace), ...metrics };
});

function linesOf(proxy, labels, { good, failed, seconds }, scrapes) {
  const { counter, histogram, unitsPerSecond = 1 } = proxy;
  const bucket = (le, full) => `${histogram}_bucket{${labels},le="${le}"} ${full ? scrapes * (good + failed) : 0}`;
  return [
    ...(good > 0 ? proxy.good : []).map((outcome) => `${counter}{${labels},${outcome}} ${scrapes * good}`),
    ...proxy.failed.map((outcome) => `${counter}{${labels},${outcome}} ${scrapes * failed}`),
    ...[0.5, 2].map((le) => bucket(le * unitsPerSecond, seconds <= le)),
    bucket('+Inf', true),
    `${histogram}_count{${labels}} ${scrapes * (good + failed)}`,
  ];
}

/** Serves the metrics of the proxies that the sandbox cannot run. `mock_scrapes_total` counts its answers. */
export async function mockProxyMetrics() {
  const server = await Receiver.start();
  server.answer = () => {
    const scrapes = server.requests.length;
    const lines = PROXIES.flatMap((proxy) => [
      ...Object.entries(SERVICES).flatMap(([name, traffic]) =>
        proxy.backends[name].flatMap((labels) => linesOf(proxy, labels, traffic, scrapes)),
      ),
      ...(scrapes <= SCRAPES_OF_ENDED_SERIES ? [`${proxy.counter}{${proxy.backends.canary[0]},pod="gone"} 1`] : []),
    ]);
    return [200, `${lines.join('\n')}\nmock_scrapes_total ${scrapes}\n`];
  };
  return server;
}
