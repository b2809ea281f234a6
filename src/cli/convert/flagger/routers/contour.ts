import { customRoute } from '../../routes.js';
import { percentile99, successRate } from '../built-in.js';
import { putRoute, type Router } from './router.js';

const HTTP_PROXY = { apiVersion: 'projectcontour.io/v1', kind: 'HTTPProxy' };
const LABELS = 'envoy_cluster_name=~"{{namespace}}_{{service}}-canary_[0-9a-zA-Z-]+"';

export const CONTOUR: Router = {
  builtIn: {
    'request-success-rate': successRate('envoy_cluster_upstream_rq', LABELS, 'envoy_response_code'),
    'request-duration': percentile99('envoy_cluster_upstream_rq_time', LABELS, 'milliseconds'),
  },
  route(conversion, apex) {
    const { name, port, field } = apex;
    const [timeout, retries] = [field.get('timeout').text(), field.get('retries')];
    const route = {
      conditions: [{ prefix: field.get('match').items()[0]?.get('uri', 'prefix').text() ?? '/' }],
      timeoutPolicy: timeout && { response: timeout, idle: '5m' },
      retryPolicy: retries.isSet
        ? {
            count: retries.get('attempts').integer(),
            perTryTimeout: retries.get('perTryTimeout').text(),
            retryOn: retries.get('retryOn').text()?.split(','),
          }
        : undefined,
      services: [{ name, port }],
    };
    putRoute(conversion, apex, HTTP_PROXY, { routes: [route] });
    return customRoute(HTTP_PROXY, [name]);
  },
};
