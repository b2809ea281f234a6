import { describeErrors, type FieldError } from '../api/field-error.js';
import type { Rollout } from '../api/rollout.js';
import type { RoutingSpec, Step } from '../api/spec.js';
import {
  MEMBER_PREFIX,
  membersOf,
  SHARED_FINALIZER,
  TRAFFIC_ROUTINGS,
  type TrafficRouting,
} from '../api/traffic-routing.js';
import { routingErrors } from '../api/validate-routings.js';
import { stepErrors } from '../api/validate-steps.js';
import { DONE, fault, writeOrDone, type Outcome } from '../effects/outcome.js';
import type { Report } from '../effects/report.js';
import { soonest, type Time } from '../effects/time.js';
import { GraceExpectations, type Timers } from '../grace/expectations.js';
import { Gate } from '../grace/gate.js';
import { HOLDS, type GatedStep } from '../grace/gated-step.js';
import { sameJson } from '../objects/json.js';
import { addFinalizer, removeFinalizer } from '../objects/metadata.js';
import { resourceId } from '../objects/names.js';
import type { Write } from '../objects/write.js';
import type { Decision, ScriptRun } from '../release/decide.js';
import type { RoutingObjects } from '../traffic/provider.js';
import { providerFor, routeRefs, trafficOf } from '../traffic/registry.js';
import { Routing } from '../traffic/routing.js';

/** The pods of the Istio subset that a TrafficRouting adds. Its Rollouts give their new pods this label. */
const GRAY = { 'istio.service.tag': 'gray' };
const NO_PODS = { pods: [], hashLabel: '', labels: undefined };

export interface SharedSnapshot {
  object: TrafficRouting;
  routing: RoutingObjects;
  /** Members whose Rollout no longer exists. */
  departed: string[];
  timers: Timers;
}

export type SharedDecision = Omit<Decision, 'status'> & { status?: TrafficRouting['status'] };

export function patchOwnerName(name: string): string {
  return `trafficrouting.${name}`;
}

function stepOf({ spec: { strategy } }: TrafficRouting): Step {
  const { weight, ...rest } = strategy;
  return { ...rest, replicas: 1, traffic: weight === undefined ? undefined : `${weight}%` };
}

/** What the providers are given in place of a Rollout. After an edit, it names the routes that were changed before. */
export function asRollout(object: TrafficRouting): Rollout {
  const { metadata, spec, status } = object;
  const trafficRoutings: RoutingSpec[] = status?.applied ?? spec.objectRef;
  return {
    ...object,
    standsFor: object,
    metadata: { namespace: metadata.namespace, name: patchOwnerName(metadata.name) },
    spec: {
      disabled: false,
      workloadRef: { apiVersion: '', kind: '', name: '' },
      strategy: { canary: { trafficRoutings, disableGenerateCanaryService: true } },
    },
    status: { currentStepIndex: 0, currentStepState: '', graceExpectations: status?.graceExpectations },
  };
}

function* specErrors({ object, routing }: SharedSnapshot): Generator<FieldError> {
  const step = stepOf(object);
  const traffic = trafficOf(step);
  if (!traffic) yield { field: 'spec.strategy', cause: 'needs weight or matches' };
  if (object.spec.objectRef.length === 0) yield { field: 'spec.objectRef', cause: 'needs an entry' };
  yield* routingErrors(object.spec.objectRef, 'spec.objectRef');
  for (const { field, cause } of stepErrors([step], 'blueGreen', ''))
    yield { field: field.replace('[0]', 'spec.strategy').replace('.traffic', '.weight'), cause };
  for (const ref of routeRefs(asRollout(object))) {
    const provider = providerFor(ref, routing.scripts);
    const [field, cause] = provider?.limit(traffic ?? {}) ?? [];
    if (field && cause) yield { field: `spec.strategy.${field}`, cause: `${provider?.title ?? ''} ${cause}` };
    if (provider && !provider.sharesService && !provider.addsRoute)
      yield {
        field: 'spec.objectRef',
        cause: `${provider.title} needs a canary Service, and a TrafficRouting has none`,
      };
  }
}

