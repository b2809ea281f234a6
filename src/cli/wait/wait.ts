import { resourceId, type ObjectName } from '../../core/objects/object.js';
import type { Rollout } from '../../core/api/rollout.js';
import type { KubeClient } from '../../kube/client.js';
import { span } from '../common/durations.js';
import { getRollout } from '../common/rollouts.js';
import { readWorkload } from '../inspection/live-workload.js';
import { poll } from './poll.js';
import { awaitedOf, judge, type Observed, type Verdict, type WaitOptions } from './verdict.js';

/** The workload is read first: a hold that is gone by then has left its mark in the status read afterwards. */
async function read(client: KubeClient, rollout: Rollout): Promise<Observed> {
  return { workload: await readWorkload(client, rollout), rollout: await getRollout(client, rollout.metadata) };
}

/** Follows the template that the workload has now. The verdict is still pending if the time ran out. */
export async function waitForRelease(
  client: KubeClient,
  name: ObjectName,
  { goal, timeoutSeconds }: WaitOptions,
  report: (progress: string) => void,
): Promise<Verdict> {
  const deadline = performance.now() + timeoutSeconds * 1000;
  const { workload, rollout } = await read(client, await getRollout(client, name));
  if (!workload)
    throw new Error(`${resourceId(rollout.spec.workloadRef, rollout.spec.workloadRef.name)} does not exist`);
  const awaited = awaitedOf(rollout, workload, goal);
  let verdict = judge({ workload, rollout }, awaited);
  for (let reported = ''; verdict.kind === 'pending';) {
    if (verdict.message !== reported) report((reported = verdict.message));
    const next = await poll(deadline, async () => judge(await read(client, rollout), awaited));
    if (!next)
      return { kind: 'pending', message: `timed out after ${span(timeoutSeconds * 1000)}. ${verdict.message}` };
    verdict = typeof next === 'string' ? { kind: 'pending', message: next } : next;
  }
  return verdict;
}
