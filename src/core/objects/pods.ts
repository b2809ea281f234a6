import type { Pod, PodSpec } from './kinds.js';
import type { KubeObject } from './object.js';

export function isLive({ metadata }: KubeObject): boolean {
  return !metadata.deletionTimestamp;
}

export function isReady(pod: Pod): boolean {
  const ready = pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
  return ready && !pod.metadata.deletionTimestamp;
}

function reasonNotReady({ status }: Pod): string | undefined {
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  return (
    containers.find(({ state }) => state?.waiting?.reason)?.state?.waiting?.reason ??
    status?.conditions?.find((condition) => condition.status === 'False' && condition.reason)?.reason
  );
}

/** A clause that gives the first unready pod's own reason, or nothing. */
export function podTrouble(pods: Pod[]): string {
  for (const pod of pods) {
    const reason = isReady(pod) || pod.metadata.deletionTimestamp ? undefined : reasonNotReady(pod);
    if (reason) return ` (pod ${pod.metadata.name}: ${reason})`;
  }
  return '';
}

/** How long the pod serves on after its deletion. Undefined if a preStop hook does something other than sleep. */
export function preStopSeconds({ containers, terminationGracePeriodSeconds = 30 }: PodSpec): number | undefined {
  const hooks = containers.flatMap(({ lifecycle }) => lifecycle?.preStop ?? []);
  const commandSleep = (command: string[] = []): number => Number(/\bsleep (\d+)/.exec(command.join(' '))?.[1]);
  const delays = hooks.map(({ sleep, exec }) => sleep?.seconds ?? commandSleep(exec?.command));
  return delays.some(Number.isNaN) ? undefined : Math.min(Math.max(0, ...delays), terminationGracePeriodSeconds);
}
