import { sameJson } from '../objects/json.js';
import { memoized } from '../objects/memo.js';
import { releaseOf, setupOf } from './position.js';
import { strategyOf, type Rollout } from './rollout.js';

/**
 * The Rollout with the style, workload and routings that its release began with. Admission refuses to change those in
 * mid-release, but an edit that gets past it must not strand what the release has set up.
 */
export const asReleased = memoized((rollout: Rollout): Rollout => {
  const release = releaseOf(rollout);
  if (release.stage === 'Idle' || sameJson(release.setup, setupOf(rollout))) return rollout;
  const { workloadRef, style, trafficRoutings, disableGenerateCanaryService } = release.setup;
  const fields = { ...strategyOf(rollout), trafficRoutings, disableGenerateCanaryService };
  const { paused } = rollout.spec.strategy;
  const strategy =
    style === 'blueGreen'
      ? { paused, blueGreen: fields }
      : { paused, canary: { ...fields, enableExtraWorkloadForCanary: style === 'canary' } };
  return { ...rollout, spec: { ...rollout.spec, workloadRef, strategy } };
});
