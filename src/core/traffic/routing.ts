import { Duration } from 'luxon';
import { releaseOf } from '../api/position.js';
import { running } from '../api/release.js';
import { isSwitched, routingsOf, strategyOf, type Rollout } from '../api/rollout.js';
import type { RoutingSpec } from '../api/spec.js';
import type { Wait } from '../effects/outcome.js';
import { HOLDS, NO_PERIOD, sideBySide, type GatedStep } from '../grace/gated-step.js';
import { digest, nonEmpty } from '../objects/json.js';
import type { KubeObject, Labels } from '../objects/object.js';
import type { Write } from '../objects/write.js';
import type { Traffic } from './capabilities.js';
import { openRoute } from './open-route.js';
import type { Provider, RoutingObjects, Targets } from './provider.js';
import { isDestinationRule, scriptKey } from './registry.js';
import { mayBeChanged, routeRefs, type RouteRef } from './route-refs.js';
import { scriptsUnreadable, type ScriptCall, type ScriptResult } from './scripts.js';
import { POLICY_MISSING } from './service-policies.js';
import { oneService } from './services/one-service.js';
import {
  SWITCH_SERVICE,
  type Narrowing,
  type ServiceSplit,
  type ServiceSplitInput,
  type WorkloadPods,
} from './services/service-split.js';
import { twoServices } from './services/two-services.js';
import { withUsersCanary } from './services/users-canary-service.js';
import { providerWarnings } from './validate.js';

/** The reasons for which a canary may have no traffic, although the Services and routes are all there. */
export const UNFIT = ['RouteUnfit', POLICY_MISSING];

function longestPeriod(routings: RoutingSpec[]): Duration {
  return Duration.fromObject({ seconds: Math.max(0, ...routings.map(({ gracePeriodSeconds }) => gracePeriodSeconds)) });
}

function withCanaryService(input: ServiceSplitInput): ServiceSplit {
  const { canaryService } = input.routing;
  return canaryService === undefined ? twoServices(input) : withUsersCanary(input, canaryService);
}

/** Every Service and route of a Rollout. Each method acts on all of them side by side. */
export class Routing {
  readonly period: Duration;
  readonly splits: ServiceSplit[] = [];
  /** The scripts whose results have been asked for so far, by id. */
  readonly scriptCalls = new Map<string, ScriptCall>();
  /** The Services that no route leads to. Their pin says which side has all of their traffic. */
  private readonly unrouted: ServiceSplit[] = [];
  private readonly routes = new Map<RouteRef, Provider>();

  constructor(
    private readonly rollout: Rollout,
    private readonly objects: RoutingObjects,
    private readonly workload: WorkloadPods,
  ) {
    const routings = routingsOf(rollout);
    const refs = routeRefs(rollout);
    this.period = longestPeriod(routings);
    const { disableGenerateCanaryService } = strategyOf(rollout);
    for (const routing of routings) {
      const entries = routings.filter(({ service }) => service === routing.service);
      if (routing !== entries[0]) continue;
      const own = refs.filter((ref) => entries.includes(ref.routing));
      const registration = (): Duration => this.registrationOf(routing.service);
      const input = { rollout, routing, objects, workload, period: longestPeriod(entries), registration };
      const split = disableGenerateCanaryService ? oneService(input, own) : withCanaryService(input);
      this.splits.push(split);
      if (entries.every(isSwitched)) this.unrouted.push(split);
      // A DestinationRule routes nothing. Its subsets are the ServiceSplit's to change.
      for (const ref of own.filter((each) => !isDestinationRule(each)))
        this.routes.set(ref, openRoute({ rollout, objects, run: (call) => this.run(call) }, ref, split, workload.pods));
    }
  }

  get routeResources(): string[] {
    return [...this.routes.keys()].map(({ resource }) => resource);
  }

  /** Those whose changes move requests from one side to the other. */
  get trafficResources(): string[] {
    return [...this.routeResources, ...this.unrouted.map(({ stableResource }) => stableResource)];
  }

  get resources(): string[] {
    return [...this.splits.flatMap((split) => [split.stableResource, split.canaryResource]), ...this.routeResources];
  }

  get hasLeftovers(): boolean {
    const splitChanged = this.splits.some(({ pinned, canaryLabels }) => pinned || canaryLabels);
    return splitChanged || this.providers.some(({ changed }) => changed);
  }

  get created(): KubeObject[] {
    return [...this.splits, ...this.providers].flatMap(({ created }) => created ?? []);
  }

  get pinnedTo(): string | undefined {
    return this.splits.map(({ pinnedTo }) => pinnedTo).find(Boolean);
  }

  get serves(): boolean {
    return this.splits.every(({ serves }) => serves);
  }

  get feedsCanary(): boolean {
    return this.switched.length > 0 || this.providers.some(({ feedsCanary }) => feedsCanary);
  }

  /** The highest of any route. */
  get canaryWeight(): number {
    return Math.max(this.switched.length > 0 ? 100 : 0, ...this.providers.map(({ canaryWeight }) => canaryWeight));
  }

  /** Why a Service or route cannot be used at all, or cannot express one of these steps. */
  problem(podLabels: Labels | undefined, traffic: Traffic[]): Wait | undefined {
    return this.splits.map((split) => split.problem(podLabels)).find(Boolean) ?? this.routeProblem(traffic);
  }

  routeProblem(traffic: Traffic[]): Wait | undefined {
    const { scripts } = this.objects;
    const scriptable = [...this.routes.keys()].find(scriptKey);
    if (scripts instanceof Error && scriptable) return scriptsUnreadable(scripts, scriptable.resource);
    return [...this.providers.map((each) => each.problem(traffic)), ...this.splits.map(({ unfit }) => unfit())].find(
      Boolean,
    );
  }

