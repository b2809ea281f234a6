// The containers of a pod as a kubelet restarts and reports them, for the simulator and the sandbox alike.
// Times are ms since the epoch.

/** By the reason why a container does not start, from the container and its pod. */
export const WAITING_MESSAGES = {
  ImagePullBackOff: ({ image }) => `Back-off pulling image "${image}"`,
  ErrImagePull: ({ image }) => `failed to pull and unpack image "${image}": not found`,
  CrashLoopBackOff: ({ name }, { metadata }) =>
    `back-off 10s restarting failed container=${name} pod=${metadata.name}_${metadata.namespace}(${metadata.uid})`,
  CreateContainerConfigError: () => 'secret "settings" not found',
  CreateContainerError: () => 'failed to generate spec: no command specified',
  InvalidImageName: ({ image }) =>
    `Failed to apply default image tag "${image}": couldn't parse image name "${image}": invalid reference format`,
};

const stamp = (time) => new Date(time).toISOString();

function goDuration(ms) {
  return ms < 60_000 ? `${ms / 1000}s` : `${Math.floor(ms / 60_000)}m${(ms % 60_000) / 1000}s`;
}

class Container {
  restartCount = 0;
  state = { waiting: { reason: 'PodInitializing' } };
  lastState = {};
  startedAt;
  /** When it runs again, if it has exited and will. */
  restartAt;
  /** Of the next restart. The first has none. */
  backOffMs = 0;

  constructor(pod, { name, image, restartPolicy }, isInit, timing) {
    const { restartPolicy: ofPod = 'Always' } = pod.spec;
    const policy = restartPolicy ?? (isInit && ofPod === 'Always' ? 'OnFailure' : ofPod);
    // An init container that is always restarted is a sidecar, and the others do not wait for its end.
    Object.assign(this, { pod, name, image, isInit, timing, policy, blocks: isInit && policy !== 'Always' });
  }

  get hasEnded() {
    return this.state.terminated !== undefined && this.restartAt === undefined;
  }

  get hasFailed() {
    return this.hasEnded && this.state.terminated.exitCode !== 0;
  }

  start(now) {
    if (this.restartAt !== undefined) this.restartCount++;
    if (this.state.terminated) this.lastState = this.state;
    Object.assign(this, { state: { running: { startedAt: stamp(now) } }, startedAt: now, restartAt: undefined });
  }

  exit(now, { exitCode = 1, reason = exitCode === 0 ? 'Completed' : 'Error' }) {
    const { noticeMs, firstBackOffMs, maxBackOffMs } = this.timing;
    this.state = { terminated: { reason, exitCode, startedAt: stamp(this.startedAt), finishedAt: stamp(now) } };
    if (this.policy === 'Never' || (this.policy === 'OnFailure' && exitCode === 0)) return;
    const delayMs = now - this.startedAt > 2 * maxBackOffMs ? 0 : this.backOffMs;
    Object.assign(this, { delayMs, noticedAt: now + noticeMs, restartAt: now + Math.max(noticeMs, delayMs) });
    this.backOffMs = Math.min(2 * delayMs || firstBackOffMs, maxBackOffMs);
  }

  /** Returns when it next changes. */
  advance(now, exitOf) {
    if (this.restartAt <= now) this.start(now);
    if (this.state.running) {
      const exit = exitOf(this) ?? (this.blocks ? { afterMs: 0, exitCode: 0 } : { afterMs: Infinity });
      if (this.startedAt + exit.afterMs > now) return this.startedAt + exit.afterMs;
      this.exit(now, exit);
    }
    if (this.hasEnded) return Infinity;
    if (this.noticedAt > now) return this.noticedAt;
    if (this.state.terminated) this.#backOff();
    return this.restartAt;
  }

  #backOff() {
    const { name, namespace, uid } = this.pod.metadata;
    const what = `container=${this.name} pod=${name}_${namespace}(${uid})`;
    const message = `back-off ${goDuration(this.delayMs)} restarting failed ${what}`;
    Object.assign(this, { lastState: this.state, state: { waiting: { reason: 'CrashLoopBackOff', message } } });
  }
}

export class Containers {
  /** `timing` has `noticeMs`, for which an exit shows as `terminated`, `firstBackOffMs` and `maxBackOffMs`. */
  constructor(pod, startedAt, timing) {
    const { initContainers = [], containers } = pod.spec;
    this.init = initContainers.map((spec) => new Container(pod, spec, true, timing));
    this.main = containers.map((spec) => new Container(pod, spec, false, timing));
    this.all = [...this.init, ...this.main];
    this.nextStart = startedAt;
  }

  /** The first that is no init container, unless there is a name. */
  named(name = this.main[0].name) {
    const container = this.all.find((each) => each.name === name);
    if (!container) throw new Error(`the pod has no container ${name}`);
    return container;
  }

  /**
   * `exitOf(container)` gives `{ afterMs, exitCode, reason }` for a running container that is to exit. Returns when
   * one next changes.
   */
  advance(now, exitOf) {
    let due = Infinity;
    for (const container of this.all) {
      if (container.startedAt === undefined) container.start(this.nextStart ?? now);
      due = Math.min(due, container.advance(now, exitOf));
      if (container.blocks && (!container.hasEnded || container.hasFailed)) break;
    }
    this.nextStart = undefined;
    return due;
  }

  /** Since when all have run that should. Infinity if one does not. */
  get runningSince() {
    const since = (each) => (each.state.running && !each.blocks ? each.startedAt : Infinity);
    return Math.max(...this.all.filter((each) => !(each.blocks && each.hasEnded)).map(since));
  }

  get phase() {
    if (this.init.some((each) => each.hasFailed)) return 'Failed';
    if (this.init.some((each) => each.blocks && !each.hasEnded)) return 'Pending';
    if (!this.main.every((each) => each.hasEnded)) return 'Running';
    return this.main.some((each) => each.hasFailed) ? 'Failed' : 'Succeeded';
  }

  /** The part of the pod's status. */
  status(ready) {
    const statusOf = ({ name, image, restartCount, state, lastState }) =>
      Object.assign({ name, image, restartCount, state, lastState }, { ready });
    return {
      phase: this.phase,
      containerStatuses: this.main.map(statusOf),
      ...(this.init.length > 0 && { initContainerStatuses: this.init.map(statusOf) }),
    };
  }
}
