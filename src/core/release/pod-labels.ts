import { BATCH_ID, NO_NEED_UPDATE, ROLLOUT_ID } from '../api/keys.js';
import type { Stepping } from '../api/release.js';
import { stepsOf } from '../api/rollout.js';
import { PODS, type Pod } from '../objects/kinds.js';
import { addMetadata } from '../objects/metadata.js';
import { fitName, type Labels } from '../objects/object.js';
import type { Facts } from './facts.js';
import type { Result, Situation, Task } from './task.js';

/** A decision reads every pod, so one label for each would take quadratic time. Many more would keep an abort waiting. */
const LABELS_PER_DECISION = 100;

export function rolloutId({ workload }: Facts, revision: string, rollingBack: boolean): string {
  return workload.object?.metadata.labels?.[ROLLOUT_ID] ?? fitName(rollingBack ? `rollback-${revision}` : revision);
}

function idOf({ facts, release }: Situation<Stepping>): string {
  return rolloutId(facts, facts.workload.publicRevision(release), release.alreadyUpdated !== undefined);
}

function label({ metadata }: Pod, key: string): string | undefined {
  return metadata.labels?.[key];
}

/** Stops at the first pod for which `labelsFor` has none. */
function labelPods(pods: Pod[], labelsFor: () => Labels | undefined): Result {
  const writes = pods.slice(0, LABELS_PER_DECISION).flatMap((pod) => {
    const labels = labelsFor();
    return labels ? [addMetadata(PODS, pod, { labels })] : [];
  });
  return writes.length > 0 ? { outcome: { kind: 'write', writes } } : {};
}

/** Before a rollback in batches, marks the pods that never left the revision. */
export const labelAlreadyUpdatedPods: Task<Stepping> = (situation) => {
  const { facts, release } = situation;
  if (!release.alreadyUpdated) return {};
  const id = idOf(situation);
  const pods = facts.workload.newPods(release).filter((pod) => label(pod, NO_NEED_UPDATE) !== id);
  return labelPods(pods, () => ({ [NO_NEED_UPDATE]: id }));
};

/** Labels each new pod with the first step that is short of labelled pods. Clients list a step's pods by these. */
export const labelNewPods: Task<Stepping> = (situation) => {
  const { facts, release } = situation;
  const { workload } = facts;
  const id = idOf(situation);
  const pods = workload
    .newPods(release)
    .filter((pod) => release.alreadyUpdated === undefined || !label(pod, NO_NEED_UPDATE));
  const unlabelled = pods.filter((pod) => label(pod, ROLLOUT_ID) !== id);
  if (unlabelled.length === 0 || release.desired.replicas === undefined) return {};
  const batches = pods.filter((pod) => label(pod, ROLLOUT_ID) === id).map((pod) => Number(label(pod, BATCH_ID)));
  let missing = stepsOf(facts.rollout)
    .slice(0, release.step)
    .map(
      ({ replicas }, index) => workload.count(release, replicas) - batches.filter((each) => each <= index + 1).length,
    );
  return labelPods(unlabelled, () => {
    const step = missing.findIndex((count) => count > 0);
    if (step < 0) return undefined;
    // A step's replicas are a total, so the pod counts for every later step too.
    missing = missing.map((count, index) => (index >= step ? count - 1 : count));
    return { [ROLLOUT_ID]: id, [BATCH_ID]: String(step + 1), ...workload.revisionLabels?.(release) };
  });
};
