import { Receiver } from './receiver.js';

const nginx = (namespace, canary) => `namespace="${namespace}",ingress="web",service="web",canary="${canary}"`;
const istio = (namespace, name, reporter = 'source') =>
  `reporter="${reporter}",destination_service_namespace="${namespace}",destination_service_name="${name}"`;

/** Labels for each proxy, and per scrape the good and the failed requests and the seconds that none exceeds. */
const BACKENDS = [
  [nginx('shop', 'shop-web-canary-80'), istio('shop', 'web-canary'), 8, 2, 0.5],
  [nginx('shop', ''), istio('shop', 'web'), 99, 1, 2],
  // Series that a preset must not count.
  [nginx('other', 'other-web-canary-80'), istio('other', 'web-canary'), 0, 50, 2],
  [nginx('other', ''), istio('shop', 'web', 'destination'), 0, 50, 2],
];

function lines(scrapes, [counter, code, histogram, perSecond], labels, good, failed, seconds) {
  const bucket = (le, full) => `${histogram}_bucket{${labels},le="${le}"} ${full ? scrapes * (good + failed) : 0}`;
  return [
    `${counter}{${labels},${code}="200"} ${scrapes * good}`,
    `${counter}{${labels},${code}="503"} ${scrapes * failed}`,
    ...[0.5, 2].map((le) => bucket(le * perSecond, seconds <= le)),
    bucket('+Inf', true),
  ];
}

const NGINX = ['nginx_ingress_controller_requests', 'status', 'nginx_ingress_controller_request_duration_seconds', 1];
const ISTIO = ['istio_requests_total', 'response_code', 'istio_request_duration_milliseconds', 1000];

/** Serves the metrics of ingress-nginx and Istio, neither of which the sandbox can run. */
export async function mockProxyMetrics() {
  const server = await Receiver.start();
  server.answer = () => {
    const scrapes = server.requests.length;
    const all = BACKENDS.flatMap(([ofNginx, ofIstio, ...traffic]) => [
      ...lines(scrapes, NGINX, ofNginx, ...traffic),
      ...lines(scrapes, ISTIO, ofIstio, ...traffic),
    ]);
    return [200, `${all.join('\n')}\n`];
  };
  return server;
}
