import { INGRESSES } from '../../../../core/objects/kinds.js';
import { rateOf, successRate } from '../built-in.js';
import { nameIn, type Router } from './router.js';

const LABELS = 'namespace="{{namespace}}",ingress="{{ingress}}",canary!=""';
const DURATION = 'nginx_ingress_controller_response_duration_seconds';

export const NGINX: Router = {
  builtIn: {
    'request-success-rate': successRate('nginx_ingress_controller_requests', LABELS, 'status'),
    // With this provider it is a mean, and no percentile.
    'request-duration': `1000 * sum(${rateOf(`${DURATION}_sum`, LABELS)})\n/ sum(${rateOf(`${DURATION}_count`, LABELS)})`,
  },
  header: (condition) =>
    condition.name.toLowerCase() === 'cookie' ? { ...condition, name: 'canary-by-cookie' } : condition,
  route(conversion, apex) {
    const name = nameIn(conversion.root.get('spec', 'ingressRef'));
    conversion.editNamed(INGRESSES, name, `It must lead to Service/${apex.name}`);
    return { ingress: { name: name.requiredText(), classType: 'nginx' } };
  },
};
