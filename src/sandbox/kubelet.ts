import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../core/objects/api-error.js';
import { PODS, type Pod } from '../core/objects/kinds.js';
import type { KubeObject, ResourceType } from '../core/objects/object.js';
import type { KubeClient } from '../kube/client.js';
import { Informer } from '../kube/informer.js';
import { WorkQueue } from '../kube/work-queue.js';
import { GrpcPodServer } from './grpc-pod-server.js';
import { HttpPodServer } from './http-pod-server.js';
import type { PodApplication } from './pod-application.js';
import { behaviourOf } from './pod-behaviour.js';
import { loopbackOf, type PodNetwork } from './pod-network.js';
import { statusPatch, type PodState } from './pod-status.js';
import { NODE_NAMES, Scheduler } from './scheduler.js';

const NODES: ResourceType = { apiVersion: 'v1', kind: 'Node', plural: 'nodes' };
const BINDINGS: ResourceType<KubeObject & { target: { name: string } }> = {
  apiVersion: 'v1',
  kind: 'Binding',
  plural: 'bindings',
};

interface LocalPod {
  address: string;
  server: PodApplication;
  startedAt: number;
  deletedAt?: number;
  reported?: PodState;
}

/** Does the work of the scheduler and the kubelet: every pod becomes a server in this process. */
export class Kubelet {
  readonly #local = new Map<string, LocalPod>();
  readonly #scheduler = new Scheduler();
  readonly #pods: Informer<Pod>;
  readonly #queue: WorkQueue;

  constructor(
    private readonly client: KubeClient,
    private readonly network: PodNetwork,
    log: (line: string) => void,
    private readonly ignores: (pod: Pod) => boolean = () => false,
  ) {
    this.#queue = new WorkQueue({
      workers: 32,
      process: (uid) => this.#sync(uid),
      onError: (error, uid) => {
        log(`pod ${uid}: ${messageOf(error)}`);
      },
    });
    this.#pods = new Informer(client, PODS, {
      indexKeys: (pod) => [uidOf(pod)],
      onChange: (pod, previous) => {
        for (const changed of [pod, previous]) if (changed) this.#queue.add(uidOf(changed));
      },
      onError: (error) => {
        log(messageOf(error));
      },
    });
  }

  async start(): Promise<void> {
    for (const name of NODE_NAMES)
      await this.client.create(NODES, { apiVersion: 'v1', kind: 'Node', metadata: { name } });
    await this.#pods.start();
  }

  async stop(): Promise<void> {
    this.#pods.stop();
    await this.#queue.stop();
    for (const uid of this.#local.keys()) this.#remove(uid);
  }

  async #sync(uid: string): Promise<number | undefined> {
    const [pod] = this.#pods.byIndex(uid);
    if (!pod) {
      this.#remove(uid);
      return undefined;
    }
    if (this.ignores(pod)) return undefined;
    const local = this.#local.get(uid) ?? (await this.#admit(pod));
    local.server.behaviour = behaviourOf(pod);
    return pod.metadata.deletionTimestamp ? this.#terminate(pod, local) : this.#run(pod, local);
  }

  async #admit(pod: Pod): Promise<LocalPod> {
    const { name, namespace, uid, deletionTimestamp } = pod.metadata;
    if (!pod.spec.nodeName && !deletionTimestamp) {
      const metadata = { name, namespace, uid };
      const target = { name: this.#scheduler.nodeFor(pod) };
      await this.client.create(BINDINGS, { apiVersion: 'v1', kind: 'Binding', metadata, target });
    }
    const behaviour = behaviourOf(pod);
    const local = {
      address: this.network.allocate(),
      server: behaviour.grpc ? new GrpcPodServer(behaviour) : new HttpPodServer(behaviour),
      startedAt: performance.now(),
    };
    this.#local.set(uidOf(pod), local);
    return local;
  }

  async #run(pod: Pod, local: LocalPod): Promise<number | undefined> {
    const { tag, startMs } = local.server.behaviour;
    if (tag.startsWith('missing')) {
      const message = `no image has the tag ${tag}`;
      await this.#report(pod, local, { kind: 'waiting', reason: 'ImagePullBackOff', message });
      return undefined;
    }
    const remainingMs = local.startedAt + startMs - performance.now();
    if (remainingMs > 0) {
      await this.#report(pod, local, { kind: 'running', ready: false });
      return remainingMs;
    }
    try {
      if (!local.server.listening) await local.server.listen(loopbackOf(local.address));
    } catch (error) {
      await this.#report(pod, local, { kind: 'waiting', reason: 'CrashLoopBackOff', message: messageOf(error) });
      throw error;
    }
    await this.#report(pod, local, { kind: 'running', ready: true });
    return undefined;
  }

  async #terminate(pod: Pod, local: LocalPod): Promise<number | undefined> {
    local.deletedAt ??= performance.now();
    if (local.server.listening) {
      await this.#report(pod, local, { kind: 'running', ready: false });
      const remainingMs = local.deletedAt + local.server.behaviour.preStopMs - performance.now();
      if (remainingMs > 0) return remainingMs;
      await local.server.close();
    }
    const uid = uidOf(pod);
    const heldByFinalizer = await this.client.delete(PODS, pod.metadata, { uid, gracePeriodSeconds: 0 });
    if (!heldByFinalizer) this.#pods.recordGone(pod.metadata, uid);
    return undefined;
  }

  async #report(pod: Pod, local: LocalPod, state: PodState): Promise<void> {
    if (isDeepStrictEqual(state, local.reported)) return;
    const body = statusPatch(pod, local.address, state);
    await this.client.patch(PODS, pod.metadata, { type: 'merge', subresource: 'status', body });
    local.reported = state;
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
