import { setTimeout as sleep } from 'node:timers/promises';
import { ABORT } from '../../core/api/keys.js';
import { releaseOf } from '../../core/api/position.js';
import { expectedTemplate, running } from '../../core/api/release.js';
import type { Rollout } from '../../core/api/rollout.js';
import { workloadTypeOf, type WorkloadObject } from '../../core/api/workload-kinds.js';
import { hasCode, messageOf } from '../../core/objects/api-error.js';
import { resourceId, type ObjectName } from '../../core/objects/object.js';
import { ENDINGS } from '../../core/release/endings.js';
import { markedBy } from '../../core/workloads/hold-record.js';
import { templateRevision } from '../../core/workloads/template.js';
import type { KubeClient } from '../../kube/client.js';
import { span } from '../common/durations.js';
import { getRollout, NoSuchRollout } from '../common/rollouts.js';
import { revisionInRelease, summaryOf } from '../inspection/summary.js';

const POLL_MS = 500;

export interface Verdict {
  kind: 'done' | 'failed' | 'pending';
  message: string;
}

interface Observed {
  workload: WorkloadObject | undefined;
  rollout: Rollout;
}

/** The workload is read first: a hold that is gone by then has left its mark in the status read afterwards. */
async function read(client: KubeClient, { metadata, spec: { workloadRef } }: Rollout): Promise<Observed> {
  const type = workloadTypeOf(workloadRef);
  const workload = type && (await client.get(type, { namespace: metadata.namespace, name: workloadRef.name }));
  return { workload, rollout: await getRollout(client, metadata) };
}

function isAborted(rollout: Rollout, revision: string): boolean {
  const names = [revision, ...(running(releaseOf(rollout))?.revision === revision ? [revisionInRelease(rollout)] : [])];
  return names.includes(rollout.metadata.annotations?.[ABORT] ?? '');
}

function ending({ status }: Rollout, revision: string, awaited: boolean): Verdict {
  const [last] = status?.history ?? [];
  if (last?.revision === revision && last.outcome === ENDINGS.Success.outcome)
    return { kind: 'done', message: `Revision ${revision} is promoted.` };
  if (awaited && last?.revision === revision)
    return { kind: 'failed', message: `the release of revision ${revision} ended as ${last.outcome}` };
  if (last?.outcome === ENDINGS.Rollback.outcome && last.replaces === revision)
    return { kind: 'done', message: `The workload is rolled back to revision ${revision}.` };
  const unheld = status?.conditions?.find((each) => each.type === 'Unheld' && each.status === 'True');
  return { kind: 'done', message: `There is nothing to release.${unheld ? ` ${unheld.message}.` : ''}` };
}

function judge({ workload, rollout }: Observed, revision: string, awaited: boolean): Verdict {
  const release = running(releaseOf(rollout));
  if (!workload) return { kind: 'failed', message: 'the workload was deleted' };
  const live = templateRevision(workload.spec.template);
  if (live !== revision)
    return { kind: 'failed', message: `the template was changed from revision ${revision} to ${live} meanwhile` };
  const held = markedBy(workload) === rollout.metadata.name;
  if (held && isAborted(rollout, revision)) {
    const cause = release?.revision === revision && release.stage !== 'Clearing' && release.abortCause;
    return { kind: 'failed', message: `revision ${revision} was aborted${cause ? `: ${cause}` : ''}` };
  }
  const seen = release ? [release.revision, expectedTemplate(release)].includes(live) : !held;
  if (!seen || rollout.status?.observedGeneration !== rollout.metadata.generation)
    return { kind: 'pending', message: `Waiting for the controller to see revision ${revision}` };
  return release ? { kind: 'pending', message: summaryOf(rollout).message } : ending(rollout, revision, awaited);
}

/** Follows the template that the workload has now. The verdict is still pending if the time ran out. */
export async function waitForRelease(
  client: KubeClient,
  name: ObjectName,
  timeoutSeconds: number,
  report: (progress: string) => void,
): Promise<Verdict> {
  const deadline = performance.now() + timeoutSeconds * 1000;
  const { workload, rollout } = await read(client, await getRollout(client, name));
  if (!workload)
    throw new Error(`${resourceId(rollout.spec.workloadRef, rollout.spec.workloadRef.name)} does not exist`);
  const revision = templateRevision(workload.spec.template);
  const awaited = markedBy(workload) !== undefined || releaseOf(rollout).stage !== 'Idle';
  let verdict = judge({ workload, rollout }, revision, awaited);
  for (let reported = ''; verdict.kind === 'pending';) {
    if (verdict.message !== reported) report((reported = verdict.message));
    const left = deadline - performance.now();
    if (left <= 0)
      return { kind: 'pending', message: `timed out after ${span(timeoutSeconds * 1000)}. ${verdict.message}` };
    await sleep(Math.min(POLL_MS, left));
    try {
      verdict = judge(await read(client, rollout), revision, awaited);
    } catch (error) {
      // A release outlasts a restart of the API server, so the pipeline should too.
      if (error instanceof NoSuchRollout || hasCode(error, 401, 403)) throw error;
      verdict = { kind: 'pending', message: `Cannot read the cluster: ${messageOf(error)}` };
    }
  }
  return verdict;
}
