import { CLONE_SET, CloneSet } from './clone-set.js';
import type { StepSize } from './stateful-set.js';
import type { WorkloadStyle } from './workload-style.js';

const LARGEST = 2 ** 31 - 1;
const MAX_SURGE = 'updateStrategy.maxSurge';

/** New pods turn ready but never available, so no ready old pod goes: the new ones are all surge. */
class BlueGreenCloneSet extends CloneSet {
  protected override stepFields(step: StepSize): Record<string, unknown> {
    // Without the partition, every unready old pod would be replaced by a new one, whatever the step.
    return { ...super.stepFields(step), [MAX_SURGE]: step.size };
  }
}

export const BLUE_GREEN_CLONE_SET: WorkloadStyle = {
  ...CLONE_SET,
  style: 'blueGreen',
  placement: 'surge',
  heldFields: {
    ...CLONE_SET.heldFields,
    [MAX_SURGE]: 1,
    'updateStrategy.maxUnavailable': 0,
    'updateStrategy.type': 'ReCreate',
    minReadySeconds: LARGEST - 1,
    // It must be the larger of the two.
    progressDeadlineSeconds: LARGEST,
  },
  autoscalerWarning: 'Scaling during a blue-green release leaves one side short, so suspend it for the release',
  open: (input) => new BlueGreenCloneSet(input),
};
