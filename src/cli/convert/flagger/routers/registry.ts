import type { Conversion } from '../../conversion.js';
import { quoted, type Field } from '../../field.js';
import { readPath } from '../../../../core/objects/paths.js';
import { OF_PODS } from '../built-in.js';
import { APISIX } from './apisix.js';
import { CONTOUR } from './contour.js';
import { GATEWAY_API } from './gateway-api.js';
import { ISTIO } from './istio.js';
import { NGINX } from './nginx.js';
import type { Router } from './router.js';
import { TRAEFIK } from './traefik.js';

/** By the provider's name, without a version such as `:v1`. */
const ROUTERS = new Map<string, Router>(
  Object.entries({
    istio: ISTIO,
    nginx: NGINX,
    gatewayapi: GATEWAY_API,
    traefik: TRAEFIK,
    contour: CONTOUR,
    apisix: APISIX,
    kubernetes: { builtIn: OF_PODS },
  }),
);

/** Flagger's other providers, whose routes Sluice cannot change. */
const OTHERS = ['appmesh', 'gloo', 'knative', 'kuma', 'linkerd', 'osm', 'skipper', 'smi'];

/** Fields of a spec that tell which provider it was written for. */
const SIGNS = {
  'service.gateways': 'istio',
  'service.trafficPolicy': 'istio',
  'service.gatewayRefs': 'gatewayapi',
  ingressRef: 'nginx',
  routeRef: 'apisix',
};

function withoutVersion(provider: string): string {
  return provider.replace(/:.*/s, '');
}

export function routerFor(provider: string): Router | undefined {
  return ROUTERS.get(withoutVersion(provider));
}

export function providerError(provider: string): string | undefined {
  const known = [...ROUTERS.keys(), ...OTHERS];
  return known.includes(withoutVersion(provider))
    ? undefined
    : `must be one of ${known.join(', ')}, not ${quoted(provider)}`;
}

/** Most Canaries name none, because it is a flag of Flagger's. */
export function providerOf(conversion: Conversion, spec: Field, flag: string | undefined): string {
  const field = spec.get('provider');
  const stated = field.text() ?? flag;
  const error = stated && providerError(stated);
  if (stated) return error ? field.refuse(error) : stated;
  const [guess, ...others] = new Set(
    Object.entries(SIGNS).flatMap(([path, provider]) => (readPath(spec.value, path) ? provider : [])),
  );
  if (!guess || others.length > 0) return field.refuse("is not set, so give Flagger's -mesh-provider as --provider");
  conversion.warn(
    field,
    `is not set, and is taken to be ${guess} from the other fields. If it was another, give --provider`,
  );
  return guess;
}
