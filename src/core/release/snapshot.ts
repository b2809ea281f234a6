import type { Presets } from '../api/analysis.js';
import type { Rollout } from '../api/rollout.js';
import type { RoutingObjects } from '../traffic/provider.js';
import type { WorkloadObjects } from '../workloads/workload.js';
import type { ProcessState } from './decision.js';

/** What the administrator has set. */
export interface Settings {
  presets: Presets;
  /** Whether deleting or disabling a Rollout leaves its release as an abort does. */
  keepHeld?: boolean;
}

/** All that a decision may know. */
export interface Snapshot extends ProcessState, Settings {
  rollout: Rollout;
  /** An older Rollout that names the same workload. */
  elder: Rollout | undefined;
  workload: WorkloadObjects;
  routing: RoutingObjects;
}
