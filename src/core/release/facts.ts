import type { Sources } from '../analysis/source.js';
import { analysisErrors } from '../analysis/validate.js';
import type { AnalysisStatus, DryRun, Presets } from '../api/analysis.js';
import { describeErrors } from '../api/field-error.js';
import type { Actor } from '../api/history.js';
import type { HookStatus } from '../api/hooks.js';
import { ABORT, APPROVE, OVERRIDE, PROMOTE } from '../api/keys.js';
import { releaseOf } from '../api/position.js';
import { running, type ReleaseState } from '../api/release.js';
import { routingsOf, type Rollout } from '../api/rollout.js';
import type { HistoryEntry } from '../api/status.js';
import { TRAFFIC_ROUTINGS } from '../api/traffic-routing.js';
import { specErrors } from '../api/validate.js';
import type { WorkloadObject } from '../api/workload-kinds.js';
import { fault, type Wait } from '../effects/outcome.js';
import type { Time } from '../effects/time.js';
import { GraceExpectations } from '../grace/expectations.js';
import type { CronJob, Job, Pod } from '../objects/kinds.js';
import { memoized } from '../objects/memo.js';
import type { Labels } from '../objects/object.js';
import { asWrittenErrors } from '../policy/in-force.js';
import type { RoutingObjects } from '../traffic/provider.js';
import { providerErrors } from '../traffic/validate.js';
import { Routing } from '../traffic/routing.js';
import { SharedRoute, sharedRouteName } from '../traffic/shared-route.js';
import { isBypassed } from '../workloads/hold-record.js';
import { openWorkload } from '../workloads/registry.js';
import type { WorkloadObjects } from '../workloads/workload-style.js';
import type { Workload } from '../workloads/workload.js';
import type { ProcessState } from './decision.js';
import type { Member } from './group/member.js';
import { podsAboutToGo } from './leaving-pods.js';
import { policyProblem } from './policies.js';

/** What the administrator has set. */
export interface Settings {
  presets: Presets;
  /** Unset where they cannot be known. */
  sources?: Sources;
  /** Whether deleting or disabling a Rollout leaves its release as an abort does. */
  keepHeld?: boolean;
}

/** Pods that are not the workload's. */
export interface Neighbour {
  /** What runs them. */
  resource: string;
  labels: Labels | undefined;
}

/** What the hooks that run Jobs read. */
export interface HookObjects {
  /** Those that the Rollout's hooks have made. */
  jobs: Job[];
  /** Those that its hooks name, and may use. */
  cronJobs: CronJob[];
  /** Why they cannot be read. Both lists are then empty. */
  unreadable?: Wait;
}

/** All that a decision may know. */
export interface Snapshot extends ProcessState, Settings {
  /** Under its policies, and with the style, workload and routings of its running release. */
  rollout: Rollout;
  /** The workload that the spec names, if that is no longer the release's. */
  nextWorkload: WorkloadObject | undefined;
  /** An older Rollout that names the same workload. */
  elder: Rollout | undefined;
  workload: WorkloadObjects;
  /** Why the workload, its pods or its history cannot be read. `workload` is then empty. */
  unreadable: Wait | undefined;
  /** Workloads that this Rollout holds and does not name. */
  otherHeld: WorkloadObject[];
  neighbours: Neighbour[];
  /** The rest of its group, in the order of their names. Read only for a release. */
  members: Member[];
  /** For each kind that a release can do without and that cannot be read, a sentence that says so. */
  unread: string[];
  routing: RoutingObjects;
  hooks: HookObjects;
  /** False while a kind that it needs cannot be watched, so that no event would tell of a change. */
  watched: boolean;
}

/** What status remembers beside the release's state. */
export interface Records {
  readonly grace: GraceExpectations;
  readonly hooks: ReadonlyMap<string, HookStatus>;
  readonly analysis: AnalysisStatus | undefined;
  readonly history: HistoryEntry[];
  /** Of the running release. */
  readonly actors: Actor[];
  readonly dryRuns: DryRun[];
}

export type Command = typeof ABORT | typeof PROMOTE | typeof APPROVE | typeof OVERRIDE;

