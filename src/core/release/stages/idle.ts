import { FINALIZER } from '../../api/keys.js';
import { ROLLOUTS, subStatusOf } from '../../api/rollout.js';
import { writeOrDone } from '../../effects/outcome.js';
import { warning } from '../../effects/report.js';
import { addFinalizer } from '../../objects/metadata.js';
import { bypassActor } from '../actors.js';
import type { Facts } from '../facts.js';
import { bypassedEntry, withEntry } from '../history.js';
import { jobProblem } from '../hooks/jobs.js';
import { setupProblem } from '../problems.js';
import { bypassSentence, unheldSentence } from '../sentences.js';
import type { Result } from '../task.js';

/** Whether the workload has a revision that status does not know, which means that it went out with no release. */
function wentOutUnheld({ workload, rollout }: Facts): boolean {
  if (workload.replicas === 0 || workload.pausedByUser || workload.heldBy || !workload.named) return false;
  const known = subStatusOf(rollout)?.canaryRevision;
  if (known === undefined) return workload.outdated;
  return known !== workload.revision && known !== workload.publicRevision(workload);
}

/** The status that takes this entry also takes the revision as known, so it is recorded once. */
function recordBypass(facts: Facts): Result {
  const { rollout, workload, stored } = facts;
  const known = subStatusOf(rollout)?.canaryRevision;
  if (known === undefined || !wentOutUnheld(facts)) return {};
  const actor = bypassActor(facts);
  // Other kinds are known by their pods' hash, and history goes by the template's.
  const entry = bypassedEntry(
    facts,
    workload.publicRevision(workload) === workload.revision ? known : undefined,
    actor,
  );
  return {
    records: { history: withEntry(stored.records.history, entry) },
    reports: [warning('Bypassed', bypassSentence(rollout, entry, actor))],
  };
}

/** Between releases: adopts the workload, and tells early of whatever would stop the next release. */
export function idle(facts: Facts): Result {
  const { rollout, workload } = facts;
  if (facts.leaving) return facts.leaving === 'Bypassed' ? recordBypass(facts) : {};
  if (!workload.object || facts.invalid) return { outcome: setupProblem(facts, true) };
  // Only on adoption, because a finalizer that someone has taken off stays off.
  const finalizer = subStatusOf(rollout) ? undefined : addFinalizer(ROLLOUTS, rollout, FINALIZER);
  const write = finalizer ?? workload.adopt();
  if (write) return { outcome: writeOrDone(write) };
  return {
    outcome: setupProblem(facts, true) ?? jobProblem(facts),
    reports: wentOutUnheld(facts) ? [warning('Unheld', unheldSentence(facts))] : [],
  };
}
