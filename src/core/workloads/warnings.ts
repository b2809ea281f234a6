import type { Rollout } from '../api/rollout.js';
import { preStopWarning } from '../api/whole-sides.js';
import type { WorkloadObject } from '../api/workload-kinds.js';
import type { HorizontalPodAutoscaler } from '../objects/kinds.js';
import { resourceId } from '../objects/object.js';
import { authoredField } from './hold-record.js';
import type { WorkloadStyle } from './workload-style.js';

/** What its owner should know before a release of this workload. */
export function workloadWarnings(
  style: WorkloadStyle | undefined,
  rollout: Rollout,
  workload: WorkloadObject,
  autoscaler?: HorizontalPodAutoscaler,
): string[] {
  const resource = resourceId(workload, workload.metadata.name);
  if (style?.holdable?.(workload) === false)
    return [`${resource} has the updateStrategy OnDelete, so its changes are not held and no release runs`];
  const own =
    style?.warnings?.flatMap(
      (warning) => warning((path) => authoredField(workload, rollout.metadata.name, path)) ?? [],
    ) ?? [];
  const scaled = autoscaler && style?.autoscalerWarning;
  const stopsAtOnce = preStopWarning(rollout, workload.spec.template.spec);
  return [
    ...(stopsAtOnce ? [stopsAtOnce] : []),
    ...own.map((warning) => `${resource} ${warning}`),
    ...(scaled ? [`${resourceId(autoscaler, autoscaler.metadata.name)} scales ${resource}. ${scaled}`] : []),
  ];
}
