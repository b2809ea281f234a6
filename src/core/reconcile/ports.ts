import type { Duration } from 'luxon';
import type { Presets } from '../api/analysis.js';
import type { Rollout } from '../api/rollout.js';
import type { Report } from '../effects/report.js';
import type { Time } from '../effects/time.js';
import type { LabelSelector } from '../objects/kinds.js';
import type { KubeObject, ObjectName, ResourceType } from '../objects/object.js';
import type { Write } from '../objects/write.js';
import type { Answer, ExternalCall } from '../release/external-calls.js';
import type { Milestone } from '../release/milestones.js';
import type { ScriptCall, ScriptResult, ScriptSources } from '../traffic/scripts.js';

/** Objects as last seen. Never older than this process's own writes and refreshes. */
export interface Cache {
  get<T extends KubeObject>(type: ResourceType<T>, name: ObjectName): T | undefined;
  /** The objects that have `key` among their `indexKeys`. */
  find<T extends KubeObject>(type: ResourceType<T>, key: string): T[];
}

export interface Scripts {
  sources(): Promise<ScriptSources>;
  resultOf(call: ScriptCall): ScriptResult | undefined;
  /** Runs it in the background, and then has the Rollout reconciled. */
  start(call: ScriptCall, rollout: ObjectName): void;
}

export interface Cluster extends Cache {
  /** Unset where no user's script can be had. */
  readonly scripts?: Scripts;
  /** For a cache that keeps only some objects: resolves once it has those that this Rollout reads. */
  follow?(rollout: Rollout): Promise<void>;
  /** Makes sure that the cache follows a kind. Undefined if the cluster has no such namespaced kind. */
  watch(kind: { apiVersion: string; kind: string }): Promise<ResourceType | undefined>;
  /** Reads one object from the API server into the cache. */
  refresh(type: ResourceType, name: ObjectName): Promise<void>;
  /** Reads from the API server, past the cache. */
  list<T extends KubeObject>(
    type: ResourceType<T>,
    namespace: string | undefined,
    selector: LabelSelector,
  ): Promise<T[]>;
  /** Rejects with an `ApiError` if the server refuses. After any other error the write may or may not have been made. */
  write(write: Write): Promise<void>;
}

export interface Clock {
  now(): Time;
}

/** What lies beyond the API server. No method blocks. */
export interface External {
  presets: Presets;
  /** Starts a probe. Later it calls `onAnswer`, and then has the Rollout reconciled. */
  ask(rollout: ObjectName, probe: ExternalCall, onAnswer: (answer: Answer) => void): void;
  notify(rollout: Rollout, milestone: Milestone): void;
}

export type Reporter = (rollout: Rollout, report: Report) => void;

/** The reconciler of a further kind, which shares the cache and the queue. */
export interface Companion {
  readonly type: ResourceType;
  /** Those of its objects that a change to `object` may concern. */
  concerned(object: KubeObject): ObjectName[];
  reconcile(name: ObjectName): Promise<Duration | undefined>;
}
