import { isSwitched, routingsOf, type Rollout } from '../../core/api/rollout.js';
import { HTTP_ROUTES, type HttpRoute } from '../../core/objects/kinds.js';

/** The simulator follows requests along routes, so each Service that has none gets one to stand for its clients. */
export function clientsOfServices(rollout: Rollout): HttpRoute[] {
  const { apiVersion, kind } = HTTP_ROUTES;
  return routingsOf(rollout)
    .filter(isSwitched)
    .map(({ service }) => ({
      apiVersion,
      kind,
      metadata: { namespace: rollout.metadata.namespace, name: `clients.of.${service}` },
      spec: { rules: [{ backendRefs: [{ name: service }] }] },
    }));
}
