import type { Pod } from '../core/objects/kinds.js';

interface Cause {
  reason: string;
  message: string;
}

export interface PodState {
  ready: boolean;
  /** Why the containers do not run. */
  waiting?: Cause;
  /** Replaces these fields of the status. */
  details?: Pod['status'];
}

function condition(pod: Pod, type: string, holds: boolean, cause?: Cause): object {
  const status = holds ? 'True' : 'False';
  const earlier = pod.status?.conditions?.find((each) => each.type === type && each.status === status);
  return { type, status, ...cause, lastTransitionTime: earlier?.lastTransitionTime ?? new Date().toISOString() };
}

/** The server refuses a change of uid, so a new pod of the same name is left alone. */
function patchOf(pod: Pod, status: { conditions: object[] } & Record<string, unknown>): object {
  const { uid, resourceVersion } = pod.metadata;
  const gates = gatesOf(pod);
  if (gates.length === 0) return { metadata: { uid }, status };
  // A merge patch replaces the whole list, in which other controllers write the gates' conditions.
  const theirs = pod.status?.conditions?.filter(({ type }) => gates.includes(type)) ?? [];
  return { metadata: { uid, resourceVersion }, status: { ...status, conditions: [...status.conditions, ...theirs] } };
}

function gatesOf({ spec }: Pod): string[] {
  return spec.readinessGates?.map(({ conditionType }) => conditionType) ?? [];
}

/** The readiness gates that keep the pod from being Ready. */
export function closedGates(pod: Pod): string[] {
  const conditions = pod.status?.conditions ?? [];
  return gatesOf(pod).filter((gate) => !conditions.some(({ type, status }) => type === gate && status === 'True'));
}

/** Builds a merge patch for the pod's status subresource. */
export function statusPatch(pod: Pod, address: string, { ready, waiting, details }: PodState): object {
  const { containers } = pod.spec;
  const startTime = pod.metadata.creationTimestamp;
  const message = `containers with unready status: [${containers.map(({ name }) => name).join(' ')}]`;
  const cause = waiting && { reason: 'ContainersNotReady', message };
  const [gate] = ready ? closedGates(pod) : [];
  const gated = gate && { reason: 'ReadinessGatesNotReady', message: `the readiness gate "${gate}" is not "True"` };
  const readiness = [
    condition(pod, 'ContainersReady', ready, cause),
    gated ? condition(pod, 'Ready', false, gated) : condition(pod, 'Ready', ready, cause),
  ];
  const state = waiting ? { waiting } : { running: { startedAt: startTime } };
  return patchOf(pod, {
    phase: waiting ? 'Pending' : 'Running',
    startTime,
    podIP: address,
    podIPs: [{ ip: address }],
    containerStatuses: containers.map(({ name, image }) => ({ name, image, ready, state })),
    ...details,
    conditions: [condition(pod, 'PodScheduled', true), ...readiness],
  });
}

export function unschedulablePatch(pod: Pod, message: string): object {
  return patchOf(pod, { conditions: [condition(pod, 'PodScheduled', false, { reason: 'Unschedulable', message })] });
}
