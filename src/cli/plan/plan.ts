import { routingOf } from '../../core/api/rollout.js';
import type { HttpRule } from '../../core/objects/kinds.js';
import { resourceId } from '../../core/objects/names.js';
import type { Write } from '../../core/objects/write.js';
import { risksOf } from './risks.js';
import { simulate, type TimelineEntry } from './simulation.js';
import type { Subject } from './subjects.js';

const INSTANT_MS = 50;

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

function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)}s`;
}

function describeChange(write: Write): string {
  if (write.verb === 'delete') return '';
  const body = write.verb === 'create' ? write.object : write.patch.body;
  const { spec } = body as { spec?: { rules?: HttpRule[]; replicas?: number; selector?: object } };
  if (!spec) return ': metadata';
  if (spec.rules)
    return `: ${spec.rules.map(({ backendRefs = [] }) => backendRefs.map(({ name, weight = 1 }) => `${name}=${weight}`).join(' ')).join(' | ')}`;
  const created = spec.replicas === undefined ? { selector: spec.selector } : { replicas: spec.replicas };
  return `: ${JSON.stringify(write.verb === 'create' ? created : spec)}`;
}

function describeEntry(entry: TimelineEntry): string {
  if (entry.kind === 'write')
    return `  ${entry.write.verb} ${resourceId(entry.write.type, entry.write.name.name)}${describeChange(entry.write)}`;
  if (entry.kind !== 'wait') return entry.kind === 'user' ? `The user ${entry.text}` : entry.text;
  const { reason, message } = entry.waitingFor;
  if (reason === 'Approval') return '  wait for approval';
  // The model's controllers and gateway answer at once; how long real ones take, it cannot say.
  return entry.ms < INSTANT_MS ? `  wait for ${message}` : `  wait ${seconds(entry.ms)} for ${message}`;
}

export async function planRelease(subject: Subject, options: PlanOptions): Promise<Plan> {
  const { rollout, workload, routing } = subject;
  const { rollback = false, podStartSeconds, proxyLagSeconds = routingOf(rollout)?.gracePeriodSeconds ?? 0 } = options;
  const { entries, durationMs, statusWrites, loss, stuck } = await simulate({
    rollout,
    objects: [workload, ...routing],
    rollback,
    podStartMs: podStartSeconds * 1000,
    proxyLagMs: proxyLagSeconds * 1000,
  });
  const writes = entries.filter(({ kind }) => kind === 'write').length;
  const title = `${rollback ? 'Rollback' : 'Release'} of Rollout ${rollout.metadata.namespace ?? ''}/${rollout.metadata.name}`;
  const lines = [
    `${title}, with pods that start in ${podStartSeconds}s and a proxy that is ${proxyLagSeconds}s late`,
    '',
    ...entries.map((entry) => `${seconds(entry.at).padStart(8)}  ${describeEntry(entry)}`),
    '',
    stuck
      ? `It does not finish: ${stuck}`
      : `It takes ${seconds(durationMs)} besides approvals, with ${writes} writes and ${statusWrites} more to status.`,
    ...(routing.length > 0 ? [loss ? `Requests are lost, first at ${loss}.` : 'No request is lost.'] : []),
    ...risksOf(subject).map((risk) => `Warning: ${risk}.`),
  ];
  return { lines, sound: !stuck && !loss };
}