  /** What its owner should know before a release. */
  get warnings(): string[] {
    const { rollout, objects } = this;
    const ofObjects = [...this.splits, ...this.providers].flatMap((each) => each.warnings?.() ?? []);
    return [...providerWarnings(rollout, objects.scripts), ...new Set(ofObjects), ...objects.unread];
  }

  lacksEndpoints(narrow: Narrowing, needed: number): Wait | undefined {
    return this.splits.map((split) => split.lacksEndpoints(narrow, needed)).find(Boolean);
  }

  /** A Service that has been switched to the new pods is left there. */
  pin(revision: string): GatedStep[] {
    const steps = sideBySide(this.unswitched.map((split) => split.pin(revision)));
    return steps.map((step) => ({
      ...step,
      followedBy: this.unrouted.length > 0 ? [SWITCH_SERVICE.action] : undefined,
    }));
  }

  /** Moves a pin to other pods, which a load balancer has yet to register. */
  repin(split: ServiceSplit, revision: string, kind: Pick<GatedStep, 'name' | 'action'>): GatedStep[] {
    const registration = this.registrationOf(split.sides.stable);
    return split.pin(revision).map((step) => ({ ...step, ...kind, period: step.period.plus(registration) }));
  }

  /** Gives the Services with no route to the pods of their canary Services, or back to the stable ones. */
  switchServices({ weight }: Traffic): GatedStep[] {
    if (weight !== 100) return this.switchBack();
    return sideBySide(
      this.unrouted.map((split) => {
        const revision = split.canaryLabels?.[this.workload.hashLabel];
        return revision === undefined ? [] : this.repin(split, revision, SWITCH_SERVICE);
      }),
    );
  }

  /** Once the write is made, its grace period is that of `pin`. */
  switchBack(): GatedStep[] {
    const revision = running(releaseOf(this.rollout))?.stablePodHash;
    return revision === undefined ? [] : sideBySide(this.switched.map((split) => split.pin(revision)));
  }

  /** Lets the stable Services select the new pods too, unless they select only those already. */
  failOver(): GatedStep[] {
    return sideBySide(this.unswitched.map((split) => split.unpin()));
  }

  unpin(): GatedStep[] {
    return sideBySide(this.splits.map((split) => split.unpin()));
  }

  createCanary(narrow: Narrowing): GatedStep[] {
    return sideBySide(this.splits.map((split) => split.createCanary(narrow)));
  }

  removeCanary(): GatedStep[] {
    return sideBySide(this.splits.map((split) => split.removeCanary()));
  }

  /** What must be in place before the canary's pods are created, for a load balancer to give them readiness gates. */
  register(narrow: Narrowing): GatedStep[] {
    const splits = this.splits.filter(({ sides }) => this.targetsOf(sides.stable).length > 0);
    const services = sideBySide(splits.map((split) => split.createCanary(narrow)));
    const unserved = { action: 'create', evidence: () => HOLDS, period: NO_PERIOD };
    return [
      ...services.map((step) => ({ ...step, ...unserved, followedBy: [step.action] })),
      ...this.ofAll(({ targets }) => targets?.register()),
    ];
  }

  route(traffic: Traffic): GatedStep[] {
    return [...this.ofAll(({ targets }) => targets?.register()), ...this.ofAll((provider) => provider.route(traffic))];
  }

  /** Takes all traffic off a canary that may get some again. */
  withdraw(): GatedStep[] {
    const ofRoutes = this.undoing((provider) => nonEmpty(provider.targets?.withdraw() ?? []) ?? provider.restore());
    return sideBySide([this.switchBack(), ofRoutes]);
  }

  restore(): GatedStep[] {
    return this.undoing((provider) => [...(provider.targets?.withdraw() ?? []), ...provider.restore()]);
  }

  handBack(): Write | undefined {
    const patches = [...this.splits.flatMap((each) => each.patches), ...this.providers.map((each) => each.patch)];
    return patches.map((patch) => patch?.handBack()).find(Boolean);
  }

  get providers(): Provider[] {
    return [...this.routes.values()];
  }

  private get switched(): ServiceSplit[] {
    const podHash = running(releaseOf(this.rollout))?.podHash;
    return this.unrouted.filter(({ pinnedTo }) => pinnedTo !== undefined && pinnedTo === podHash);
  }

  private get unswitched(): ServiceSplit[] {
    const { switched } = this;
    return this.splits.filter((split) => !switched.includes(split));
  }

  private registrationOf(service: string): Duration {
    return Duration.fromMillis(Math.max(0, ...this.targetsOf(service).map((each) => each.registration.toMillis())));
  }

  private ofAll(stepsOf: (provider: Provider) => GatedStep[] | undefined): GatedStep[] {
    return sideBySide(this.providers.map((provider) => stepsOf(provider) ?? []));
  }

  /** The gate skips an undo that has no grace entry, but a route's entry may be under its name without the group. */
  private undoing(stepsOf: (provider: Provider) => GatedStep[]): GatedStep[] {
    return this.ofAll(stepsOf).map((step) => ({ ...step, undoes: !mayBeChanged(this.rollout, step.resource) }));
  }

  private targetsOf(service: string): Targets[] {
    return [...this.routes].flatMap(([{ routing }, { targets }]) =>
      targets && routing.service === service ? targets : [],
    );
  }

  private run(call: ScriptCall): ScriptResult {
    const id = digest(call, 32);
    this.scriptCalls.set(id, call);
    return this.objects.resultOf(id) ?? { error: 'it has not run yet' };
  }
}
