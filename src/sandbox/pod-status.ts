import type { Pod } from '../core/objects/kinds.js';

export interface PodState {
  ready: boolean;
  /** Why the containers do not run. */
  waiting?: { reason: string; message: string };
}

/** Builds a merge patch for the pod's status subresource. */
export function statusPatch(pod: Pod, address: string, { ready, waiting }: PodState): object {
  const now = new Date().toISOString();
  const holds = { PodScheduled: true, ContainersReady: ready, Ready: ready };
  const conditions = Object.entries(holds).map(([type, value]) => ({ type, status: value ? 'True' : 'False' }));
  const state = waiting ? { waiting } : { running: { startedAt: now } };
  return {
    // The server refuses a change of uid, so a new pod of the same name is left alone.
    metadata: { uid: pod.metadata.uid },
    status: {
      phase: waiting ? 'Pending' : 'Running',
      podIP: address,
      podIPs: [{ ip: address }],
      conditions: conditions.map((condition) => ({ ...condition, lastTransitionTime: now })),
      containerStatuses: pod.spec.containers.map(({ name, image }) => ({ name, image, ready, state })),
    },
  };
}
