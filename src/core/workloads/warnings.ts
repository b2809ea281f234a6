import type { Rollout } from '../api/rollout.js';
import type { WorkloadObject } from '../api/workload-kinds.js';
import type { HorizontalPodAutoscaler } from '../objects/kinds.js';
import { resourceId } from '../objects/object.js';
import { authoredField } from './hold-record.js';
import { workloadStyleOf } from './registry.js';

export function onDeleteWarning(resource: string): string {
  return `${resource} has the updateStrategy OnDelete, so its changes are not held and no release runs`;
}

/** What its owner should know before a release of this workload. */
export function workloadWarnings(
  rollout: Rollout,
  workload: WorkloadObject,
  autoscaler: HorizontalPodAutoscaler | undefined,
): string[] {
  const style = workloadStyleOf(rollout);
  const resource = resourceId(workload, workload.metadata.name);
  if (style?.holdable?.(workload) === false) return [onDeleteWarning(resource)];
  const own = style?.warning?.((path) => authoredField(workload, rollout.metadata.name, path));
  const scaled = autoscaler && style?.autoscalerWarning;
  return [
    ...(own ? [`${resource} ${own}`] : []),
    ...(scaled ? [`${resourceId(autoscaler, autoscaler.metadata.name)} scales ${resource}. ${scaled}`] : []),
  ];
}
