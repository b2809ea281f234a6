import { DateTime } from 'luxon';
import { HOOK, HOOK_JOB, type Hook, type HookStatus } from '../../api/hooks.js';
import type { ReleaseState } from '../../api/release.js';
import { hooksOf, progressDeadline } from '../../api/rollout.js';
import { fault, wait, type Reread, type Wait } from '../../effects/outcome.js';
import { failureWait } from '../../effects/write-failure.js';
import { CRON_JOBS, JOBS, type CronJob, type Job } from '../../objects/kinds.js';
import { nameOf, resourceId } from '../../objects/object.js';
import { isLive } from '../../objects/pods.js';
import { create, type Write } from '../../objects/write.js';
import type { Facts, Records } from '../facts.js';
import type { Situation, Task } from '../task.js';

// Status says which Job each hook has. The writes follow it, so a crash between the two repeats nothing.

export function jobsOf({ snapshot }: Facts, hook: string): Job[] {
  return snapshot.hooks.jobs.filter(({ metadata }) => metadata.labels?.[HOOK] === hook);
}

export function activeJob(facts: Facts, { name, job }: HookStatus): Job | undefined {
  return job?.state === 'Active' ? jobsOf(facts, name).find(({ metadata }) => metadata.name === job.name) : undefined;
}

export function withoutJob(status: HookStatus): HookStatus {
  return status.job ? { ...status, job: { ...status.job, state: 'Removed' } } : status;
}

/** Neither that a Job is absent nor that status still wants it can be judged from a cache. */
export function liveRead({ snapshot: { readLive } }: Facts): Reread | undefined {
  const of = (['self', 'jobs'] as const).find((each) => !readLive.has(each));
  return of && { kind: 'reread', of };
}

/** One message for a CronJob that is missing and one that has not opted in, so that a Rollout learns of no other. */
export function cronJobFor({ snapshot: { hooks } }: Facts, { name, job }: Hook): CronJob | Wait {
  const resource = resourceId(CRON_JOBS, job?.cronJobName ?? '');
  return (
    hooks.unreadable ??
    hooks.cronJobs.find(({ metadata }) => metadata.name === job?.cronJobName) ??
    fault('CronJobMissing', resource, `there is no ${resource} with the label ${HOOK_JOB}=true, for hook ${name}`)
  );
}

/** What would stop the next release at one of its hooks. */
export function jobProblem(facts: Facts): Wait | undefined {
  return hooksOf(facts.rollout)
    .filter(({ job, when }) => job && when !== 'DuringStep' && when !== 'Cleanup')
    .map((hook) => cronJobFor(facts, hook))
    .find((found) => 'reason' in found);
}

function unwantedJobs({ snapshot }: Facts, { hooks }: Records): Job[] {
  return snapshot.hooks.jobs.filter(({ metadata: { name, labels } }) => {
    const { job } = hooks.get(labels?.[HOOK] ?? '') ?? {};
    return job?.name !== name || job.state === 'Removed';
  });
}

/** In the foreground, so that the Job is there for as long as any of its pods is. */
function removal(job: Job): Write {
  return { verb: 'delete', type: JOBS, name: nameOf(job), uid: job.metadata.uid, foreground: true };
}

export function writeProblem({ snapshot }: Facts, write: Write): Wait | undefined {
  return failureWait(snapshot.failure, { kind: 'write', writes: [write] });
}

/** The next write that brings the Jobs into line with status. One that keeps failing lets the others go first. */
export function jobWrite({ facts, records }: Situation, missing: Job[] = []): Write | undefined {
  const writes = [
    ...unwantedJobs(facts, records).filter(isLive).map(removal),
    ...missing.map((job) => create(JOBS, job)),
  ];
  return writes.find((write) => !writeProblem(facts, write)) ?? writes[0];
}

export function awaitRemoval(facts: Facts, job: Job): Wait {
  const resource = resourceId(JOBS, job.metadata.name);
  const failed = isLive(job) ? writeProblem(facts, removal(job)) : undefined;
  return failed ?? wait('HookJob', resource, `${resource} of hook ${job.metadata.labels?.[HOOK] ?? ''} to go`);
}

/** An exit ends even if a Job may not be deleted, or its pod is stuck on a lost node. */
export const awaitUnwantedJobs: Task<ReleaseState> = ({ facts, records }) => {
  for (const job of unwantedJobs(facts, records)) {
    const outcome = awaitRemoval(facts, job);
    const { deletionTimestamp } = job.metadata;
    if (!deletionTimestamp && outcome.nature !== 'fault') return { outcome };
    if (!deletionTimestamp) continue;
    const left = DateTime.fromISO(deletionTimestamp).plus(progressDeadline(facts.rollout)).diff(facts.time.wall);
    if (left.toMillis() > 0) return { outcome, wakeUps: [left] };
  }
  return {};
};
