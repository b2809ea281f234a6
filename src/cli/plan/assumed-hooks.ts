import { HOOK_JOB } from '../../core/api/hooks.js';
import { hooksOf, strategyOf, type Rollout } from '../../core/api/rollout.js';
import { copy } from '../../core/objects/json.js';
import { CRON_JOBS, type CronJob } from '../../core/objects/kinds.js';

/** A plan runs no container, so any Job stands for the real one. */
export function assumedCronJobs(rollout: Rollout): CronJob[] {
  const { apiVersion, kind } = CRON_JOBS;
  const { namespace } = rollout.metadata;
  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'hook', image: 'hook' }] } };
  return [...new Set(hooksOf(rollout).flatMap(({ job }) => job?.cronJobName ?? []))].map((name) => ({
    apiVersion,
    kind,
    metadata: { namespace, name, labels: { [HOOK_JOB]: 'true' } },
    spec: { jobTemplate: { spec: { template } } },
  }));
}

/** They hold nothing up, and their rounds would fill the timeline. */
export function withoutDuringStep(rollout: Rollout): Rollout {
  const planned = copy(rollout);
  const strategy = strategyOf(planned);
  strategy.hooks &&= strategy.hooks.filter(({ when }) => when !== 'DuringStep');
  return planned;
}
