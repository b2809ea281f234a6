import { encodeRelease } from '../../api/position.js';
import { hasBeenAborted, running } from '../../api/release.js';
import { asSubStatus, isDetached, subStatusOf } from '../../api/rollout.js';
import type { RolloutStatus } from '../../api/status.js';
import type { Explanation } from '../../effects/waiting.js';
import { nonEmpty } from '../../objects/json.js';
import type { Facts } from '../facts.js';
import { hookStatuses } from '../hooks/watch.js';
import type { Run } from '../machine/machine.js';
import { policyNames } from '../policies.js';
import { canaryStatusFor } from './canary-status.js';
import { conditionsFor } from './conditions.js';
import { messageFor } from './message.js';

function isAdopted({ workload, rollout, snapshot, leaving, invalid }: Facts, { ended }: Run): boolean {
  if (snapshot.unreadable) return subStatusOf(rollout) !== undefined;
  if (!workload.object) return false;
  if (ended ?? subStatusOf(rollout)) return true;
  return !leaving && !isDetached(rollout) && !invalid && !snapshot.failure;
}

function phaseOf(facts: Facts, run: Run): string {
  const { stage } = run.release;
  if (facts.deleting) return 'Terminating';
  if (facts.rollout.spec.disabled) return stage === 'Idle' ? 'Disabled' : 'Disabling';
  if (stage !== 'Idle') return stage === 'Aborted' ? 'Degraded' : 'Progressing';
  return isAdopted(facts, run) ? 'Healthy' : 'Initial';
}

export function statusFor(facts: Facts, run: Run, explanation: Explanation | undefined): RolloutStatus {
  const { rollout, routing } = facts;
  const { grace, analysis, history, actors, dryRuns } = run.records;
  const release = running(run.release);
  const phase = phaseOf(facts, run);
  const message = messageFor(facts, run, explanation);
  const canaryStatus = (release ?? isAdopted(facts, run)) ? canaryStatusFor(facts, run, message) : undefined;
  // A decision that only writes has no wait to explain, and the deadline goes on running through it.
  const underWay = release && (run.outcome.kind === 'write' || !hasBeenAborted(release));
  return {
    observedGeneration: rollout.metadata.generation,
    phase,
    message,
    currentStepIndex: canaryStatus?.currentStepIndex ?? 0,
    currentStepState: canaryStatus?.currentStepState ?? '',
    conditions: conditionsFor(facts, run, { phase, message, explanation }),
    ...asSubStatus(rollout, canaryStatus),
    policies: policyNames(rollout),
    canaryWeight: routing?.canaryWeight,
    waitingFor: explanation?.waitingFor,
    progress: explanation?.progress ?? (underWay ? rollout.status?.progress : undefined),
    graceExpectations: nonEmpty(grace.entries),
    analysis,
    dryRuns: nonEmpty(dryRuns),
    hooks: nonEmpty(hookStatuses(facts, run.records)),
    actors: nonEmpty(actors),
    history: nonEmpty(history),
    position: release && encodeRelease(release),
  };
}
