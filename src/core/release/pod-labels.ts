import { BATCH_ID, CONTROLLER_REVISION_HASH, NO_NEED_UPDATE, ROLLOUT_ID } from '../api/keys.js';
import { stepsOf } from '../api/rollout.js';
import type { Position } from '../api/status.js';
import { DEPLOYMENTS, PODS, type Pod } from '../objects/kinds.js';
import { addMetadata } from '../objects/metadata.js';
import { fitName } from '../objects/names.js';
import type { Write } from '../objects/write.js';
import type { Context } from './context.js';

export function rolloutId({ workload }: Context, revision: string, rollingBack: boolean): string {
  return workload.object?.metadata.labels?.[ROLLOUT_ID] ?? fitName(rollingBack ? `rollback-${revision}` : revision);
}

function idOf(context: Context, position: Position): string {
  return rolloutId(context, context.workload.publicRevision(position), position.spared !== undefined);
}

function label({ metadata }: Pod, key: string): string | undefined {
  return metadata.labels?.[key];
}

/** Before a rollback in batches, marks one more of the pods that never left the revision. */
export function labelSparedPod(context: Context, position: Position): Write | undefined {
  const id = idOf(context, position);
  const pod = position.spared
    ? context.workload.newPods(position).find((each) => label(each, NO_NEED_UPDATE) !== id)
    : undefined;
  return pod && addMetadata(PODS, pod, { labels: { [NO_NEED_UPDATE]: id } });
}

/** Labels one more new pod with the first step that is short of labelled pods. Clients list a step's pods by these. */
export function labelNextPod(context: Context, position: Position): Write | undefined {
  const { workload, rollout } = context;
  const id = idOf(context, position);
  const pods = workload.newPods(position).filter((pod) => !label(pod, NO_NEED_UPDATE) || position.spared === undefined);
  const pod = pods.find((each) => label(each, ROLLOUT_ID) !== id);
  if (!pod || position.replicas === undefined) return undefined;
  const batches = pods.filter((each) => label(each, ROLLOUT_ID) === id).map((each) => Number(label(each, BATCH_ID)));
  const reached = stepsOf(rollout).slice(0, position.step);
  const short = reached.findIndex(
    ({ replicas }, index) => batches.filter((batch) => batch <= index + 1).length < workload.count(position, replicas),
  );
  if (short < 0) return undefined;
  const hash = workload.style.type === DEPLOYMENTS ? { [CONTROLLER_REVISION_HASH]: position.revision } : undefined;
  return addMetadata(PODS, pod, { labels: { [ROLLOUT_ID]: id, [BATCH_ID]: String(short + 1), ...hash } });
}
