import { sameJson } from '../objects/json.js';
import { memoized } from '../objects/memo.js';
import { sameKind } from '../objects/object.js';
import { releaseOf, setupOf } from './position.js';
import type { ReleaseIdentity } from './release.js';
import { isSwitched, namedSharedRoute, recordedSteps, stepsOf, strategyOf, type Rollout } from './rollout.js';
import type { Step } from './spec.js';
import type { Setup } from './status.js';
import { specErrors } from './validate.js';
import { styleOf } from './workload-kinds.js';

function under({ workloadRef, style, ...routing }: Setup, rollout: Rollout, steps: Step[]): Rollout {
  const { trafficRoutings, disableGenerateCanaryService } = routing;
  const fields = { ...strategyOf(rollout), steps, trafficRoutings, disableGenerateCanaryService };
  const { paused } = rollout.spec.strategy;
  const strategy =
    style === 'blueGreen'
      ? { paused, blueGreen: fields }
      : { paused, canary: { ...fields, enableExtraWorkloadForCanary: style === 'canary' } };
  return { ...rollout, spec: { ...rollout.spec, workloadRef, strategy }, edited: rollout.spec };
}

/** The Rollout with the style, workload and routings that its release began with, so that it is undone as it was done. */
export const asReleased = memoized((rollout: Rollout): Rollout => {
  const release = releaseOf(rollout);
  if (release.stage === 'Idle' || sameJson(release.setup, setupOf(rollout))) return rollout;
  const { setup } = release;
  // Steps that have gone with their policy must stay missing, so that the release waits.
  const withNewSteps = under(setup, rollout, strategyOf(rollout).steps?.length ? stepsOf(rollout) : []);
  const restyled = setup.style !== styleOf(rollout) || !sameKind(setup.workloadRef, rollout.spec.workloadRef);
  // A blue-green preview of all pods, say, would replace every stable pod of a partition release.
  const mayMisfit = restyled || setup.trafficRoutings.some(isSwitched);
  const misfit = mayMisfit && strategyOf(rollout).steps?.length && specErrors(withNewSteps).length > 0;
  const kept = misfit ? recordedSteps(release) : undefined;
  return kept ? under(setup, rollout, kept) : withNewSteps;
});

export function asWritten({ edited, ...rollout }: Rollout): Rollout {
  return { ...rollout, spec: edited ?? rollout.spec };
}

export function namesOtherWorkload(rollout: Rollout): boolean {
  const [own, named] = [rollout.spec.workloadRef, (rollout.edited ?? rollout.spec).workloadRef];
  return own.name !== named.name || !sameKind(own, named);
}

/** The parts of the spec that have been edited since `release` began, and that it does not follow. */
export function pendingEdits(released: Rollout, release: ReleaseIdentity): string[] {
  const written = released.edited ? asWritten(released) : released;
  const [began, now] = [release.setup, setupOf(written)];
  const differs = {
    workloadRef: namesOtherWorkload(released),
    'the style': began.style !== now.style,
    trafficRoutings: !sameJson(began.trafficRoutings, now.trafficRoutings),
    trafficRoutingRef: release.sharedRoute !== namedSharedRoute(written),
    disableGenerateCanaryService: !began.disableGenerateCanaryService !== !now.disableGenerateCanaryService,
  };
  return Object.entries(differs).flatMap(([part, edited]) => (edited ? [part] : []));
}

/** A sentence on the edits that wait for the next release, if there are any. */
export function describePendingEdits(released: Rollout, release: ReleaseIdentity): string | undefined {
  const parts = pendingEdits(released, release);
  if (parts.length === 0) return undefined;
  const kept = sameJson(stepsOf(released), stepsOf(asWritten(released))) ? [] : ['the steps'];
  const when = namesOtherWorkload(released) ? 'once this release is promoted or reverted' : 'from the next release';
  return `The change to ${new Intl.ListFormat('en').format([...parts, ...kept])} applies ${when}`;
}
