import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { standIn, STREAM_ROUTE } from '../../src/sandbox/gateway-api.js';

const TRAEFIK =
  'IngressRoute IngressRouteTCP IngressRouteUDP Middleware MiddlewareTCP ServersTransport ServersTransportTCP TLSOption TLSStore TraefikService';

const STAND_INS = {
  'gateway-api': [],
  traefik: TRAEFIK.split(' ').map((kind) =>
    standIn(kind, `${kind.toLowerCase()}s`, { group: 'traefik.io', versions: ['v1alpha1'] }),
  ),
  istio: ['VirtualService', 'DestinationRule'].map((kind) =>
    standIn(kind, `${kind.toLowerCase()}s`, { group: 'networking.istio.io', versions: ['v1beta1'] }),
  ),
  contour: [standIn('HTTPProxy', 'httpproxies', { group: 'projectcontour.io' })],
  apisix: [standIn('ApisixRoute', 'apisixroutes', { group: 'apisix.apache.org', versions: ['v2'] })],
  openshift: [standIn('Route', 'routes', { group: 'route.openshift.io' })],
  openkruise: Object.entries({ CloneSet: 'v1alpha1', StatefulSet: 'v1beta1', DaemonSet: 'v1alpha1' }).map(
    ([kind, version]) => standIn(kind, `${kind.toLowerCase()}s`, { group: 'apps.kruise.io', versions: [version] }),
  ),
};

/** Gateway API 1.5 has it only in the experimental channel. */
export const TCP_ROUTE_CRD = standIn('TCPRoute', 'tcproutes', { versions: ['v1alpha2'], spec: STREAM_ROUTE });

/** The folder need not have these. */
const OPTIONAL = ['openshift'];

/** A project's own CRDs, if SLUICE_TEST_CRDS names a folder with a subfolder for it. */
export function upstreamCrds(project) {
  const root = process.env.SLUICE_TEST_CRDS;
  if (!root) return undefined;
  const folder = `${root}/${project}`;
  if (!existsSync(folder) && OPTIONAL.includes(project)) return undefined;
  if (!existsSync(folder)) throw new Error(`SLUICE_TEST_CRDS: ${folder} does not exist`);
  return readdirSync(folder).map((file) => parse(readFileSync(`${folder}/${file}`, 'utf8')));
}

/** Without the upstream ones, stand-ins that have no schema. */
export function crdsOf(...projects) {
  return projects.flatMap((project) => upstreamCrds(project) ?? STAND_INS[project]);
}
