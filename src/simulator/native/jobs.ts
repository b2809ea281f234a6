import { JOBS, PODS, type Job, type Pod, type PodTemplate } from '../../core/objects/kinds.js';
import { controllerOf } from '../../core/objects/metadata.js';
import { sameKind } from '../../core/objects/object.js';
import { isLive } from '../../core/objects/pods.js';
import type { Change, Store } from '../store.js';
import { conditionOf, stamped, type TimedCondition } from './conditions.js';
import { createPod } from './owned.js';
import { hasFinished, isActive } from './pods.js';

const BACK_OFF_MS = { first: 10_000, most: 600_000 };

type Cause = Pick<TimedCondition, 'reason' | 'message'>;

const COMPLETED = { reason: 'CompletionsReached', message: 'Reached expected number of succeeded pods' };
const BACKED_OFF = { reason: 'BackoffLimitExceeded', message: 'Job has reached the specified backoff limit' };
const OVERDUE = { reason: 'DeadlineExceeded', message: 'Job was active longer than specified deadline' };
const SUSPENDED = { status: 'True', reason: 'JobSuspended', message: 'Job suspended' };
const RESUMED = { status: 'False', reason: 'JobResumed', message: 'Job resumed' };

/** What is known of a Job, even once its pods are gone. */
interface Progress {
  succeeded: number;
  failed: number;
  /** The UIDs of the pods that are counted already, or never will be. */
  settled: Set<string | undefined>;
  /** Unset while it is suspended. */
  startedAt?: number;
  nextPodAt: number;
}

export function endOf(job: Job): TimedCondition | undefined {
  return conditionOf(job, 'Complete') ?? conditionOf(job, 'Failed');
}

function labelledTemplate({ metadata: { name, uid = '' }, spec: { template } }: Job): PodTemplate {
  const labels = {
    ...template.metadata?.labels,
    'batch.kubernetes.io/controller-uid': uid,
    'batch.kubernetes.io/job-name': name,
    'controller-uid': uid,
    'job-name': name,
  };
  return { ...template, metadata: { ...template.metadata, labels } };
}

function deadlineOf({ spec }: Job, { startedAt = Infinity }: Progress): number {
  return startedAt + 1000 * (spec.activeDeadlineSeconds ?? Infinity);
}

function isPastBackoffLimit({ spec: { backoffLimit = 6, template } }: Job, failed: number, active: Pod[]): boolean {
  const restarts = active
    .flatMap(({ status }) => [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])])
    .reduce((sum, { restartCount = 0 }) => sum + restartCount, 0);
  return failed > backoffLimit || (template.spec?.restartPolicy === 'OnFailure' && restarts >= (backoffLimit || 1));
}

export class JobController {
  readonly watches = [JOBS, PODS];
  due = Infinity;
  /** By the Job's UID. */
  private readonly progress = new Map<string | undefined, Progress>();

  constructor(protected readonly store: Store) {}

  sync(changes: Change[]): void {
    this.due = Infinity;
    const jobs = this.store.list(JOBS);
    if (jobs.length === 0) return;
    for (const { object } of changes) if (sameKind(object, PODS)) this.count(object as Pod);
    for (const job of jobs) this.due = Math.min(this.due, this.syncJob(job));
  }

  /** Returns when the Job is next due. One that is being deleted gets no new pod, but can still fail. */
  protected syncJob(job: Job): number {
    const { store } = this;
    if (endOf(job)) return Infinity;
    const { uid } = job.metadata;
    const progress = this.progress.get(uid) ?? { succeeded: 0, failed: 0, settled: new Set(), nextPodAt: 0 };
    this.progress.set(uid, progress);
    progress.startedAt = job.spec.suspend ? undefined : (progress.startedAt ?? store.clock.elapsed);
    const active = store.controlledBy(job, PODS).filter(isActive);
    const failure = conditionOf(job, 'FailureTarget') ?? this.failureOf(job, progress, active);
    if (failure || job.spec.suspend) {
      for (const pod of active) {
        if (failure) progress.failed++;
        progress.settled.add(pod.metadata.uid);
        store.delete(PODS, pod.metadata);
      }
    } else if (isLive(job) && progress.nextPodAt <= store.clock.elapsed) {
      const { parallelism = 1, completions = parallelism } = job.spec;
      const wanted = Math.min(parallelism, completions - progress.succeeded);
      for (let count = active.length; count < wanted; count++) createPod(store, job, labelledTemplate(job));
    }
    this.report(job, progress, failure);
    return Math.min(...[deadlineOf(job, progress), progress.nextPodAt].filter((time) => time > store.clock.elapsed));
  }

  /** Since Kubernetes 1.31, a Job ends only once its pods have stopped. */
  protected mayEnd(terminating: number): boolean {
    return terminating === 0;
  }

  /** A pod that someone deletes has failed. */
  private count(pod: Pod): void {
    const progress = this.progress.get(controllerOf(pod)?.uid);
    if (!progress || isActive(pod) || progress.settled.has(pod.metadata.uid)) return;
    progress.settled.add(pod.metadata.uid);
    if (pod.status?.phase === 'Succeeded') progress.succeeded++;
    else {
      const delay = Math.min(BACK_OFF_MS.first * 2 ** progress.failed++, BACK_OFF_MS.most);
      progress.nextPodAt = this.store.clock.elapsed + delay;
    }
  }

  private failureOf(job: Job, progress: Progress, active: Pod[]): Cause | undefined {
    if (isPastBackoffLimit(job, progress.failed, active)) return BACKED_OFF;
    return deadlineOf(job, progress) <= this.store.clock.elapsed ? OVERDUE : undefined;
  }

  private report(job: Job, { succeeded, failed }: Progress, failure: Cause | undefined): void {
    const pods = this.store.controlledBy(job, PODS).filter((pod) => !hasFinished(pod));
    const active = pods.filter(isLive).length;
    const terminating = pods.length - active;
    const { suspend, parallelism = 1, completions = parallelism } = job.spec;
    const cause = failure ?? (succeeded >= Math.max(completions, 1) ? COMPLETED : undefined);
    const types = failure ? ['FailureTarget', 'Failed'] : ['SuccessCriteriaMet', 'Complete'];
    const reached = cause ? types.slice(0, this.mayEnd(terminating) ? 2 : 1) : [];
    const conditions = [
      ...(suspend || conditionOf(job, 'Suspended') ? [{ type: 'Suspended', ...(suspend ? SUSPENDED : RESUMED) }] : []),
      ...reached.map((type) => ({ type, status: 'True', reason: cause?.reason, message: cause?.message })),
    ].map((condition) => stamped(this.store.clock, job, condition));
    // The API server leaves out these counts when they are zero.
    const counts = Object.entries({ active, succeeded, failed }).filter(([, count]) => count > 0);
    const status = { ...Object.fromEntries(counts), terminating, ...(conditions.length > 0 && { conditions }) };
    this.store.setStatus(job, status);
  }
}
