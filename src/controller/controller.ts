import { randomUUID } from 'node:crypto';
import type { Server } from 'node:http';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROLLOUT_POLICIES } from '../core/api/policy.js';
import { ROLLOUTS } from '../core/api/rollout.js';
import { messageOf } from '../core/objects/api-error.js';
import { sameKind } from '../core/objects/object.js';
import { FIELD_MANAGER } from '../core/objects/write.js';
import { underPolicies } from '../core/reconcile/policies.js';
import type { Exchange, KubeClient } from '../kube/client.js';
import { connect } from '../kube/connect.js';
import { Election, NotLeading } from '../kube/election.js';
import { aborted } from '../kube/pause.js';
import { Admission } from './admission/admission.js';
import { refuseOtherInstalls } from './admission/other-installs.js';
import { awaitWebhooks } from './admission/registration.js';
import { KubeCluster, type Watchers } from './cache/kube-cluster.js';
import { LuaScripts } from './external/lua/scripts.js';
import { createHttpServer, listen, type Reply } from './http-server.js';
import { Liveness } from './liveness.js';
import { LEASE_NAME, type ControllerOptions } from './options.js';
import type { Logger } from './telemetry/logger.js';
import { Metrics } from './telemetry/metrics.js';
import { Workers } from './workers.js';

/** One controller process: watches, admission, the election, workers and the two plain HTTP endpoints. */
export class Controller {
  private readonly client: KubeClient;
  private readonly cluster: KubeCluster;
  private readonly scripts: LuaScripts;
  private readonly metrics: Metrics;
  private readonly admission: Admission;
  private readonly workers: Workers;
  private readonly election: Election | undefined;
  private readonly httpServers: Server[] = [];
  private readonly liveness = new Liveness(() => performance.now());
  private ready = false;

  constructor(
    private readonly options: ControllerOptions,
    private readonly log: Logger,
  ) {
    const leading = (): boolean => this.workers.running && this.mayWrite;
    const metrics = (this.metrics = new Metrics({
      rollouts: () => this.cluster.all(ROLLOUTS).map((each) => underPolicies(this.cluster, each)),
      leading,
      queueDepth: () => this.workers.queueDepth,
      certificateExpiry: () => this.admission.certificateExpiry,
    }));
    const { kubeconfig } = options;
    const plainClient = connect({ kubeconfig, fieldManager: FIELD_MANAGER, onWarning: (message) => log.warn(message) });
    const onExchange = (exchange: Exchange): void => {
      metrics.requested(exchange);
      this.liveness.requested(exchange);
      this.workers.requested(exchange);
    };
    const client = (this.client = plainClient.with({ onExchange }));
    const writer = client.with({
      guard: () => {
        if (!this.mayWrite) throw new NotLeading('this replica no longer leads');
      },
    });
    this.scripts = new LuaScripts(client, options.namespace, {
      onChange: () => {
        this.workers.enqueueAll();
      },
      onError: (error) => log.warn('Watching the scripts failed; trying again', { error: messageOf(error) }),
    });
    const watchers: Watchers = {
      namespaces: options.watchNamespaces,
      onChange: (object, previous) => {
        this.workers.notice(object, previous);
        if (sameKind(object, ROLLOUT_POLICIES)) this.admission.noticePolicies();
      },
      onPolicies: () => {
        this.workers.enqueueAll();
        this.admission.noticePolicies();
      },
      onError: (type, error) => log.warn(`Watching ${type.plural} failed; trying again`, { error: messageOf(error) }),
    };
    this.cluster = new KubeCluster(client, watchers, writer, this.scripts);
    this.admission = new Admission(options, client, this.cluster, leading, metrics, log);
    this.workers = new Workers(options, writer, this.cluster, this.liveness, metrics, log);
    if (!options.leaderElect) return;
    this.election = new Election(client, {
      lease: { namespace: options.namespace, name: LEASE_NAME },
      identity: `${hostname()}_${randomUUID()}`,
      leaseSeconds: options.leaseSeconds,
      onError: (error) => log.warn('Could not reach the Lease', { error: messageOf(error) }),
    });
  }

