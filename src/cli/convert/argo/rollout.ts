import { HISTORY_LENGTH } from '../../../core/api/status.js';
import { sameJson } from '../../../core/objects/json.js';
import { DEPLOYMENTS } from '../../../core/objects/kinds.js';
import type { Conversion } from '../conversion.js';
import { rolloutOf, type Draft } from '../draft.js';
import type { Field } from '../field.js';
import { canaryDeploymentName } from '../names.js';
import { addAnalysis } from './analysis.js';
import { blueGreenOf } from './blue-green.js';
import { canaryOf } from './canary.js';
import { applyRoles, ARGO_HASH } from './roles.js';
import { workloadOf } from './workload.js';

function settingsOf(conversion: Conversion, spec: Field): Draft['settings'] {
  const window = spec.get('rollbackWindow', 'revisions');
  const revisions = window.integer();
  if ((revisions ?? 0) > HISTORY_LENGTH)
    conversion.warn(window, `becomes ${HISTORY_LENGTH}, the most that Sluice takes`);
  // It says how many AnalysisRuns are kept.
  spec.get('analysis').take();
  if (spec.get('restartAt').text())
    conversion.note(spec.get('restartAt'), 'is left out; the hand-over replaces every pod anyway');
  const unavailable = spec.get('strategy', 'blueGreen', 'maxUnavailable');
  return {
    failureThreshold: typeof unavailable.value === 'number' ? unavailable.integer() : unavailable.text(),
    progressDeadlineSeconds: spec.get('progressDeadlineSeconds').positive(),
    abortOnDeadline: spec.get('progressDeadlineAbort').flag(),
    rollbackWindow: revisions && Math.min(revisions, HISTORY_LENGTH),
  };
}

/** Drops a step that has turned out to do nothing that the next one does not, as one whose analysis became a hook. */
function withoutIdleSteps({ steps }: Draft): Draft['steps'] {
  return steps.filter(({ step, checks }, index) => {
    const isIdle = checks.length === 0 && step.pause?.duration === 0;
    return !isIdle || !sameJson({ ...step, pause: undefined }, { ...steps[index + 1]?.step, pause: undefined });
  });
}

export function convertRollout(conversion: Conversion): object {
  const { root, name } = conversion;
  const spec = root.get('spec');
  const [canary, blueGreen] = [spec.get('strategy', 'canary'), spec.get('strategy', 'blueGreen')];
  if (canary.isSet === blueGreen.isSet) spec.get('strategy').refuse('needs exactly one of canary and blueGreen');
  const field = canary.isSet ? canary : blueGreen;
  const workload = workloadOf(conversion);
  const { analyses, roles, unpinnedServices, bySubset, ...strategy } = (canary.isSet ? canaryOf : blueGreenOf)(
    conversion,
    field,
    workload,
  );
  const draft: Draft = {
    ...strategy,
    workloadRef: { apiVersion: DEPLOYMENTS.apiVersion, kind: DEPLOYMENTS.kind, name: workload.name },
    workload: workload.object,
    hooks: [],
    settings: { disableGenerateCanaryService: bySubset, ...settingsOf(conversion, spec) },
    paused: spec.get('paused').flag(),
  };
  const sides = {
    rollout: name,
    workload: workload.name,
    canaryDeployment: canaryDeploymentName(draft.style, name, workload.name),
    ingresses: draft.routings.flatMap(({ ingress }) => ingress?.name ?? []),
    roleLabels: applyRoles(conversion, draft, roles),
    unpinnedServices,
  };
  for (const use of analyses) addAnalysis(conversion, draft, use, sides);
  conversion.leaveOut(field, {
    antiAffinity: 'give the pod template a podAntiAffinity with mismatchLabelKeys: [pod-template-hash]',
    abortScaleDownDelaySeconds: 'an abort removes the new pods a grace period after their traffic',
    scaleDownDelayRevisionLimit: 'only the stable revision stays beside a new one',
  });
  const [stable, current] = ['stableRS', 'currentPodHash'].map((key) => root.get('status', key).text());
  if (stable !== current)
    conversion.warn(
      root.get('status'),
      'shows a release that has not been promoted, and the Deployment would roll that template out at once. Promote or undo it, and convert again',
    );
  for (const label of [ARGO_HASH, ARGO_HASH.replaceAll('-', '_')])
    conversion.obsolete.set(label, 'Use pod-template-hash');
  return rolloutOf(conversion, { ...draft, steps: withoutIdleSteps(draft) });
}
