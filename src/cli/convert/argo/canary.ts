import { podCount, percent } from '../../../core/api/rollout.js';
import type { RoutingSpec } from '../../../core/api/spec.js';
import type { Style } from '../../../core/api/workload-kinds.js';
import type { Conversion } from '../conversion.js';
import { replaceByApproval } from '../draft.js';
import type { Field } from '../field.js';
import { GRACE_PERIOD_SECONDS } from '../routes.js';
import type { AnalysisUse } from './analysis.js';
import { foldSteps, type FoldedStep } from './canary-steps.js';
import { routesOf } from './routers/registry.js';
import { releaseService } from './services.js';
import type { Strategy } from './strategy.js';
import type { Workload } from './workload.js';

/** A step that gives pods no traffic exists only in blue-green. In the other styles they would share the stable Service. */
function styleFor(routings: RoutingSpec[], steps: FoldedStep[]): Style {
  if (routings.length === 0) return 'partition';
  return steps.some(({ step }) => step.traffic === '0%') ? 'blueGreen' : 'canary';
}

function warnOfRounding(conversion: Conversion, field: Field, steps: FoldedStep[], total: number): void {
  const differing = steps.flatMap(({ step: { replicas } }) => {
    const share = typeof replicas === 'string' ? (percent(replicas) ?? 100) : 100;
    const nearest = Math.max(1, Math.round((share * total) / 100));
    return share < 100 && Math.min(podCount(replicas, total), total - 1) > nearest ? `${share}%` : [];
  });
  if (differing.length > 0)
    conversion.warn(
      field,
      `Sluice rounds pods up and Argo to the nearest, so of ${total} pods one more is new at ${[...new Set(differing)].join(', ')}`,
    );
}

function analysesOf(field: Field, steps: FoldedStep[], hasCanaryService: boolean): AnalysisUse[] {
  const inline = steps.flatMap((step, position): AnalysisUse[] => {
    if (!step.analysis) return [];
    const isEarly = steps.slice(0, position + 1).every(({ isExposed }) => !isExposed);
    const early = step.isEmpty ? 'BeforeRelease' : hasCanaryService ? 'BeforeTraffic' : 'AfterStep';
    return [{ field: step.analysis, steps: [step], when: isEarly ? early : 'AfterStep' }];
  });
  const background = field.get('analysis');
  if (!background.isSet) return inline;
  const start = background.get('startingStep').integer() ?? 0;
  const guarded = steps.filter((step) => step.index >= start || step === steps.at(-1));
  return [{ field: background, steps: guarded, inBackground: true, when: 'DuringStep' }, ...inline];
}

export function canaryOf(conversion: Conversion, field: Field, workload: Workload): Strategy {
  const roles = { stable: field.get('stableMetadata'), canary: field.get('canaryMetadata') };
  const [pingPong, routing] = [field.get('pingPong'), field.get('trafficRouting')];
  const named = pingPong.isSet
    ? [pingPong.get('pingService'), pingPong.get('pongService')]
    : [field.get('stableService'), field.get('canaryService')];
  if (pingPong.isSet)
    conversion.warn(pingPong, 'the two no longer take turns: the ping Service is always the stable one');
  const [service, canaryService] = named.map((each) => releaseService(conversion, each, roles, workload.object));
  const { routings, matches, bySubset, unsupported } = routesOf({ conversion, service, canaryService, roles }, routing);
  const isRouted = routings.length > 0;
  // Argo keeps the new pods out of a stableService, and so does Sluice only if it knows that Service.
  if (!isRouted && service) routings.push({ service, canaryService, gracePeriodSeconds: GRACE_PERIOD_SECONDS });

  const maxWeight = routing.get('maxTrafficWeight').positive() ?? 100;
  const steps = foldSteps(conversion, field.get('steps'), {
    routings,
    isRouted,
    maxWeight,
    replicas: workload.replicas,
    matches,
  });
  const style = styleFor(routings, steps);
  const fallback = isRouted
    ? 'its other routes alone split the traffic'
    : service
      ? 'the new pods get no traffic until the promotion'
      : 'traffic follows the pod count';
  for (const router of unsupported)
    replaceByApproval(conversion, router.field, steps.slice(-1), `${router.cause}, so ${fallback}`);
  if (!isRouted && service && unsupported.length === 0)
    conversion.warn(
      named[0] ?? field,
      'stays on the old pods until the promotion, which takes the style blueGreen. Those pods all stay too, so a Service that selects both sides gives the new ones less than the weight',
    );
  if (style === 'partition') warnOfRounding(conversion, field.get('steps'), steps, workload.replicas);
  const unpinnedServices = style === 'partition' && canaryService ? [canaryService] : [];
  if (unpinnedServices.length > 0)
    conversion.warn(
      named[1] ?? field,
      'selects the old pods too, since Sluice pins a canary Service only beside a stable one',
    );
  conversion.leaveOut(field, {
    dynamicStableScale: 'the stable pods all stay until the promotion',
    minPodsPerReplicaSet: "raise the steps' replicas instead",
    scaleDownDelaySeconds: 'the promotion removes the old pods; raise gracePeriodSeconds if a proxy needs longer',
    replicaProgressThreshold: 'a step waits for all of its pods, unless you set failureThreshold',
  });
  const analyses = analysesOf(field, steps, routings.length > 0 && !bySubset);
  return { style, routings, steps, analyses, roles, unpinnedServices, bySubset };
}
