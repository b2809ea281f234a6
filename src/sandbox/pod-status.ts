import type { Pod } from '../core/objects/kinds.js';

export type PodState = { kind: 'waiting'; reason: string; message: string } | { kind: 'running'; ready: boolean };

/** Builds a merge patch for the pod's status subresource. */
export function statusPatch(pod: Pod, address: string, state: PodState): object {
  const now = new Date().toISOString();
  const ready = state.kind === 'running' && state.ready;
  const condition = (type: string, holds: boolean): object => ({
    type,
    status: holds ? 'True' : 'False',
    lastTransitionTime: now,
  });
  const containerState =
    state.kind === 'running'
      ? { running: { startedAt: now } }
      : { waiting: { reason: state.reason, message: state.message } };
  return {
    // The server refuses a change of uid, so a new pod of the same name is left alone.
    metadata: { uid: pod.metadata.uid },
    status: {
      phase: state.kind === 'running' ? 'Running' : 'Pending',
      podIP: address,
      podIPs: [{ ip: address }],
      conditions: [condition('PodScheduled', true), condition('ContainersReady', ready), condition('Ready', ready)],
      containerStatuses: pod.spec.containers.map(({ name, image }) => ({ name, image, ready, state: containerState })),
    },
  };
}
