import type { CheckSpec, Presets } from '../api/analysis.js';
import type { Rollout } from '../api/rollout.js';
import { checkLists, type Selectors } from './checks.js';

// Traefik names a backend in one of these ways. Each is spelt out, so that no other Service's name fits.
const TRAEFIK_SERVICES = [
  // An Ingress or a TraefikService: the port follows.
  '{{namespace}}-{{service}}-[0-9]+@kubernetes(crd|gateway)?',
  // An HTTPRoute or a GRPCRoute, from 3.2.
  '{{namespace}}-{{service}}-(http-[0-9]+|[0-9]+-grpc)@kubernetesgateway',
  // The same from 3.7.6: the route and its rule's hash come first, and the backend's index follows.
  '.+-[0-9a-f]{20}-svc-{{namespace}}-{{service}}-[0-9]+@kubernetesgateway',
];
const TRAEFIK = `service=~"${TRAEFIK_SERVICES.join('|')}"`;
// ingress-nginx counts both sides under the stable Service, and names the canary's backend in a label of its own. The
// port there may be a name, so the canary of a Service whose name begins with ours is ruled out apart.
const NGINX_CANARY =
  'namespace="{{namespace}}",canary=~"{{namespace}}-{{service}}-.+",canary!~"{{namespace}}-{{service}}-(.+-)?canary-.+"';
const NGINX_STABLE = 'namespace="{{namespace}}",service="{{service}}",canary=~"-?"';
// Only the caller's proxy, or in ambient mode the waypoint, sees the requests that never reach a pod.
const ISTIO =
  'reporter=~"source|waypoint",destination_service_namespace="{{namespace}}",destination_service_name="{{service}}"';

/** DEADLINE_EXCEEDED, UNIMPLEMENTED, INTERNAL, UNAVAILABLE and DATA_LOSS. With UNKNOWN, 2, they are gRPC's 5xx. */
const GRPC_FAULTS = '4|12|13|14|15';

/** No series may match two of `failures`. */
function errorShare(counter: string, labels: string, ...failures: string[]): Selectors {
  const errors = failures.map((failure) => `${counter}{${labels},${failure}}`).join(' + ');
  return { requests: `${counter}{${labels}}`, errors };
}

// Traefik reads the gRPC status from the headers alone. A success has it in the trailers, and so is counted as 2.
const TRAEFIK_ERRORS = errorShare('traefik_service_requests_total', TRAEFIK, `code=~"5..|${GRPC_FAULTS}"`);
const ISTIO_ERRORS = errorShare(
  'istio_requests_total',
  ISTIO,
  'response_code=~"5.."',
  `response_code!~"5..",grpc_response_status=~"2|${GRPC_FAULTS}"`,
);

function nginxErrors(labels: string): Selectors {
  return errorShare('nginx_ingress_controller_requests', labels, 'status=~"5.."');
}

function p99(histogram: string, labels: string): string {
  return `histogram_quantile(0.99, sum by (le) (rate(${histogram}_bucket{${labels}}[{{range}}])))`;
}

function fastShare(histogram: string, labels: string, unit: 'seconds' | 'milliseconds' = 'seconds'): Selectors {
  return { requests: `${histogram}_count{${labels}}`, good: `${histogram}_bucket{${labels},le="{{${unit}}}"}` };
}

const TRAEFIK_DURATION = 'traefik_service_request_duration_seconds';
const NGINX_DURATION = 'nginx_ingress_controller_request_duration_seconds';
const ISTIO_DURATION = 'istio_request_duration_milliseconds';

export const BUILT_IN_PRESETS: Presets = new Map<string, CheckSpec>([
  ['traefik-errors', { compare: TRAEFIK_ERRORS }],
  ['traefik-latency', { query: p99(TRAEFIK_DURATION, TRAEFIK) }],
  ['traefik-slow', { compare: fastShare(TRAEFIK_DURATION, TRAEFIK) }],
  ['nginx-errors', { compare: { ...nginxErrors(NGINX_CANARY), stable: nginxErrors(NGINX_STABLE) } }],
  ['nginx-latency', { query: p99(NGINX_DURATION, NGINX_CANARY) }],
  [
    'nginx-slow',
    { compare: { ...fastShare(NGINX_DURATION, NGINX_CANARY), stable: fastShare(NGINX_DURATION, NGINX_STABLE) } },
  ],
  ['istio-errors', { compare: ISTIO_ERRORS }],
  ['istio-latency', { query: `${p99(ISTIO_DURATION, ISTIO)} / 1000` }],
  ['istio-slow', { compare: fastShare(ISTIO_DURATION, ISTIO, 'milliseconds') }],
]);

/** The query that asks of the stable side what a threshold asks of the canary, once its placeholders are filled in. */
export function forStableSide(query: string): string {
  return query.replaceAll(NGINX_CANARY, NGINX_STABLE);
}

function assumedPreset({ compare, pods, seconds, min }: CheckSpec): CheckSpec {
  const selector = 'unknown{revision="{{revision}}"}';
  if (pods) return {};
  if (seconds !== undefined) return { compare: fastShare('unknown', 'revision="{{revision}}"') };
  if (compare) return { compare: { requests: selector, errors: compare.good ? undefined : selector } };
  return { query: selector, max: min ?? 0 };
}

/** For commands that cannot know an administrator's presets. Each unknown one is assumed to suit its check. */
export function assumedPresets(rollout: Rollout): Presets {
  const assumed = checkLists(rollout)
    .flatMap(({ checks }) => checks)
    .flatMap(({ check }): [string, CheckSpec][] => (check.preset ? [[check.preset, assumedPreset(check)]] : []));
  return new Map([...assumed, ...BUILT_IN_PRESETS]);
}
