import { nonEmpty } from '../../../../core/objects/json.js';
import { customRoute, DESTINATION_RULE, VIRTUAL_SERVICE } from '../../routes.js';
import { percentile99, successRate } from '../built-in.js';
import { putRoute, type Router } from './router.js';

const LABELS =
  'reporter="destination",destination_workload_namespace="{{namespace}}",destination_workload="{{target}}"';
/** Flagger has Istio's own spelling for these. */
const OF_A_RULE = ['match', 'rewrite', 'timeout', 'retries', 'corsPolicy', 'headers'];

export const ISTIO: Router = {
  sticks: true,
  builtIn: {
    'request-success-rate': successRate('istio_requests_total', LABELS, 'response_code'),
    'request-duration': percentile99('istio_request_duration_milliseconds', LABELS, 'milliseconds'),
  },
  route(conversion, apex) {
    const { name, port, field } = apex;
    const [hosts, gateways] = [field.get('hosts').texts(), field.get('gateways').texts()];
    const isDelegate = field.get('delegation').flag();
    // A gateway does not know which of several ports is meant. The mesh keeps the one that was called.
    const needsPort =
      field.get('portDiscovery').flag() && (isDelegate === true || gateways.some((each) => each !== 'mesh'));
    const route = [{ destination: { host: name, port: needsPort ? { number: port } : undefined } }];
    const rule = { ...Object.fromEntries(OF_A_RULE.map((key) => [key, field.get(key).take()])), route };
    const isTcp = field.get('appProtocol').text()?.toLowerCase() === 'tcp';
    putRoute(conversion, apex, VIRTUAL_SERVICE, {
      ...(!isDelegate && {
        hosts: hosts.includes('*') || hosts.includes(name) ? hosts : [...hosts, name],
        gateways: nonEmpty(gateways) ?? ['mesh'],
      }),
      ...(isTcp ? { tcp: [{ match: field.get('match').take(), route }] } : { http: [rule] }),
    });
    const trafficPolicy = field.get('trafficPolicy').take();
    // A policy for one host does not apply to the other.
    for (const host of trafficPolicy ? [name, `${name}-canary`] : [])
      conversion.put(DESTINATION_RULE, host, { host, trafficPolicy });
    return customRoute(VIRTUAL_SERVICE, [name]);
  },
};
