import type { Container, Pod } from '../core/objects/kinds.js';

const DEFAULT_PORT = 8080;

export interface PodBehaviour {
  name: string;
  tag: string;
  port: number;
  grpc: boolean;
  startMs: number;
  errorRate: number;
  preStopMs: number;
}

/** Reads how a pod's server should behave from its first container and its annotations. */
export function behaviourOf(pod: Pod): PodBehaviour {
  const container: (Container & { ports?: { containerPort: number; name?: string }[] }) | undefined =
    pod.spec.containers[0];
  const numberAnnotation = (name: string): number =>
    Number(pod.metadata.annotations?.[`sandbox.sluice.dev/${name}`]) || 0;
  const preStopSeconds = container?.lifecycle?.preStop?.sleep?.seconds ?? 0;
  return {
    name: pod.metadata.name,
    tag: /^[^@]*?:([^:/@]+)(?:@|$)/.exec(container?.image ?? '')?.[1] ?? 'latest',
    port: container?.ports?.[0]?.containerPort ?? DEFAULT_PORT,
    grpc: container?.ports?.[0]?.name === 'grpc',
    startMs: numberAnnotation('start-seconds') * 1000,
    errorRate: numberAnnotation('error-rate'),
    preStopMs: Math.min(preStopSeconds, pod.metadata.deletionGracePeriodSeconds ?? Infinity) * 1000,
  };
}
