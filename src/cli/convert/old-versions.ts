import { isRecord } from '../../core/objects/json.js';
import { DEPLOYMENTS, INGRESSES } from '../../core/objects/kinds.js';
import { readPath, writePath } from '../../core/objects/paths.js';
import { recordAt, recordsAt, textAt, type Json } from './objects.js';

interface Upgrade {
  kinds: string[];
  from: string[];
  to: string;
  rewrite?: (object: Json) => void;
  more?: string;
}

function backendOf({ serviceName: name, servicePort: port, ...rest }: Json): Json {
  return name === undefined
    ? rest
    : { service: { name, port: typeof port === 'number' ? { number: port } : { name: port } } };
}

function rewriteIngress(ingress: Json): void {
  const spec = recordAt(ingress, 'spec');
  if (spec.backend) spec.defaultBackend = backendOf(recordAt(spec, 'backend'));
  delete spec.backend;
  for (const path of recordsAt(spec, 'rules').flatMap((rule) => recordsAt(rule, 'http.paths'))) {
    path.pathType ??= 'ImplementationSpecific';
    path.backend = backendOf(recordAt(path, 'backend'));
  }
}

function addSelector(workload: Json): void {
  if (readPath(workload, 'spec.selector')) return;
  writePath(workload, 'spec.selector.matchLabels', { ...recordAt(workload, 'spec.template.metadata.labels') });
}

/** Until v2beta2, each type of metric had its own names for the target. */
function rewriteMetrics(autoscaler: Json): void {
  for (const metric of recordsAt(autoscaler, 'spec.metrics')) {
    for (const [key, old] of Object.entries(metric)) {
      if (!isRecord(old)) continue;
      const {
        name,
        container,
        metricName,
        target: describedObject,
        targetAverageUtilization: averageUtilization,
      } = old;
      const averageValue = old.targetAverageValue ?? old.averageValue;
      const type = averageUtilization ? 'Utilization' : averageValue ? 'AverageValue' : 'Value';
      const target = { type, averageUtilization, averageValue, value: type === 'Value' ? old.targetValue : undefined };
      const named = metricName && { name: metricName, selector: old.metricSelector ?? old.selector };
      metric[key] = { name, container, describedObject, metric: named, target };
    }
  }
}

const UPGRADES: Upgrade[] = [
  { kinds: ['HorizontalPodAutoscaler'], from: ['autoscaling/v2beta1'], to: 'autoscaling/v2', rewrite: rewriteMetrics },
  { kinds: ['HorizontalPodAutoscaler'], from: ['autoscaling/v2beta2'], to: 'autoscaling/v2' },
  {
    kinds: ['Ingress'],
    from: ['extensions/v1beta1', 'networking.k8s.io/v1beta1'],
    to: INGRESSES.apiVersion,
    rewrite: rewriteIngress,
  },
  {
    kinds: ['Deployment', 'DaemonSet'],
    from: ['extensions/v1beta1', 'apps/v1beta1', 'apps/v1beta2'],
    to: DEPLOYMENTS.apiVersion,
    rewrite: addSelector,
  },
  {
    kinds: ['TraefikService'],
    from: ['traefik.containo.us/v1alpha1'],
    to: 'traefik.io/v1alpha1',
    more: 'That is another object to Kubernetes, so move its IngressRoute to that group too, and delete the old ones',
  },
];

/** Rewrites an object that a conversion touches in a version that is still served. Returns what it did, if anything. */
export function upgrade(object: Json): string | undefined {
  const version = textAt(object, 'apiVersion') ?? '';
  const found = UPGRADES.find(({ kinds, from }) => kinds.includes(String(object.kind)) && from.includes(version));
  if (!found) return undefined;
  object.apiVersion = found.to;
  found.rewrite?.(object);
  return `is rewritten as ${found.to}, since Sluice cannot work with ${version}${found.more ? `. ${found.more}` : ''}`;
}
