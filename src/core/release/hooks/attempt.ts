import type { HookStatus } from '../../api/hooks.js';
import type { Wait } from '../../effects/outcome.js';
import { digest } from '../../objects/json.js';
import { JOBS } from '../../objects/kinds.js';
import { create } from '../../objects/write.js';
import type { HookCall } from '../external-calls.js';
import type { Facts } from '../facts.js';
import type { Result } from '../task.js';
import { jobFromCronJob } from './job-from-cron-job.js';
import { activeJob, awaitRemoval, cronJobFor, jobsOf, liveRead, withoutJob, writeProblem } from './jobs.js';
import { attemptId, type Update } from './results.js';

/** Leaves room within 63 characters for the digest, and for the index that a pod's host name may get. */
const MAX_PREFIX_LENGTH = 44;

export interface Attempt extends Update, Pick<Result, 'calls' | 'jobs'> {
  /** Why it cannot begin. That says nothing about the revision, so it is no failure. */
  obstacle?: Wait;
}

function newJobName({ rollout, time }: Facts, status: HookStatus): string {
  const prefix = `${rollout.metadata.name}-${status.name}`.toLowerCase().replace(/[^a-z\d]/g, '-');
  return `${prefix.slice(0, MAX_PREFIX_LENGTH)}-${digest([attemptId(status), time.wall.toMillis()], 10)}`;
}

/** Keeps an attempt going, or begins one as soon as nothing of the one before is left. */
export function attempt(facts: Facts, call: HookCall, status: HookStatus): Attempt {
  if (activeJob(facts, status)) return { status };
  const [earlier] = jobsOf(facts, status.name);
  if (earlier) return { status: withoutJob(status), obstacle: awaitRemoval(facts, earlier) };
  if (!call.hook.job) return { status, calls: [[attemptId(status), call]] };
  const cronJob = cronJobFor(facts, call.hook);
  if ('reason' in cronJob) return { status, obstacle: cronJob };
  const outcome = liveRead(facts);
  if (outcome) return { status, outcome };
  const name = status.job?.state === 'Active' ? status.job.name : newJobName(facts, status);
  const job = jobFromCronJob(cronJob, facts.rollout, call, name);
  const obstacle = writeProblem(facts, create(JOBS, job));
  return { status: { ...status, job: { name, state: 'Active' } }, jobs: [job], obstacle };
}
