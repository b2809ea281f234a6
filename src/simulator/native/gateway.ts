import { GRPC_ROUTES, HTTP_ROUTES } from '../../core/objects/kinds.js';
import type { Store } from '../store.js';

/** Reports success at once, long before the proxy acts on the route, as real gateways may. */
export function acceptRoutes(store: Store): void {
  for (const route of [...store.list(HTTP_ROUTES), ...store.list(GRPC_ROUTES)]) {
    const observedGeneration = route.metadata.generation;
    const conditions = ['Accepted', 'ResolvedRefs'].map((type) => ({ type, status: 'True', observedGeneration }));
    store.setStatus(route, { parents: (route.spec.parentRefs ?? []).map((parentRef) => ({ parentRef, conditions })) });
  }
}
