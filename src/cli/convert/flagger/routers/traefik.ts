import { customRoute, TRAEFIK_SERVICE } from '../../routes.js';
import { percentile99, successRate } from '../built-in.js';
import { putRoute, type Router } from './router.js';

const LABELS = 'service=~"{{namespace}}-{{service}}-canary-[0-9a-zA-Z-]+@kubernetescrd"';

export const TRAEFIK: Router = {
  builtIn: {
    'request-success-rate': successRate('traefik_service_request_duration_seconds_count', LABELS, 'code'),
    'request-duration': percentile99('traefik_service_request_duration_seconds', LABELS, 'seconds'),
  },
  route(conversion, apex) {
    const { name, port } = apex;
    putRoute(conversion, apex, TRAEFIK_SERVICE, { weighted: { services: [{ name, port, weight: 100 }] } });
    return customRoute(TRAEFIK_SERVICE, [name]);
  },
};
