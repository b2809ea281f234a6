import type { Presets } from '../api/analysis.js';
import type { Rollout } from '../api/rollout.js';
import type { WorkloadObject } from '../api/workload-kinds.js';
import type { Wait } from '../effects/outcome.js';
import type { RoutingObjects } from '../traffic/provider.js';
import type { WorkloadObjects } from '../workloads/workload-style.js';
import type { ProcessState } from './decision.js';

/** What the administrator has set. */
export interface Settings {
  presets: Presets;
  /** Whether deleting or disabling a Rollout leaves its release as an abort does. */
  keepHeld?: boolean;
}

/** All that a decision may know. */
export interface Snapshot extends ProcessState, Settings {
  /** With the style, workload and routings of its running release. */
  rollout: Rollout;
  /** An older Rollout that names the same workload. */
  elder: Rollout | undefined;
  workload: WorkloadObjects;
  /** Why the workload, its pods or its history cannot be read. `workload` is then empty. */
  unreadable: Wait | undefined;
  /** Workloads that this Rollout holds and does not name. */
  otherHeld: WorkloadObject[];
  routing: RoutingObjects;
}
