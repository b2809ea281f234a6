import { ROLLOUTS } from '../core/api/rollout.js';
import { TRAFFIC_ROUTINGS } from '../core/api/traffic-routing.js';
import { workloadTypeOf } from '../core/api/workload-kinds.js';
import { messageOf } from '../core/objects/api-error.js';
import { nameOf } from '../core/objects/names.js';
import type { KubeObject, ObjectName } from '../core/objects/object.js';
import type { Companion } from '../core/reconcile/ports.js';
import { Reconciler } from '../core/reconcile/reconciler.js';
import { concernedRollouts } from '../core/reconcile/relations.js';
import { TrafficRoutingReconciler } from '../core/reconcile/traffic-routings.js';
import { isReturningToStable } from '../core/release/urgency.js';
import type { KubeClient } from '../kube/client.js';
import { NotLeading } from '../kube/election.js';
import { aborted } from '../kube/pause.js';
import { WorkQueue } from '../kube/work-queue.js';
import type { KubeCluster } from './cache/kube-cluster.js';
import { SYSTEM_CLOCK } from './clock.js';
import { createExternal } from './external/external.js';
import { WebhookClient } from './external/webhook-client.js';
import type { ControllerOptions } from './options.js';
import { EventRecorder } from './telemetry/events.js';
import type { Logger } from './telemetry/logger.js';
import type { Metrics } from './telemetry/metrics.js';
import { createReporter } from './telemetry/reporter.js';

/** Ends the key of an object that is the companion's. */
const SHARED = '/shared';

/** The part that only the leader runs. */
export class Workers {
  #queue: WorkQueue | undefined;
  #companion: Companion | undefined;

  constructor(
    private readonly options: ControllerOptions,
    private readonly writer: KubeClient,
    private readonly cluster: KubeCluster,
    private readonly metrics: Metrics,
    private readonly log: Logger,
  ) {}

  get running(): boolean {
    return this.#queue !== undefined;
  }

  get queueDepth(): number {
    return this.#queue?.depth ?? 0;
  }

  enqueue({ namespace = '', name }: ObjectName): void {
    const key = `${namespace}/${name}`;
    this.#queue?.add(key, this.#isUrgent(key));
  }

  /** Enqueues whatever a change to `object` may concern. */
  notice(object: KubeObject): void {
    if (!this.#queue) return;
    for (const name of concernedRollouts(this.cluster, object)) this.enqueue(name);
    for (const name of this.#companion?.concerned(object) ?? []) this.#enqueueShared(name);
  }

  /** Enqueues the objects of this name, of either kind; with none, all. */
  wake(name?: ObjectName): void {
    for (const each of name ? [name] : this.cluster.all(ROLLOUTS).map(nameOf)) this.enqueue(each);
    for (const each of name ? [name] : this.cluster.all(TRAFFIC_ROUTINGS).map(nameOf)) this.#enqueueShared(each);
  }

  /** Reconciles until `term` aborts. Each run has a new Reconciler, so a grace period under way starts again in full. */
  async run(term: AbortSignal): Promise<void> {
    const { options, log, metrics, cluster } = this;
    const events = new EventRecorder(this.writer, (error) =>
      log.debug('An Event was dropped', { error: messageOf(error) }),
    );
    const webhookClient = new WebhookClient(this.writer, cluster, options.allowedHosts);
    const wake = this.enqueue.bind(this);
    const external = createExternal({ options, webhookClient, metrics: metrics.external, log, wake }, term);
    const report = createReporter(log, metrics.releases, events);
    const reconciler = new Reconciler(cluster, SYSTEM_CLOCK, report, external, options.featureGates.keepHeld);
    const companion = (this.#companion = new TrafficRoutingReconciler(cluster, SYSTEM_CLOCK, report));
    const queue = new WorkQueue({
      workers: options.rolloutWorkers,
      process: (key, waitedMs) => this.#reconcile(key.split('/').length > 2 ? companion : reconciler, key, waitedMs),
      isUrgent: this.#isUrgent.bind(this),
      onError: (rollout, error) => {
        if (error instanceof NotLeading) log.warn('A write was dropped', { rollout, error: error.message });
        else log.error('Reconciling failed; trying again', { rollout, error: messageOf(error) });
      },
    });
    this.#queue = queue;
    this.wake();
    await aborted(term);
    this.#queue = undefined;
    await queue.stop();
    await events.flush();
  }

  #isUrgent(key: string): boolean {
    const [namespace, name = ''] = key.split('/');
    const rollout = this.cluster.get(ROLLOUTS, { namespace, name });
    if (!rollout?.status?.position) return false;
    const { workloadRef } = rollout.spec;
    const type = workloadTypeOf(workloadRef);
    return isReturningToStable(
      rollout,
      type && this.cluster.has(type) ? this.cluster.get(type, { namespace, name: workloadRef.name }) : undefined,
    );
  }

  #enqueueShared({ namespace = '', name }: ObjectName): void {
    this.#queue?.add(`${namespace}/${name}${SHARED}`);
  }

  async #reconcile(
    reconciler: Pick<Companion, 'reconcile'>,
    key: string,
    waitedMs: number,
  ): Promise<number | undefined> {
    const [namespace, name = ''] = key.split('/');
    const began = performance.now();
    let result: 'success' | 'error' = 'error';
    try {
      const wakeIn = await reconciler.reconcile({ namespace, name });
      result = 'success';
      return wakeIn && Math.ceil(wakeIn.toMillis());
    } finally {
      this.metrics.reconciled(result, (performance.now() - began) / 1000, waitedMs / 1000);
    }
  }
}
