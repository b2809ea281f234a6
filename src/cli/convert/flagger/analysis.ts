import type { RoutingSpec } from '../../../core/api/spec.js';
import { DEPLOYMENTS } from '../../../core/objects/kinds.js';
import { MAX_INTERVAL_SECONDS } from '../checks.js';
import type { Conversion } from '../conversion.js';
import { causeWithin, noPause, replaceByApproval, type Draft, type DraftStep } from '../draft.js';
import { MAX_INT, Unconvertible, type Field } from '../field.js';
import { canaryDeploymentName } from '../names.js';
import { addAlerts } from './alerts.js';
import { checkOf, type MetricContext } from './metrics.js';
import type { Router } from './routers/router.js';
import { scheduleOf, forDaemonSet, type Schedule } from './steps.js';
import { addWebhook } from './webhooks.js';

function addSticky(
  conversion: Conversion,
  field: Field,
  routing: RoutingSpec,
  { steps }: Schedule,
  router: Router | undefined,
): void {
  if (!field.isSet) return;
  const isSplit = steps.some(({ step }) => step.traffic && step.traffic !== '0%');
  const cookie = field.get('cookieName').text() ?? 'canary';
  const maxAgeSeconds = field.get('maxAge').positive() ?? 86_400;
  if (!isSplit || !router?.sticks) {
    field.take();
    conversion.warn(field, 'is left out: it needs weights, and Istio or the Gateway API');
    return;
  }
  routing.sticky = field.becomes({ cookie, maxAgeSeconds });
  const own = "Sluice sets its cookies' attributes itself";
  conversion.leaveOut(field, {
    primaryCookieName: "Sluice names the stable side's cookies itself",
    domain: own,
    path: own,
    secure: own,
    httpOnly: own,
    sameSite: own,
    partitioned: own,
  });
}

function addGates(
  conversion: Conversion,
  draft: Draft,
  analysis: Field,
  schedule: Schedule,
  context: MetricContext,
): void {
  const lost: [Field, Unconvertible][] = [];
  for (const metric of analysis.get('metrics').items()) {
    const check = conversion.attempt(() => checkOf(conversion, metric, context));
    if (check instanceof Unconvertible) lost.push([metric, check]);
    else
      for (const [index, { checks }] of draft.steps.entries())
        checks.push({ ...check, spec: { ...check.spec, minPasses: schedule.steps[index]?.rounds ?? 1 } });
  }
  // A check takes its interval for each pass, so only a step with none needs a pause to last as long as before.
  for (const [index, { step, checks }] of draft.steps.entries())
    if (checks.length === 0)
      step.pause = { duration: Math.min(MAX_INT, context.intervalSeconds * (schedule.steps[index]?.rounds ?? 1)) };
  for (const webhook of analysis.get('webhooks').items()) {
    const failure = conversion.attempt(addWebhook.bind(undefined, conversion, draft, webhook, context));
    if (failure instanceof Unconvertible) lost.push([webhook, failure]);
  }
  for (const [gate, failure] of lost) replaceByApproval(conversion, gate, draft.steps, causeWithin(gate, failure));
}

export function addAnalysis(
  conversion: Conversion,
  draft: Draft,
  analysis: Field,
  router: Router | undefined,
  routing: RoutingSpec,
): void {
  const { workloadRef } = draft;
  const isDeployment = workloadRef.kind === DEPLOYMENTS.kind;
  const general = scheduleOf(conversion, analysis, router, draft.routings);
  const schedule = isDeployment ? general : forDaemonSet(conversion, conversion.root.get('spec', 'targetRef'), general);
  draft.style = schedule.style;
  draft.steps = schedule.steps.map(({ step }): DraftStep => ({ step: { ...step, pause: noPause() }, checks: [] }));
  addSticky(conversion, analysis.get('sessionAffinity'), routing, schedule, router);
  const threshold = analysis.get('threshold');
  const context: MetricContext = {
    sides: {
      target: workloadRef.name,
      service: routing.service,
      canaryDeployment: canaryDeploymentName(draft.style, conversion.name, workloadRef.name),
      hashLabel: isDeployment ? 'pod_template_hash' : 'controller_revision_hash',
    },
    builtIn: router?.builtIn,
    intervalSeconds: Math.max(1, analysis.get('interval').seconds() ?? 60),
    failureLimit: (threshold.positive() ?? 1) - 1,
  };
  addGates(conversion, draft, analysis, schedule, context);
  if (schedule.lost) replaceByApproval(conversion, schedule.lost.field, draft.steps, schedule.lost.cause);
  if (draft.hooks.some(({ when }) => when === 'DuringStep'))
    draft.hookIntervalSeconds = Math.min(MAX_INTERVAL_SECONDS, context.intervalSeconds);
  if (context.failureLimit > 0 && (draft.steps[0]?.checks.length || draft.hooks.length > 0))
    conversion.warn(
      threshold,
      'becomes a failureLimit for each check and hook. A check counts its failures in a row, where Flagger added up all failed rounds',
    );
  if ((analysis.get('stepWeightPromotion').positive(100) ?? 100) < 100)
    conversion.warn(analysis.get('stepWeightPromotion'), 'is left out: traffic goes back to the promoted pods at once');
  const ready = analysis.get('canaryReadyThreshold').integer(0, 100) ?? 100;
  if (ready < 100) draft.settings.failureThreshold = `${100 - ready}%`;
  conversion.leaveOut(analysis, { primaryReadyThreshold: 'a step waits only for the new pods' });
  addAlerts(conversion, draft, analysis.get('alerts'));
}
