import { releaseOf } from '../../core/api/position.js';
import { stepPositionOf, type Stepping } from '../../core/api/release.js';
import { isDetached, type Rollout } from '../../core/api/rollout.js';
import { unlessCode } from '../../core/objects/api-error.js';
import { failedMember } from '../../core/release/group/failing.js';
import { nextRevisionOf } from '../../core/release/group/member.js';
import type { KubeClient } from '../../kube/client.js';
import { inspect } from './inspect.js';
import { readWorkload } from './live-workload.js';
import { hasAbortAnnotation } from './summary.js';

async function isAbortPending(client: KubeClient, rollout: Rollout, members: Rollout[]): Promise<boolean> {
  const state = releaseOf(rollout);
  if (isDetached(rollout)) return false;
  if (state.stage !== 'Stepping' && state.stage !== 'Clearing') {
    if (hasAbortAnnotation(rollout) && state.stage === 'Exiting' && state.reason === 'Success')
      return !state.workloadResumed;
    // An abort may take back a release that has yet to begin, which can be told only once it has.
    if (!members.some(hasAbortAnnotation)) return false;
    return nextRevisionOf({ rollout, workload: await unlessCode(403, readWorkload(client, rollout)) }) !== undefined;
  }
  // One that is still clearing away the release before follows a failure at its first step.
  const release: Stepping = { ...state, ...stepPositionOf(state), stage: 'Stepping' };
  if (hasAbortAnnotation(rollout) || release.abortCause) return true;
  const { facts } = await inspect(client, rollout);
  const others = members.filter((each) => each !== rollout).map((each) => ({ rollout: each, workload: undefined }));
  const snapshot = { ...facts.snapshot, members: others };
  return failedMember({ facts: { ...facts, snapshot }, release, records: facts.stored.records }) !== undefined;
}

/** The names of the members whose abort is asked for, or follows from another's failure, and has not begun. */
export async function pendingAborts(client: KubeClient, members: Rollout[]): Promise<string[]> {
  const pending = await Promise.all(members.map((each) => isAbortPending(client, each, members)));
  return members.filter((_each, index) => pending[index]).map(({ metadata }) => metadata.name);
}
