import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../core/objects/api-error.js';
import { PODS, type Pod } from '../core/objects/kinds.js';
import { hasFinished, imagesOf } from '../core/objects/pods.js';
import type { KubeClient } from '../kube/client.js';
import { Informer } from '../kube/informer.js';
import { WorkQueue } from '../kube/work-queue.js';
import { loopbackOf, type PodNetwork } from './pod-network.js';
import { numberAnnotation, PodServer, tagOf } from './pod-server.js';
import { closedGates, statusPatch, type PodState } from './pod-status.js';
import { Scheduler } from './scheduler.js';

interface LocalPod {
  address: string;
  server: PodServer;
  startedAt: number;
  stoppingAt?: number;
  reported?: unknown;
}

/** The kubelet of all nodes: every pod that the scheduler places becomes a server in this process. */
export class Kubelet {
  readonly #local = new Map<string, LocalPod>();
  readonly #pods: Informer<Pod>;
  readonly #queue: WorkQueue;
  readonly #scheduler: Scheduler;

  constructor(
    protected readonly client: KubeClient,
    protected readonly network: PodNetwork,
    log: (line: string) => void,
    private readonly serverFor: (pod: Pod) => PodServer | undefined = (pod) => new PodServer(pod),
  ) {
    this.#queue = new WorkQueue({
      workers: 32,
      process: (uid) => this.#sync(uid),
      onError: (error, uid) => {
        log(`pod ${uid}: ${messageOf(error)}`);
      },
    });
    const onError = (error: unknown): void => {
      log(messageOf(error));
    };
    this.#pods = new Informer(client, PODS, {
      indexKeys: (pod) => [uidOf(pod)],
      onChange: (pod, previous) => {
        for (const changed of [pod, previous]) if (changed) this.#queue.add(uidOf(changed));
      },
      onError,
    });
    const onChange = (): void => {
      for (const pod of this.#pods.list()) if (!pod.spec.nodeName) this.#queue.add(uidOf(pod));
    };
    this.#scheduler = new Scheduler(client, { onChange, onError });
  }

  async start(): Promise<void> {
    await this.#scheduler.start();
    await this.#pods.start();
  }

  async stop(): Promise<void> {
    this.#pods.stop();
    this.#scheduler.stop();
    await this.#queue.stop();
    for (const uid of this.#local.keys()) this.#remove(uid);
  }

  async #sync(uid: string): Promise<number | undefined> {
    const [pod] = this.#pods.byIndex(uid);
    if (!pod) {
      this.#remove(uid);
      return undefined;
    }
    const finished = hasFinished(pod);
    const local = this.#local.get(uid) ?? (finished ? undefined : await this.#admit(pod));
    if (!local) return undefined;
    if (finished) local.server.kill();
    if (pod.metadata.deletionTimestamp) return this.terminate(pod, local);
    if (finished) return undefined;
    if (!isDeepStrictEqual(imagesOf(pod.spec), imagesOf(local.server.pod.spec))) {
      const remainingMs = await this.#stopContainers(pod, local, true);
      if (remainingMs !== undefined) return remainingMs;
      local.startedAt = performance.now();
    }
    local.server.pod = pod;
    return this.run(pod, local);
  }

  async #admit(pod: Pod): Promise<LocalPod | undefined> {
    const server = this.serverFor(pod);
    if (!server) return undefined;
    const unplaced = !pod.spec.nodeName && !pod.metadata.deletionTimestamp;
    if (unplaced && !(await this.#scheduler.schedule(pod))) return undefined;
    const local = { address: this.network.allocate(), server, startedAt: performance.now() };
    this.#local.set(uidOf(pod), local);
    return local;
  }

  protected async run(pod: Pod, local: LocalPod): Promise<number | undefined> {
    if (tagOf(pod).startsWith('missing')) {
      const message = `Back-off pulling image "${pod.spec.containers[0]?.image ?? ''}"`;
      await this.report(pod, local, { ready: false, waiting: { reason: 'ImagePullBackOff', message } });
      return undefined;
    }
    const remainingMs = local.startedAt + numberAnnotation(pod, 'start-seconds') * 1000 - performance.now();
    if (remainingMs > 0) {
      await this.report(pod, local, { ready: false });
      return remainingMs;
    }
    try {
      if (!local.server.listening) await local.server.listen(loopbackOf(local.address));
    } catch (error) {
      const waiting = { reason: 'CrashLoopBackOff', message: messageOf(error) };
      await this.report(pod, local, { ready: false, waiting });
      throw error;
    }
    await this.report(pod, local, { ready: true });
    return undefined;
  }

  /** Returns how much of the preStop delay is left, if any. */
  async #stopContainers(pod: Pod, local: LocalPod, ready: boolean): Promise<number | undefined> {
    if (!local.server.listening) return undefined;
    local.stoppingAt ??= performance.now();
    await this.report(pod, local, { ready });
    const remainingMs = this.remainingPreStopMs(pod, local);
    if (remainingMs > 0) return remainingMs;
    await local.server.close();
    local.stoppingAt = undefined;
    return undefined;
  }

  protected remainingPreStopMs(pod: Pod, local: LocalPod): number {
    local.stoppingAt ??= performance.now();
    const sleepSeconds = pod.spec.containers[0]?.lifecycle?.preStop?.sleep?.seconds ?? 0;
    const preStopMs = Math.min(sleepSeconds, pod.metadata.deletionGracePeriodSeconds ?? Infinity) * 1000;
    return local.stoppingAt + preStopMs - performance.now();
  }

  protected async terminate(pod: Pod, local: LocalPod): Promise<number | undefined> {
    const remainingMs = await this.#stopContainers(pod, local, false);
    if (remainingMs !== undefined) return remainingMs;
    const uid = uidOf(pod);
    const heldByFinalizer = await this.client.delete(PODS, pod.metadata, { uid, gracePeriodSeconds: 0 });
    if (!heldByFinalizer) this.#pods.recordGone(pod.metadata, uid);
    return undefined;
  }

  protected async report(pod: Pod, local: LocalPod, state: PodState): Promise<void> {
    const running = local.server.pod.spec;
    const report = [state, imagesOf(running), closedGates(pod)];
    if (isDeepStrictEqual(report, local.reported)) return;
    const body = statusPatch({ ...pod, spec: running }, local.address, state);
    await this.client.patch(PODS, pod.metadata, { type: 'merge', subresource: 'status', body });
    local.reported = report;
  }

  #remove(uid: string): void {
    const local = this.#local.get(uid);
    if (!local) return;
    local.server.kill();
    this.network.release(local.address);
    this.#local.delete(uid);
  }
}

function uidOf(pod: Pod): string {
  return pod.metadata.uid ?? '';
}