function applySteps(routing: Routing, object: TrafficRouting): GatedStep[] {
  // Which pods are in the subset is the members' business: each joins once its own are ready.
  const subsets = routing.splits.filter(({ sides }) => sides.subset).flatMap((split) => split.expose(() => GRAY));
  return [
    ...subsets.map((step) => ({ ...step, evidence: () => HOLDS })),
    ...routing.route(trafficOf(stepOf(object)) ?? {}),
  ];
}

function lastFinalizer({ object, departed: [member] }: SharedSnapshot): Write | undefined {
  return (
    removeFinalizer(TRAFFIC_ROUTINGS, object, SHARED_FINALIZER) ??
    (member ? removeFinalizer(TRAFFIC_ROUTINGS, object, MEMBER_PREFIX + member) : undefined)
  );
}

/** What to do about one TrafficRouting. Pure, like the decision for a Rollout. */
export function decideShared(snapshot: SharedSnapshot, time: Time): SharedDecision | ScriptRun {
  const { object, timers } = snapshot;
  const { metadata, spec, status: stored } = object;
  const reports: Report[] = [];
  const grace = new GraceExpectations(stored?.graceExpectations ?? [], timers, time);
  const gate = new Gate(grace, time, reports);
  const routing = new Routing(asRollout(object), snapshot.routing, NO_PODS);
  const members = metadata.deletionTimestamp ? [] : membersOf(object);
  const errors = [...specErrors(snapshot)];
  const invalid =
    errors.length > 0 ? fault('InvalidSpec', resourceId(object, metadata.name), describeErrors(errors)) : undefined;
  const problem = invalid ?? routing.routeProblem([trafficOf(stepOf(object)) ?? {}]);

  const wanted = members.length > 0 && !invalid && sameJson(stored?.applied ?? spec.objectRef, spec.objectRef);
  const restoring = !wanted && (stored?.applied !== undefined || (!invalid && routing.hasLeftovers));
  // With no status, nothing says when the routes last changed.
  if (restoring && !stored?.applied) for (const resource of routing.resources) grace.expect(resource, 'inherit');
  let outcome: Outcome = writeOrDone(addFinalizer(TRAFFIC_ROUTINGS, object, SHARED_FINALIZER));
  if (outcome.kind === 'write') return { kind: 'decision', timers, reports, write: outcome };
  if (wanted) outcome = problem ?? gate.run(applySteps(routing, object));
  else if (restoring) outcome = gate.run([...routing.restore(), ...routing.withdraw()]);
  else outcome = metadata.deletionTimestamp ? writeOrDone(lastFinalizer(snapshot)) : (problem ?? DONE);
  if (routing.awaitedScript) return { kind: 'script', call: routing.awaitedScript };

  const active = wanted || (restoring && outcome.kind !== 'done');
  const resting = wanted ? `In place for ${members.join(', ')}` : 'No release needs it';
  const idlePhase = outcome.kind === 'wait' ? 'Initial' : 'Healthy';
  const status: TrafficRouting['status'] = {
    observedGeneration: metadata.generation,
    phase: metadata.deletionTimestamp ? 'Terminating' : wanted ? 'Progressing' : active ? 'Finalizing' : idlePhase,
    message:
      outcome.kind === 'wait'
        ? `${outcome.nature === 'fault' ? '' : 'Waiting for '}${outcome.message}`
        : (gate.stoppedAt ?? resting),
    inPlace: (wanted && outcome.kind === 'done') || undefined,
    applied: active ? (stored?.applied ?? spec.objectRef) : undefined,
    graceExpectations: active && grace.entries.length > 0 ? grace.entries : undefined,
  };
  return {
    kind: 'decision',
    status: sameJson(status, stored) ? undefined : status,
    timers: grace.timers,
    reports,
    write: outcome.kind === 'write' ? outcome : undefined,
    wakeIn: soonest(gate.wakeUps),
  };
}
