import type { CheckSpec, Presets } from '../api/analysis.js';
import type { Rollout } from '../api/rollout.js';
import { checkLists, type Selectors } from './checks.js';

// Traefik names a backend after its namespace, Service and port. The Gateway API provider adds the protocol.
const TRAEFIK = 'service=~"{{namespace}}-{{service}}-(http-|grpc-)?[0-9]+@kubernetes.*"';
// ingress-nginx counts both sides under the stable Service, and names the canary's backend in a label of its own.
const NGINX_CANARY = 'namespace="{{namespace}}",canary=~"{{namespace}}-{{service}}-.+"';
const NGINX_STABLE = 'namespace="{{namespace}}",service="{{service}}",canary=~"-?"';
// Only the caller's proxy sees the requests that never reach a pod.
const ISTIO = 'reporter="source",destination_service_namespace="{{namespace}}",destination_service_name="{{service}}"';

function serverErrors(counter: string, labels: string, code: string): Selectors {
  return { requests: `${counter}{${labels}}`, errors: `${counter}{${labels},${code}=~"5.."}` };
}

function nginxErrors(labels: string): Selectors {
  return serverErrors('nginx_ingress_controller_requests', labels, 'status');
}

function p99(histogram: string, labels: string): string {
  return `histogram_quantile(0.99, sum by (le) (rate(${histogram}_bucket{${labels}}[{{range}}])))`;
}

export const BUILT_IN_PRESETS: Presets = new Map<string, CheckSpec>([
  ['traefik-errors', { compare: serverErrors('traefik_service_requests_total', TRAEFIK, 'code') }],
  ['traefik-latency', { query: p99('traefik_service_request_duration_seconds', TRAEFIK) }],
  ['nginx-errors', { compare: { ...nginxErrors(NGINX_CANARY), stable: nginxErrors(NGINX_STABLE) } }],
  ['nginx-latency', { query: p99('nginx_ingress_controller_request_duration_seconds', NGINX_CANARY) }],
  ['istio-errors', { compare: serverErrors('istio_requests_total', ISTIO, 'response_code') }],
  ['istio-latency', { query: `${p99('istio_request_duration_milliseconds', ISTIO)} / 1000` }],
]);

function assumedPreset({ compare, min }: CheckSpec): CheckSpec {
  const selector = 'unknown{revision="{{revision}}"}';
  return compare ? { compare: { requests: selector, errors: selector } } : { query: selector, max: min ?? 0 };
}

/** For commands that cannot know an administrator's presets. Each unknown one is assumed to suit its check. */
export function assumedPresets(rollout: Rollout): Presets {
  const assumed = checkLists(rollout)
    .flatMap(([, checks]) => checks)
    .flatMap((check): [string, CheckSpec][] => (check.preset ? [[check.preset, assumedPreset(check)]] : []));
  return new Map([...assumed, ...BUILT_IN_PRESETS]);
}
