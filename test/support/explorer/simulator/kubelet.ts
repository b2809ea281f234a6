import { PODS } from '../../../../src/core/objects/kinds.js';
import { Kubelet } from '../../../../src/simulator/native/kubelet.js';
import { stamped } from '../../../../src/simulator/native/conditions.js';
import { nodeOf, NODES } from '../../../../src/simulator/native/nodes.js';
import { hasFinished } from '../../../../src/simulator/native/pods.js';

const WAITING_MESSAGES = {
  ImagePullBackOff: ({ image }) => `Back-off pulling image "${image}"`,
  ErrImagePull: ({ image }) => `failed to pull and unpack image "${image}": not found`,
  CrashLoopBackOff: ({ name }, { metadata }) =>
    `back-off 10s restarting failed container=${name} pod=${metadata.name}_${metadata.namespace}(${metadata.uid})`,
  CreateContainerConfigError: () => 'secret "settings" not found',
};

/**
 * `podStart` gives the ms that a pod takes to become ready, or the reason why it never does: 'Unschedulable', or one of
 * WAITING_MESSAGES. It may change its answer, so it is asked about every pod in every step.
 */
export class TestKubelet extends Kubelet {
  constructor(store, podStart) {
    super(store);
    this.podStart = podStart;
  }

  get nodes() {
    return super.nodes.filter(({ spec }) => !spec.unschedulable);
  }

  follow(known) {
    const { pod } = known;
    if (hasFinished(pod)) return this.leave(known);
    const start = this.podStart(pod);
    const obstacle = pod.spec.nodeName ? undefined : this.obstacle(pod, start);
    if (obstacle) return this.leaveUnscheduled(known, obstacle);
    if (start === known.start && known.due > this.store.clock.elapsed) return;
    known.start = start;
    known.due = typeof start === 'number' ? this.syncPod(pod, start) : this.keepWaiting(pod, start);
  }

  /** Why no node takes the pod. A DaemonSet's pods tolerate a cordon. */
  obstacle(pod, start) {
    if (start === 'Unschedulable') return 'Insufficient cpu';
    return nodeOf(pod) || this.nodes.length > 0 ? undefined : 'node(s) were unschedulable';
  }

  leave(known) {
    const { metadata } = known.pod;
    if (metadata.deletionGracePeriodSeconds) this.store.delete(PODS, metadata, { force: true });
    known.due = Infinity;
    this.pods.delete(metadata.uid);
  }

  leaveUnscheduled(known, obstacle) {
    const { pod } = known;
    const { length } = this.store.list(NODES);
    const message = `0/${length} nodes are available: ${length} ${obstacle}.`;
    const condition = { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message };
    const conditions = [stamped(this.store.clock, pod, condition)];
    this.store.setStatus(pod, { phase: 'Pending', conditions });
    Object.assign(known, { due: Infinity, start: undefined });
  }

  /** A pod that has a node is past the scheduler, whatever `podStart` says now. */
  keepWaiting(pod, reason) {
    if (reason === 'Unschedulable') return this.syncPod(pod, 0);
    const [container] = pod.spec.containers;
    const waiting = { reason, message: WAITING_MESSAGES[reason](container, pod) };
    const phase = reason === 'CrashLoopBackOff' ? 'Running' : 'Pending';
    return this.syncPod(pod, Infinity, { phase, containerStatuses: [{ name: container.name, state: { waiting } }] });
  }

  /** As under memory pressure: the containers are killed at once, and the object stays. */
  evict(pod) {
    const conditions = [
      { type: 'Ready', status: 'False', reason: 'PodFailed' },
      { type: 'PodScheduled', status: 'True' },
    ].map((condition) => stamped(this.store.clock, pod, condition));
    const message = 'The node was low on resource: memory.';
    this.store.setStatus(pod, { phase: 'Failed', reason: 'Evicted', message, conditions });
  }
}
