import { expectedTemplate, running, type Release } from '../../api/release.js';
import type { PodHash } from '../../api/status.js';
import type { Reread, Wait } from '../../effects/outcome.js';
import type { Stable } from '../../workloads/workload-style.js';
import type { Facts } from '../facts.js';
import type { Situation } from '../task.js';

export function templateChanged({ workload }: Facts, release: Release): boolean {
  return workload.revision !== expectedTemplate(release);
}

/** Whether a held workload is to be handed back to Kubernetes. An aborted revision never is. */
export function handingBack({ facts: { held, aborted, leaving } }: Situation): boolean {
  return held && !aborted && leaving !== undefined;
}

/** Whether Kubernetes has been free to replace the pods that the release recorded as stable. */
function recordIsStale(facts: Facts, release: Release): boolean {
  if (release.stage !== 'Exiting') return false;
  const promoted = release.reason === 'Success' && release.workloadResumed;
  return release.reason === 'Unheld' || (promoted && templateChanged(facts, release));
}

/** Which revision the stable pods run. Undefined where nothing depends on that, because the workload is not ours to hold. */
export function stableOf(situation: Situation): Stable | Wait | Reread | undefined {
  const { facts, release: state } = situation;
  const { workload, routing } = facts;
  if (!facts.held || handingBack(situation)) return undefined;
  const release = running(state);
  const recorded = release && !recordIsStale(facts, release) ? release : undefined;
  const { stablePodHash: podHash, stableRevision: revision } = recorded ?? {};
  const sameRelease = recorded && (!templateChanged(facts, recorded) || workload.revision === revision);
  // A step that has replaced every pod does not thereby make its revision the stable one.
  if (sameRelease && podHash && revision && workload.replacesStablePods) return { kind: 'stable', podHash, revision };
  // A Service may have been switched to the release's own pods.
  const pinnedTo = routing?.pinnedTo === recorded?.podHash ? undefined : (routing?.pinnedTo as PodHash | undefined);
  return workload.stable(workload.marks?.stable ?? pinnedTo ?? podHash);
}

/** What must be known before a change of template can be told from a revert. */
export function undecided(situation: Situation): Wait | Reread | undefined {
  const { facts, release } = situation;
  const stable = stableOf(situation);
  if (stable?.kind === 'reread') return stable;
  const changed = release.stage !== 'Idle' && templateChanged(facts, release);
  return changed && stable?.kind === 'wait' && stable.nature !== 'fault' ? stable : undefined;
}
