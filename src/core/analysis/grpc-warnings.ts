import { routingsOf, type Rollout } from '../api/rollout.js';
import { isRecord } from '../objects/json.js';
import { INGRESSES, SERVICES } from '../objects/kinds.js';
import { readPath } from '../objects/paths.js';
import { checkLists, withPreset } from './checks.js';
import { BUILT_IN_PRESETS } from './presets.js';
import { isBucket } from './template.js';

const BACKEND_PROTOCOL = 'nginx.ingress.kubernetes.io/backend-protocol';

/** The counters of the proxies that take failed gRPC calls for successes, and which ones. */
const BLIND_COUNTERS = [
  ['nginx_ingress_controller_requests', 'ingress-nginx counts a gRPC call that a pod fails as a 200'],
  [
    'traefik_service_requests_total',
    'Traefik counts a gRPC call like a success if it fails with UNKNOWN, after its answer has begun, or for a pod out of reach',
  ],
] as const;

/** Whether it is an Ingress or a Service that says it carries gRPC. It may be a manifest that nothing has checked. */
export function carriesGrpc(object: unknown): boolean {
  const saysGrpc = (text: unknown): boolean => typeof text === 'string' && /^grpc/i.test(text);
  const [kind, annotations, ports] = ['kind', 'metadata.annotations', 'spec.ports'].map((path) =>
    readPath(object, path),
  );
  if (kind === INGRESSES.kind) return isRecord(annotations) && saysGrpc(annotations[BACKEND_PROTOCOL]);
  if (kind !== SERVICES.kind || !Array.isArray(ports)) return false;
  return ports.some((port) => isRecord(port) && (saysGrpc(port.appProtocol) || saysGrpc(port.name)));
}

/** For each list of checks whose only comparisons would miss failed gRPC calls, a warning. */
function blindChecks(rollout: Rollout): string[] {
  return checkLists(rollout).flatMap(({ checks }) => {
    const comparisons = checks.flatMap(({ check, at }) => {
      const { compare } = withPreset(check, BUILT_IN_PRESETS);
      const blind = BLIND_COUNTERS.find(([counter]) => compare?.errors?.startsWith(counter));
      // A histogram's bucket tells of slow calls, and not of failed ones.
      return compare && !isBucket(compare.good) ? { field: at, cause: blind?.[1] } : [];
    });
    if (comparisons.some(({ cause }) => !cause)) return [];
    return comparisons.map(
      ({ field, cause = '' }) =>
        `${field}: ${cause}, so a failing canary can pass. Add a comparison of the pods' own gRPC counters`,
    );
  });
}

/** Whether `grpcWarnings` could have any, so that the objects are worth reading. */
export function hasBlindChecks(rollout: Rollout): boolean {
  return blindChecks(rollout).length > 0;
}

/** `grpcObjects` has `Kind/name` for each object of the Rollout's namespace that `carriesGrpc`. */
export function grpcWarnings(rollout: Rollout, grpcObjects: string[]): string[] {
  const routesGrpc = routingsOf(rollout).some(
    ({ service, ingress, gateway }) =>
      gateway?.grpcRouteName !== undefined ||
      grpcObjects.includes(`${SERVICES.kind}/${service}`) ||
      (ingress && grpcObjects.includes(`${INGRESSES.kind}/${ingress.name}`)),
  );
  return routesGrpc ? blindChecks(rollout) : [];
}
