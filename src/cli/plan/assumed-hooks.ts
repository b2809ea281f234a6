import { HOOK_JOB, type Hook } from '../../core/api/hooks.js';
import type { RolloutPolicy } from '../../core/api/policy.js';
import { hooksOf, strategyOf, type Rollout } from '../../core/api/rollout.js';
import { copy } from '../../core/objects/json.js';
import { CRON_JOBS, type CronJob } from '../../core/objects/kinds.js';
import { policiesOf } from '../../core/policy/in-force.js';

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
function withoutDuringStep(hooks: Hook[] | undefined): Hook[] | undefined {
  return hooks?.filter(({ when }) => when !== 'DuringStep');
}

/** The Rollout and its policies as a plan plays them. The Rollout has their defaults already, and no window is closed. */
export function plannedObjects(rollout: Rollout): (RolloutPolicy | Rollout)[] {
  const planned = copy({ ...rollout, inForce: undefined });
  const strategy = strategyOf(planned);
  strategy.hooks &&= withoutDuringStep(strategy.hooks);
  const policies = policiesOf(rollout).map(({ spec: { required, approvers }, ...policy }) => ({
    ...policy,
    metadata: { name: policy.metadata.name },
    spec: { approvers, required: { ...required, hooks: withoutDuringStep(required?.hooks) } },
  }));
  return [...policies, planned];
}
