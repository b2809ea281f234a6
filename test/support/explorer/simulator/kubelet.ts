import { PODS } from '../../../../src/core/objects/kinds.js';
import { JOB_POD_MS, Kubelet } from '../../../../src/simulator/native/kubelet.js';
import { stamped } from '../../../../src/simulator/native/conditions.js';
import { nodeOf, NODES } from '../../../../src/simulator/native/nodes.js';
import { hasFinished, runsToCompletion } from '../../../../src/simulator/native/pods.js';
import { Containers, WAITING_MESSAGES } from '../../containers.js';

const TIMING = { noticeMs: 1000, firstBackOffMs: 10_000, maxBackOffMs: 300_000 };

/**
 * `podStart` gives the ms that a pod takes to become ready, or the reason why it never does: 'Unschedulable', or one of
 * WAITING_MESSAGES. It may change its answer, so it is asked about every pod in every step. So are `jobRun` and
 * `podCrash`, which TestSimulator describes.
 */
export class TestKubelet extends Kubelet {
  jobRun = () => ({});
  podCrash;
  /** By UID, for the pods of Jobs and those that have been told to crash. The others report no containers. */
  containers = new Map();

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
    const run = runsToCompletion(pod) ? (this.jobRun(pod) ?? {}) : undefined;
    const start = typeof run === 'string' ? run : this.podStart(pod);
    const obstacle = pod.spec.nodeName ? undefined : this.obstacle(pod, start);
    if (obstacle) return this.leaveUnscheduled(known, obstacle);
    if (typeof start === 'number' && (run || this.containers.has(pod.metadata.uid) || this.podCrash?.(pod, 0)))
      return this.runContainers(known, start, run);
    if (start === known.start && known.due > this.store.clock.elapsed) return;
    known.start = start;
    known.due = typeof start === 'number' ? this.syncPod(pod, start) : this.keepWaiting(pod, start);
  }

  wake() {
    this.due = this.store.clock.elapsed;
  }

  /** A Job's pod may have waited for its start. */
  containersOf(pod) {
    const { uid, creationTimestamp } = pod.metadata;
    const startedAt = runsToCompletion(pod) ? this.store.clock.timestamp() : creationTimestamp;
    if (!this.containers.has(uid)) this.containers.set(uid, new Containers(pod, Date.parse(startedAt), TIMING));
    return this.containers.get(uid);
  }

  runContainers(known, startMs, run) {
    const { pod } = known;
    const { clock } = this.store;
    const now = Date.parse(clock.timestamp());
    const containers = this.containersOf(pod);
    const exitOf = (container) => {
      if (run) return container.isInit ? undefined : { exitCode: 0, ...run, afterMs: run.runMs ?? JOB_POD_MS.run };
      const crash = this.podCrash?.(pod, container.restartCount);
      return crash && containers.named(crash.container) === container ? { afterMs: 0, ...crash } : undefined;
    };
    const changesAt = pod.metadata.deletionTimestamp ? Infinity : containers.advance(now, exitOf);
    const readyAt = containers.runningSince + startMs;
    const status = containers.status(readyAt <= now);
    const due = this.syncPod(pod, readyAt - Date.parse(pod.metadata.creationTimestamp), status);
    Object.assign(known, { start: undefined, due: Math.min(due, clock.elapsed + changesAt - now) });
  }

  restartContainer(pod, { container: name, ...exit }) {
    const now = Date.parse(this.store.clock.timestamp());
    const containers = this.containersOf(pod);
    containers.advance(now, () => undefined);
    const container = containers.named(name);
    if (container.state.waiting || container.restartAt) throw new Error(`container ${container.name} does not run`);
    container.exit(now, exit);
    this.wake();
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
