import { ownerLabel } from '../api/derived.js';
import { HOOK, HOOK_JOB } from '../api/hooks.js';
import { hooksOf, type Rollout } from '../api/rollout.js';
import { fault, wait } from '../effects/outcome.js';
import { hasCode, messageOf } from '../objects/api-error.js';
import { CRON_JOBS, JOBS } from '../objects/kinds.js';
import { byName } from '../objects/object.js';
import type { HookObjects } from '../release/facts.js';
import type { Cluster } from './ports.js';
import { labelKey } from './relations.js';

const NONE: HookObjects = { jobs: [], cronJobs: [] };

/** Jobs are watched only once a Rollout has such a hook. The commands show nothing of them, and so read none. */
export async function readHookObjects(cluster: Cluster, rollout: Rollout, live: boolean): Promise<HookObjects> {
  const { namespace, name } = rollout.metadata;
  const names = hooksOf(rollout).flatMap(({ job }) => job?.cronJobName ?? []);
  if (!cluster.has || (names.length === 0 && !rollout.status?.hooks?.some(({ job }) => job))) return NONE;
  try {
    await Promise.all([cluster.watch(JOBS), cluster.watch(CRON_JOBS)]);
    const jobs = live
      ? await cluster.list(JOBS, { namespace, selector: { matchLabels: ownerLabel(name) } })
      : cluster.find(JOBS, labelKey(rollout.metadata));
    const cronJobs = names.flatMap((each) => cluster.get(CRON_JOBS, { namespace, name: each }) ?? []);
    return {
      jobs: byName(jobs.filter(({ metadata }) => metadata.labels?.[HOOK] !== undefined)),
      cronJobs: cronJobs.filter(({ metadata }) => metadata.labels?.[HOOK_JOB] === 'true'),
    };
  } catch (error) {
    const [resource, cause] = [`Rollout/${name}`, messageOf(error).slice(0, 500)];
    const unreadable = hasCode(error, 403)
      ? fault('JobsUnreadable', resource, `the controller may not read Jobs and CronJobs: ${cause}`)
      : wait('JobsUnreadable', resource, `the API server to list Jobs and CronJobs: ${cause}`);
    return { ...NONE, unreadable };
  }
}
