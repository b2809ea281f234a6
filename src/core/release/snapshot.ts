import type { Presets } from '../api/analysis.js';
import type { Rollout } from '../api/rollout.js';
import type { LiveRead } from '../effects/outcome.js';
import type { Timers } from '../grace/expectations.js';
import type { RoutingObjects } from '../traffic/provider.js';
import type { WorkloadObjects } from '../workloads/workload.js';
import type { Answer } from './external-calls.js';

export interface WriteFailure {
  resource: string;
  message: string;
  /** The API server said no, as opposed to failing or not answering. */
  refused: boolean;
}

/** All that a decision may know. */
export interface Snapshot {
  rollout: Rollout;
  /** An older Rollout that names the same workload. */
  elder: Rollout | undefined;
  workload: WorkloadObjects;
  routing: RoutingObjects;
  /** The parts that come from the API server and not from a cache. */
  readLive: ReadonlySet<LiveRead>;
  /** Whether deleting or disabling a Rollout leaves its release as an abort does. */
  keepHeld?: boolean;
  timers: Timers;
  failure: WriteFailure | undefined;
  presets: Presets;
  /** To the probes of earlier decisions, by id. */
  answers: ReadonlyMap<string, Answer>;
}
