import type { LuaRunner } from '../../controller/external/lua/runner.js';
import { APPROVE } from '../../core/api/keys.js';
import { releaseOf } from '../../core/api/position.js';
import { running, stepPositionOf } from '../../core/api/release.js';
import { ROLLOUTS, stepsOf, type Rollout } from '../../core/api/rollout.js';
import type { RolloutStatus, WaitingFor } from '../../core/api/status.js';
import { messageOf } from '../../core/objects/api-error.js';
import { copy } from '../../core/objects/json.js';
import { GATEWAY_CLASSES, PODS, SERVICES, type GatewayClass, type PodTemplate } from '../../core/objects/kinds.js';
import { sameKind, type KubeObject, type ResourceType } from '../../core/objects/object.js';
import type { Write } from '../../core/objects/write.js';
import type { Cluster } from '../../core/reconcile/ports.js';
import type { ScriptSources } from '../../core/traffic/scripts.js';
import { passingExternal } from '../../simulator/external.js';
import { Simulator } from '../../simulator/simulator.js';
import { assumedCronJobs, plannedObjects } from './assumed-hooks.js';
import { PlanScripts } from './scripts.js';

export interface SimulationInput {
  rollout: Rollout;
  /** Its workload, Services, routes and TrafficRouting. */
  objects: KubeObject[];
  scripts: ScriptSources;
  /** Reverts the template once the last step is in place. */
  rollback: boolean;
  podStartMs: number;
  /** Unset, no request is followed. */
  proxyLagMs?: number;
  /** Changes an object as the controller reads it, for what the simulator does not model. */
  asRead?: <T extends KubeObject>(object: T) => T;
}

export type TimelineEntry = { at: number } & (
  | { kind: 'write'; write: Write }
  | { kind: 'wait'; waitingFor: WaitingFor; ms: number }
  | { kind: 'user' | 'note'; text: string }
);

export interface Timeline {
  entries: TimelineEntry[];
  durationMs: number;
  statusWrites: number;
  /** The first reason for which the proxy could not deliver a request. */
  loss?: string;
  /** The last status, if the release did not end. */
  stuck?: Partial<RolloutStatus>;
}

/** So many wake-ups in a row with no write but to status or a pod mean that Kubernetes is replacing pods one by one. */
const LONG_WAIT = 100;
/** In a long wait, wake-ups are put off until it has grown by this factor. */
const WAKE_UP_SPACING = 1.2;
/** The timeline has a wait and a line of the user's for these events already. */
const APPROVALS = ['StepPaused', 'Approved'];

type Workload = KubeObject & { spec: { template: PodTemplate } };

/** One release in the simulator, with a user who approves at once. */
class Simulation {
  private readonly simulator: Simulator;
  private readonly scripts: PlanScripts;
  private readonly timeline: Timeline = { entries: [], durationMs: 0, statusWrites: 0 };
  /** The names of the Services that exist or have existed. */
  private readonly services = new Set<string>();
  private wakeUps = { count: 0, next: 0 };
  private beganAt: number | undefined;
  private openWait: (TimelineEntry & { kind: 'wait' }) | undefined;

  constructor(
    private readonly input: SimulationInput,
    lua: LuaRunner,
  ) {
    this.scripts = new PlanScripts(lua);
    this.simulator = new Simulator({
      cacheLags: () => 0,
      proxyLags: () => input.proxyLagMs ?? 0,
      podStartMs: input.podStartMs,
      external: passingExternal(input.rollout, (call) => this.scripts.answer(call)),
      postponeWakeUp: () => this.postponeWakeUp(),
      wrap: (cluster) => this.recording(cluster),
      report: (_rollout, report) => {
        const noteworthy = report.kind === 'release' || ('reason' in report && !APPROVALS.includes(report.reason));
        if (noteworthy) this.add({ at: this.now, kind: 'note', text: report.message });
      },
      onReconciled: (_type, _name, error) => {
        if (error) throw new Error(messageOf(error));
        this.noteWait();
      },
      onRound: () => {
        if (this.beganAt !== undefined && input.proxyLagMs !== undefined) this.timeline.loss ??= this.lossNow();
      },
    });
  }

  /** Resolves to whether the goal holds, once it does or nothing is left to happen. */
  private async runUntil(goal: () => boolean): Promise<boolean> {
    while ((await this.simulator.run(Infinity, () => this.scripts.busy || goal())) && this.scripts.busy)
      await this.scripts.finish();
    return goal();
  }

  async run(): Promise<Timeline> {
    const { simulator, input, timeline } = this;
    for (const objects of [input.objects, assumedCronJobs(input.rollout), plannedObjects(input.rollout)]) {
      for (const object of objects) {
        const created = simulator.store.create(object);
        if (sameKind(object, GATEWAY_CLASSES)) simulator.store.setStatus(created, (object as GatewayClass).status);
      }
      await this.runUntil(() => false);
    }
    this.beganAt = simulator.store.clock.elapsed;
    await this.changeTemplate('changes the pod template', 'next');
    if (input.rollback) {
      await this.approveUntil(() => this.readyForRollback);
      await this.changeTemplate('reverts the pod template', undefined);
    }
    await this.approveUntil(() => this.ended);
    await this.runUntil(() => this.ended);
    return { ...timeline, durationMs: this.now, stuck: this.ended ? undefined : (this.rollout.status ?? {}) };
  }

