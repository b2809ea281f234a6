import type { Duration } from 'luxon';
import type { AnalysisStatus } from '../api/analysis.js';
import type { HookStatus } from '../api/hooks.js';
import { routingOf, type Rollout } from '../api/rollout.js';
import type { HistoryEntry, Position } from '../api/status.js';
import { TRAFFIC_ROUTINGS } from '../api/traffic-routing.js';
import type { Report } from '../effects/report.js';
import type { Time } from '../effects/time.js';
import { GraceExpectations } from '../grace/expectations.js';
import { Gate } from '../grace/gate.js';
import { copy } from '../objects/json.js';
import { Routing } from '../traffic/routing.js';
import { SharedRoute, sharedRouteName } from '../traffic/shared-route.js';
import { CANARY_DEPLOYMENT } from '../workloads/canary-deployment.js';
import { workloadStyleOf } from '../workloads/registry.js';
import type { Workload } from '../workloads/workload.js';
import type { ExternalCall } from './external-calls.js';
import type { Snapshot } from './snapshot.js';

/** One decision in the making: views of the snapshot, and a draft of what status will record. */
export class Context {
  readonly rollout: Rollout;
  readonly workload: Workload;
  readonly routing: Routing | undefined;
  readonly shared: SharedRoute | undefined;
  readonly grace: GraceExpectations;
  readonly gate: Gate;
  readonly reports: Report[] = [];
  readonly wakeUps: Duration[];
  readonly probes = new Map<string, ExternalCall>();
  readonly hooks: Map<string, HookStatus>;
  analysis: AnalysisStatus | undefined;
  position: Position | undefined;
  /** The position of a release that this decision has finished. */
  finished: Position | undefined;
  history: HistoryEntry[];
  /** Set when this decision finds a revision that went out with no release. */
  unheld = false;

  constructor(
    readonly snapshot: Snapshot,
    readonly time: Time,
  ) {
    const { rollout, workload, routing, readLive, timers } = snapshot;
    const { position, history = [], graceExpectations = [] } = rollout.status ?? {};
    this.rollout = rollout;
    // A Rollout of an unknown kind finds no workload, so any style will do.
    const style = workloadStyleOf(rollout) ?? CANARY_DEPLOYMENT;
    this.workload = style.open({ style, rollout, objects: workload, readLive });
    const pods = {
      pods: this.workload.pods,
      hashLabel: style.hashLabel,
      labels: this.workload.object?.spec.template.metadata?.labels,
    };
    this.routing = routingOf(rollout) && new Routing(rollout, routing, pods);
    const shared = sharedRouteName(rollout);
    this.shared = shared ? new SharedRoute(rollout, shared, routing.get(TRAFFIC_ROUTINGS, shared)) : undefined;
    this.grace = new GraceExpectations(graceExpectations, timers, time);
    this.gate = new Gate(this.grace, time, this.reports);
    this.wakeUps = this.gate.wakeUps;
    this.position = position && copy(position);
    this.history = history;
    this.analysis = copy(rollout.status?.analysis);
    this.hooks = new Map(rollout.status?.hooks?.map((hook) => [hook.name, hook]));
  }

  get resource(): string {
    return `Rollout/${this.rollout.metadata.name}`;
  }

  get deleting(): boolean {
    return this.rollout.metadata.deletionTimestamp !== undefined;
  }

  get frozen(): boolean {
    return this.rollout.spec.strategy.paused === true;
  }

  get held(): boolean {
    return this.workload.heldBy === this.rollout.metadata.name;
  }

  /** Whether we have set out to resume the workload. That is recorded before the write. */
  get resumed(): boolean {
    return this.grace.entry(this.workload.resource) !== undefined;
  }

  annotation(key: string): string | undefined {
    return this.rollout.metadata.annotations?.[key];
  }

  /** A command's value, with a revision's public name turned into ours. */
  command(key: string): string | undefined {
    const { workload, position } = this;
    const [name, ...rest] = this.annotation(key)?.split('/') ?? [];
    const named = [position, workload].find((each) => each && workload.publicRevision(each) === name);
    return name === undefined ? undefined : [named?.revision ?? name, ...rest].join('/');
  }

  notice(reason: string, message: string): void {
    this.reports.push({ kind: 'notice', reason, message });
  }

  warn(reason: string, message: string): void {
    this.reports.push({ kind: 'warning', reason, message });
  }
}
