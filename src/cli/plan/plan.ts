import { routingsOf } from '../../core/api/rollout.js';
import { risksOf } from './risks.js';
import { simulate } from './simulation.js';
import type { Subject } from './subjects.js';
import { seconds, timelineLines } from './timeline.js';

export interface PlanOptions {
  rollback?: boolean;
  podStartSeconds: number;
  /** Defaults to the grace period: the latest proxy that the Rollout allows for. */
  proxyLagSeconds?: number;
}

export interface Plan {
  lines: string[];
  /** Whether the release ended with no request lost. */
  sound: boolean;
}

export async function planRelease(subject: Subject, options: PlanOptions): Promise<Plan> {
  const { rollout, workload, routing } = subject;
  const [first] = routingsOf(rollout);
  const { rollback = false, podStartSeconds, proxyLagSeconds = first?.gracePeriodSeconds ?? 0 } = options;
  const podStartMs = podStartSeconds * 1000;
  const proxyLagMs = proxyLagSeconds * 1000;
  const timeline = await simulate({ rollout, objects: [workload, ...routing], rollback, podStartMs, proxyLagMs });
  const { entries, durationMs, statusWrites, loss, stuck } = timeline;
  const writes = entries.filter(({ kind }) => kind === 'write').length;
  const title = `${rollback ? 'Rollback' : 'Release'} of Rollout ${rollout.metadata.namespace ?? ''}/${rollout.metadata.name}`;
  const lines = [
    `${title}, with pods that start in ${podStartSeconds}s and a proxy that is ${proxyLagSeconds}s late`,
    '',
    ...timelineLines(entries),
    '',
    stuck
      ? `It does not finish: ${stuck}`
      : `It takes ${seconds(durationMs)} besides approvals, with ${writes} writes and ${statusWrites} more to status.`,
    ...(routing.length > 0 ? [loss ? `Requests are lost, first at ${loss}.` : 'No request is lost.'] : []),
    ...risksOf(subject).map((risk) => `Warning: ${risk}.`),
  ];
  return { lines, sound: !stuck && !loss };
}