  private get now(): number {
    return this.simulator.store.clock.elapsed - (this.beganAt ?? 0);
  }

  private get rollout(): Rollout {
    return this.simulator.store.get(ROLLOUTS, this.input.rollout.metadata) ?? this.input.rollout;
  }

  private get ended(): boolean {
    return this.rollout.status?.history !== undefined && !running(releaseOf(this.rollout));
  }

  /** Whether the last step is in place, or the steps have ended early. */
  private get readyForRollback(): boolean {
    const release = releaseOf(this.rollout);
    if (release.stage !== 'Stepping') return release.stage !== 'Idle';
    if (release.step !== stepsOf(this.rollout).length) return false;
    if (release.state === 'StepPaused' || release.state === 'StepMetricsAnalysis') return true;
    // The last step may not pause, so its final grace period is the last moment before promotion.
    const { waitingFor, graceExpectations = [] } = this.rollout.status ?? {};
    const routing = graceExpectations.some(({ action, completed }) => action === 'route' && !completed);
    return release.state === 'StepTrafficRouting' && routing && waitingFor?.reason === 'GracePeriod';
  }

  private get awaitedApproval(): string | undefined {
    const { metadata, status } = this.rollout;
    const release = running(releaseOf(this.rollout));
    if (!release || status?.waitingFor?.reason !== 'Approval') return undefined;
    const approval = `${release.revision}/${stepPositionOf(release).step}`;
    return approval === metadata.annotations?.[APPROVE] ? undefined : approval;
  }

  private async approveUntil(goal: () => boolean): Promise<void> {
    while ((await this.runUntil(() => goal() || this.awaitedApproval !== undefined)) && !goal()) {
      this.add({ at: this.now, kind: 'user', text: 'approves' });
      await this.simulator.edit(ROLLOUTS, this.rollout.metadata, ({ metadata }) => {
        metadata.annotations = { ...metadata.annotations, [APPROVE]: this.awaitedApproval ?? '' };
      });
    }
  }

  private async changeTemplate(text: string, annotation: string | undefined): Promise<void> {
    const { workloadRef } = this.rollout.spec;
    const original = this.input.objects.find((object) => sameKind(object, workloadRef)) as Workload;
    const type: ResourceType<Workload> = { ...workloadRef, plural: '' };
    this.add({ at: this.now, kind: 'user', text });
    await this.simulator.edit(type, original.metadata, ({ spec }) => {
      const template = (spec.template = copy(original.spec.template));
      if (!annotation) return;
      const annotations = { ...template.metadata?.annotations, 'sluice.dev/plan': annotation };
      template.metadata = { ...template.metadata, annotations };
    });
  }

  private recording(cluster: Cluster): Cluster {
    const write = (request: Write): Promise<void> => {
      const status = request.verb === 'patch' && request.patch.type === 'merge' && request.patch.subresource;
      if (!status && !sameKind(request.type, PODS)) this.wakeUps = { count: 0, next: 0 };
      if (!status) this.add({ at: this.now, kind: 'write', write: request });
      else if (this.beganAt !== undefined) this.timeline.statusWrites++;
      return cluster.write(request);
    };
    const scripts = { sources: () => Promise.resolve(this.input.scripts) };
    const get: Cluster['get'] = (type, name) => {
      const object = cluster.get(type, name);
      return object && (this.input.asRead?.(object) ?? object);
    };
    return Object.assign(Object.create(cluster) as Cluster, { get, write, scripts });
  }

  /** Each decision reads every pod, so one for each replaced pod would take quadratic time. */
  private postponeWakeUp(): boolean {
    const { wakeUps } = this;
    if (++wakeUps.count < wakeUps.next && this.simulator.controlPlane.due < Infinity) return true;
    wakeUps.next = wakeUps.count < LONG_WAIT ? 0 : wakeUps.count * WAKE_UP_SPACING;
    return false;
  }

  private add(entry: TimelineEntry): void {
    if (this.beganAt !== undefined) this.timeline.entries.push(entry);
  }

  private noteWait(): void {
    const { waitingFor } = this.rollout.status ?? {};
    const open = this.openWait;
    if (open) open.ms = this.now - open.at;
    if (open?.waitingFor.since === waitingFor?.since && open?.waitingFor.reason === waitingFor?.reason) return;
    this.openWait = waitingFor && { at: this.now, kind: 'wait', waitingFor, ms: 0 };
    if (this.openWait) this.add(this.openWait);
  }

  private lossNow(): string | undefined {
    for (const { metadata } of this.simulator.store.list(SERVICES)) this.services.add(metadata.name);
    // A route may also lead to Services that are not in the files, of which a plan knows nothing.
    const lost = this.simulator.proxy.losses().find(({ service }) => this.services.has(service));
    return lost && `${(this.now / 1000).toFixed(1)}s: ${lost.cause}`;
  }
}

export function simulate(input: SimulationInput, lua: LuaRunner): Promise<Timeline> {
  return new Simulation(input, lua).run();
}