  /** Runs until `signal` aborts. */
  async run(signal: AbortSignal): Promise<void> {
    const closing = new AbortController();
    try {
      await Promise.race([this.start(signal, closing.signal), aborted(signal)]);
      const drained = aborted(signal).then(() => this.drain());
      // A changed kubeconfig may lead to another cluster, with its own webhooks and Lease.
      while (!signal.aborted) await this.runOnConnection(AbortSignal.any([signal, this.client.connectionEnded]));
      await drained;
    } finally {
      closing.abort();
      await this.close();
    }
  }

  private get mayWrite(): boolean {
    return this.election?.leading ?? true;
  }

  private async start(signal: AbortSignal, closing: AbortSignal): Promise<void> {
    const { client, options, log } = this;
    await this.serveHealthAndMetrics();
    await refuseOtherInstalls(client, options);
    if (!(await client.discover(ROLLOUTS.apiVersion, ROLLOUTS.kind))) {
      log.warn('The Rollout CRD is not installed; run "kubectl apply --server-side -f config/crd"');
    }
    await this.cluster.start();
    signal.throwIfAborted();
    await this.admission.start(closing);
    signal.throwIfAborted();
    // A Service sends nothing to a pod that is not ready, so readiness cannot wait for the test call of the webhooks.
    this.ready = options.webhookService !== undefined;
  }

  /** Waits for the webhooks, and then reconciles or stands for election, until `signal` aborts. */
  private async runOnConnection(signal: AbortSignal): Promise<void> {
    const { client, options, log } = this;
    // Adopting a workload tells its user that new revisions are held, and that is true only once the webhooks work.
    await awaitWebhooks(client, options.namespace, signal, (reason) =>
      log.warn('The webhooks do not work yet', { reason }),
    );
    if (signal.aborted) return;
    this.ready = true;
    log.info('Ready');
    await (this.election?.run((term) => this.lead(term), signal) ?? this.workers.run(signal));
  }

  private async lead(term: AbortSignal): Promise<void> {
    // Our watches may not yet show what the last leader wrote.
    await Promise.race([this.cluster.resync(), aborted(term)]);
    if (term.aborted) return;
    this.log.info('Leading');
    await this.workers.run(term);
    this.log.info('No longer leading');
  }

  /** Keeps serving admission for a while, because the API server calls a replica until its Service has dropped it. */
  private async drain(): Promise<void> {
    const wasReady = this.ready;
    this.ready = false;
    this.admission.server.drain();
    if (wasReady) await sleep(this.options.shutdownDelaySeconds * 1000);
  }

  private async close(): Promise<void> {
    await this.admission.server.close();
    this.cluster.stop();
    this.scripts.stop();
    for (const server of this.httpServers) server.close().closeAllConnections();
    this.client.close();
  }

  private health(): Reply {
    const { problem } = this.liveness;
    if (problem === undefined) return { code: 200, body: 'ok\n' };
    this.log.error('A worker is stuck', { cause: problem });
    return { code: 500, body: 'a worker is stuck\n' };
  }

  private async serveHealthAndMetrics(): Promise<void> {
    const { registry } = this.metrics;
    const health = createHttpServer({
      '/healthz': this.health.bind(this),
      '/readyz': () => (this.ready ? { code: 200, body: 'ok\n' } : { code: 503, body: 'not ready\n' }),
    });
    const metrics = createHttpServer({
      '/metrics': async () => ({ code: 200, body: await registry.metrics(), contentType: registry.contentType }),
    });
    this.httpServers.push(health, metrics);
    await listen(health, this.options.healthProbeBindAddress);
    await listen(metrics, this.options.metricsBindAddress);
  }
}
