import type { RoutingSpec } from '../../../../core/api/spec.js';
import { causeWithin } from '../../draft.js';
import { Unconvertible, type Field } from '../../field.js';
import { GRACE_PERIOD_SECONDS } from '../../routes.js';
import { alb } from './alb.js';
import { apisix } from './apisix.js';
import { gatewayApi } from './gateway-api.js';
import { istio } from './istio.js';
import { nginx } from './nginx.js';
import { openshift } from './openshift.js';
import type { Router, RouterInput, Routes } from './router.js';
import { traefik } from './traefik.js';

/** By the key in `trafficRouting`, or in its `plugins`. */
const ROUTERS = new Map<string, Router>(
  Object.entries({
    nginx,
    alb,
    istio,
    traefik,
    apisix,
    'argoproj-labs/gatewayAPI': gatewayApi,
    'argoproj-labs/openshift': openshift,
  }),
);

const NOT_ROUTERS = ['plugins', 'managedRoutes', 'maxTrafficWeight'];

interface AllRoutes {
  routings: RoutingSpec[];
  matches: NonNullable<Routes['matches']>;
  bySubset?: boolean;
  unsupported: { field: Field; cause: string }[];
}

export function routesOf(given: Omit<RouterInput, 'managedRoutes'>, routing: Field): AllRoutes {
  const managedRoutes = routing
    .get('managedRoutes')
    .items()
    .map((each) => each.get('name').requiredText());
  const entries = [
    ...routing.entries().filter(([key]) => !NOT_ROUTERS.includes(key)),
    ...routing.get('plugins').entries(),
  ];
  const all: AllRoutes = { routings: [], matches: [], unsupported: [] };
  for (const [key, field] of entries) {
    const failure = given.conversion.attempt(() => {
      const router = ROUTERS.get(key) ?? field.refuse("is not among Sluice's providers");
      const { routes, matches = [], bySubset } = router({ ...given, managedRoutes }, field);
      if (routes.length === 0) field.refuse('names no route');
      for (const { service = given.service ?? field.refuse('needs a stableService'), ...route } of routes) {
        const canaryService = bySubset ? undefined : given.canaryService;
        all.routings.push(
          field.becomes({ service, canaryService, gracePeriodSeconds: GRACE_PERIOD_SECONDS, ...route }),
        );
      }
      all.matches.push(...matches);
      all.bySubset ??= bySubset;
    });
    if (failure instanceof Unconvertible) all.unsupported.push({ field, cause: causeWithin(field, failure) });
  }
  return all;
}
