import type { KubeObject, ResourceType } from '../../core/objects/object.js';
import type { KubeClient, Scope } from '../../kube/client.js';
import { Informer } from '../../kube/informer.js';
import { aborted } from '../../kube/pause.js';
import { WorkQueue, type WorkQueueOptions } from '../../kube/work-queue.js';

/** Runs `sync` when a watched object changes, when it asks to, and after it fails, until `signal` aborts. */
export class SyncLoop {
  readonly #queue: WorkQueue;

  constructor(
    private readonly client: KubeClient,
    private readonly signal: AbortSignal,
    sync: WorkQueueOptions['process'],
    private readonly onError: (error: unknown) => void,
  ) {
    this.#queue = new WorkQueue({ workers: 1, process: sync, onError });
    void aborted(signal).then(() => this.#queue.stop());
  }

  trigger(): void {
    this.#queue.add('sync');
  }

  watch<T extends KubeObject>(type: ResourceType<T>, scope: Scope): Informer<T> {
    const { client, signal, onError } = this;
    const informer = new Informer(client, type, { scope, onChange: this.trigger.bind(this), onError });
    void informer.start();
    void aborted(signal).then(informer.stop.bind(informer));
    return informer;
  }
}
