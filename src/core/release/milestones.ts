import type { MilestoneName } from '../api/hooks.js';
import type { Rollout } from '../api/rollout.js';
import type { RolloutStatus } from '../api/status.js';
import { subStatusOf } from '../api/sub-status.js';
import { sameJson } from '../objects/json.js';
import { ENDINGS } from './lifecycle.js';

/** Something that people want to be told. */
export interface Milestone {
  event: MilestoneName;
  revision: string | undefined;
  step: number | undefined;
  message: string;
}

type Statuses = Record<'before' | 'after', Partial<RolloutStatus>>;

function stallOf({ conditions }: Partial<RolloutStatus>): string | undefined {
  const reason = conditions?.find(({ type, status }) => type === 'Stalled' && status === 'True')?.reason;
  return reason === 'Aborted' ? undefined : reason;
}

/** For each milestone, its message if this change of status reaches it. */
const REACHED: Record<MilestoneName, (statuses: Statuses) => string | false | undefined> = {
  Started: ({ before, after: { position } }) =>
    position &&
    position.id !== before.position?.id &&
    (position.exit ?? 'Restart') === 'Restart' &&
    'The release has started',
  AwaitingApproval: ({ before, after }) =>
    after.waitingFor?.reason === 'Approval' &&
    after.position?.stateSince !== before.position?.stateSince &&
    after.message,
  Promoted: ({ before, after: { history = [] } }) =>
    history[0]?.outcome === ENDINGS.Success.outcome &&
    !sameJson(history[0], before.history?.[0]) &&
    'The revision was promoted',
  Aborted: ({ before, after: { position } }) =>
    position?.exit === 'Abort' &&
    before.position?.exit !== 'Abort' &&
    `The release is aborted: ${position.abortCause ?? ENDINGS.Abort.cause}`,
  Stalled: ({ before, after }) => stallOf(after) !== undefined && stallOf(after) !== stallOf(before) && after.message,
};

/** What storing `status` in `rollout` amounts to. */
export function milestonesOf(rollout: Rollout, status: RolloutStatus): Milestone[] {
  return Object.entries(REACHED).flatMap(([event, reached]) => {
    const message = reached({ before: rollout.status ?? {}, after: status });
    if (!message) return [];
    // The next release may begin in the very status that ends this one.
    const subject = event === 'Promoted' && status.position ? rollout : { ...rollout, status };
    const { canaryRevision: revision, currentStepIndex: step } = subStatusOf(subject) ?? {};
    return [{ event: event as MilestoneName, revision, step, message }];
  });
}