/** What a snapshot says, worked out once. Nothing in here changes during a decision. */
export interface Facts {
  readonly snapshot: Snapshot;
  readonly time: Time;
  readonly rollout: Rollout;
  /** How status refers to the Rollout itself. */
  readonly resource: string;
  readonly workload: Workload;
  readonly routing: Routing | undefined;
  /** The ready pods that no longer count as endpoints, because an eviction or a scale-down is about to take them. */
  readonly leavingPods: Pod[];
  readonly shared: SharedRoute | undefined;
  /** As status has them. */
  readonly stored: { readonly release: ReleaseState; readonly records: Records };
  /** The annotations by which users steer, with a revision's public name turned into its template hash. */
  readonly commands: Readonly<Record<Command, string | undefined>>;
  /** Whether this Rollout holds the workload. */
  readonly held: boolean;
  /** Whether the template that the workload is held on has been aborted. */
  readonly aborted: boolean;
  readonly paused: boolean;
  readonly deleting: boolean;
  /** Why the Rollout no longer manages the workload, if it does not. */
  readonly leaving: 'Deleted' | 'Disabled' | 'Bypassed' | undefined;
  /** Whether any object still bears a change of this Rollout's, other than the hold. */
  readonly hasLeftovers: boolean;
  /** Set for a Rollout that got past admission, or in before it. */
  readonly invalid: Wait | undefined;
}

function commandsIn(rollout: Rollout, workload: Workload): Facts['commands'] {
  const read = (key: Command): string | undefined => {
    const [name, ...rest] = rollout.metadata.annotations?.[key]?.split('/') ?? [];
    if (name === undefined) return undefined;
    const known = [running(releaseOf(rollout)), workload];
    return [known.find((each) => each && workload.publicRevision(each) === name)?.revision ?? name, ...rest].join('/');
  };
  return { [ABORT]: read(ABORT), [PROMOTE]: read(PROMOTE), [APPROVE]: read(APPROVE), [OVERRIDE]: read(OVERRIDE) };
}

function leavingReason({ metadata, spec }: Rollout, { object }: Workload): Facts['leaving'] {
  if (metadata.deletionTimestamp) return 'Deleted';
  if (spec.disabled) return 'Disabled';
  return object && isBypassed(object) ? 'Bypassed' : undefined;
}

/** The limit on partition steps is the administrator's, and applies at admission. */
const ownErrors = memoized((rollout: Rollout) => specErrors(rollout, 100));

function specProblem({ rollout, routing, presets, sources, elder }: Snapshot, resource: string): Wait | undefined {
  const errors = [
    ...ownErrors(rollout),
    ...providerErrors(rollout, routing.scripts),
    ...analysisErrors(rollout, presets, sources),
  ];
  if (elder) errors.push({ field: 'spec.workloadRef', cause: `is already managed by Rollout ${elder.metadata.name}` });
  return errors.length > 0
    ? fault('InvalidSpec', resource, describeErrors(asWrittenErrors(rollout, errors)))
    : undefined;
}

function storedRecords({ rollout: { status }, timers }: Snapshot, time: Time): Records {
  return {
    grace: new GraceExpectations(status?.graceExpectations ?? [], timers, time),
    hooks: new Map(status?.hooks?.map((hook) => [hook.name, hook])),
    analysis: status?.analysis,
    history: status?.history ?? [],
    actors: status?.actors ?? [],
    dryRuns: status?.dryRuns ?? [],
  };
}

export function observe(snapshot: Snapshot, time: Time): Facts {
  const { rollout, routing: objects } = snapshot;
  const resource = `Rollout/${rollout.metadata.name}`;
  const workload = openWorkload({ rollout, objects: snapshot.workload, readLive: snapshot.readLive, now: time.wall });
  const labels = workload.object?.spec.template.metadata?.labels;
  const leavingPods = podsAboutToGo(workload, releaseOf(rollout));
  const pods = { pods: workload.pods, hashLabel: workload.style.hashLabel, labels, leaving: leavingPods };
  const routing = routingsOf(rollout).length > 0 ? new Routing(rollout, objects, pods) : undefined;
  const sharedName = sharedRouteName(rollout);
  const shared = sharedName
    ? new SharedRoute(rollout, sharedName, objects.get(TRAFFIC_ROUTINGS, sharedName))
    : undefined;
  const commands = commandsIn(rollout, workload);
  const held = workload.heldBy === rollout.metadata.name;
  const leaving = leavingReason(rollout, workload);
  const keptHeld = snapshot.keepHeld === true && (leaving === 'Deleted' || leaving === 'Disabled');
  return {
    workload,
    routing,
    leavingPods,
    shared,
    snapshot,
    time,
    rollout,
    resource,
    commands,
    held,
    leaving,
    stored: { release: releaseOf(rollout), records: storedRecords(snapshot, time) },
    aborted: held && (keptHeld || commands[ABORT] === workload.revision),
    paused: rollout.spec.strategy.paused === true,
    deleting: leaving === 'Deleted',
    hasLeftovers: workload.hasLeftovers || routing?.hasLeftovers === true || shared?.joined === true,
    invalid: policyProblem(rollout, resource) ?? specProblem(snapshot, resource),
  };
}
