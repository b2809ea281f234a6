import type { MilestoneName } from '../api/hooks.js';
import { releaseOf } from '../api/position.js';
import { exitOf, running, type ReleaseState } from '../api/release.js';
import { subStatusOf, type Rollout } from '../api/rollout.js';
import type { RolloutStatus } from '../api/status.js';
import { stalledReason } from '../effects/conditions.js';
import { sameJson } from '../objects/json.js';
import { ENDINGS } from './endings.js';

/** Something that people want to be told. */
export interface Milestone {
  event: MilestoneName;
  revision: string | undefined;
  step: number | undefined;
  message: string;
}

type Status = Partial<RolloutStatus> & { release: ReleaseState };

/** An abort has a milestone of its own. */
function stallOf({ conditions }: Status): string | undefined {
  const reason = stalledReason(conditions);
  return reason === 'Aborted' ? undefined : reason;
}

function stateSince({ release }: Status): string | undefined {
  return release.stage === 'Stepping' ? release.since : undefined;
}

/** For each milestone, its message if this change of status reaches it. */
const REACHED: Record<MilestoneName, (before: Status, after: Status) => string | false | undefined> = {
  Started: (before, { release }) =>
    release.stage !== 'Idle' &&
    release.id !== running(before.release)?.id &&
    !exitOf(release) &&
    'The release has started',
  AwaitingApproval: (before, after) =>
    after.waitingFor?.reason === 'Approval' && stateSince(after) !== stateSince(before) && after.message,
  Promoted: (before, { history = [] }) =>
    history[0]?.outcome === ENDINGS.Success.outcome &&
    !sameJson(history[0], before.history?.[0]) &&
    'The revision was promoted',
  Aborted: (before, { release }) =>
    release.stage !== 'Idle' &&
    release.stage !== 'Clearing' &&
    exitOf(release) === 'Abort' &&
    exitOf(before.release) !== 'Abort' &&
    `The release is aborted: ${release.abortCause ?? ENDINGS.Abort.cause}`,
  Stalled: (before, after) => stallOf(after) !== undefined && stallOf(after) !== stallOf(before) && after.message,
};

/** What storing `status` in `rollout` amounts to. */
export function milestonesOf(rollout: Rollout, status: RolloutStatus): Milestone[] {
  const updated = { ...rollout, status };
  const before = { ...rollout.status, release: releaseOf(rollout) };
  const after = { ...status, release: releaseOf(updated) };
  return Object.entries(REACHED).flatMap(([event, reached]) => {
    const message = reached(before, after);
    if (!message) return [];
    // The next release may begin in the very status that ends this one.
    const subject = event === 'Promoted' && after.release.stage !== 'Idle' ? rollout : updated;
    const { canaryRevision: revision, currentStepIndex: step } = subStatusOf(subject) ?? {};
    return [{ event: event as MilestoneName, revision, step, message }];
  });
}
