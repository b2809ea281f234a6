import { ABORT, ABORTED } from '../../api/keys.js';
import { releaseOf } from '../../api/position.js';
import { exitOf, hasBeenAborted, running, type Release, type ReleaseState, type Stepping } from '../../api/release.js';
import type { Rollout } from '../../api/rollout.js';
import type { HistoryEntry } from '../../api/status.js';
import { wait } from '../../effects/outcome.js';
import { digest, nonEmpty } from '../../objects/json.js';
import { templateRevision } from '../../workloads/template.js';
import { ENDINGS } from '../endings.js';
import { revisionName } from '../names.js';
import type { Situation, Task } from '../task.js';
import { GROUP_WAIT, nextRevisionOf, type Member } from './member.js';

// How the members of a group fail together. The one that fails lists the releases that it takes back with it, and its
// history keeps the list. So no clock decides which came first, and it does not matter how late a member looks.

/** Names a release, even one that has not begun, by its template and by the release before it. */
function releaseKey({ metadata }: Rollout, revision: string, before?: { revision: string; startedAt: string }): string {
  return digest([metadata.uid, revision, before?.revision, before?.startedAt], 10);
}

/** A member has two if a newer template is waiting behind the one in its steps. */
function unpromotedReleases(member: Member): string[] {
  const { rollout } = member;
  const [release, last, next] = [running(releaseOf(rollout)), rollout.status?.history?.[0], nextRevisionOf(member)];
  const exit = release && exitOf(release);
  return [
    ...(release && !exit ? [releaseKey(rollout, release.revision, last)] : []),
    // History has no entry for the removal of leftovers.
    ...(next ? [releaseKey(rollout, next, release && exit !== 'Leftovers' ? release : last)] : []),
  ];
}

/** Whether an abort or a revert would be no news to the group. */
function isGoingBack(state: ReleaseState): boolean {
  const release = running(state);
  if (!release) return false;
  const failed = hasBeenAborted(release) || exitOf(release) === 'Abort' || exitOf(release) === 'Rollback';
  return failed || release.abortedWith !== undefined || release.alreadyUpdated !== undefined;
}

/** Whether the next decision about this Rollout may have to list its members' releases. */
export function isAboutToFail({ rollout, workload }: Member): boolean {
  const release = releaseOf(rollout);
  const reverted = workload && templateRevision(workload.spec.template) === running(release)?.stableRevision;
  return !isGoingBack(release) && (reverted === true || rollout.metadata.annotations?.[ABORT] !== undefined);
}

/** For a release that is being aborted or reverted: the members' releases that are to go back with it. */
export function membersToAbort({ facts, release }: Situation<Release>): Release['members'] {
  const { stored, workload, snapshot } = facts;
  // A Rollout that is enabled again, say, takes up an abort that the group has heard of long ago.
  const isOld =
    stored.release.stage === 'Idle' && workload.object?.metadata.annotations?.[ABORTED] === release.revision;
  // A hold that had nothing to release ends as a rollback too.
  const isEmpty = release.revision === release.stableRevision;
  if (release.members ?? (isGoingBack(release) || isOld || isEmpty)) return release.members;
  return nonEmpty(
    snapshot.members.flatMap((member) =>
      unpromotedReleases(member).map((key) => ({ name: member.rollout.metadata.name, release: key })),
    ),
  );
}

type Failure = Pick<HistoryEntry, 'outcome' | 'members'> & { name: string };

function failuresOf({ rollout }: Member): Failure[] {
  const release = running(releaseOf(rollout));
  const exit = release && exitOf(release);
  const underWay = exit ? [{ outcome: ENDINGS[exit].outcome, members: release.members }] : [];
  return [...(rollout.status?.history ?? []), ...underWay].flatMap(({ outcome, members }) =>
    members ? { name: rollout.metadata.name, outcome, members } : [],
  );
}

/** The member whose failure takes this release back, if there is one and the promotion has not begun. */
export function failedMember({ facts, release, records }: Situation): { name: string; cause: string } | undefined {
  if (release.stage !== 'Stepping' || release.alreadyUpdated !== undefined) return undefined;
  // That member may have gone since.
  if (release.abortedWith && release.abortCause) return { name: release.abortedWith, cause: release.abortCause };
  const failures = facts.snapshot.members.flatMap(failuresOf);
  if (failures.length === 0) return undefined;
  const key = releaseKey(facts.rollout, release.revision, records.history[0]);
  const ours = failures.filter(({ members }) => members?.some((each) => each.release === key));
  // An earlier failure lists the member that failed after it.
  const isLater = ({ name }: Failure): boolean =>
    ours.some(({ members }) => members?.some((each) => each.name === name));
  const first = ours.find((each) => !isLater(each)) ?? ours[0];
  if (!first) return undefined;
  const what = first.outcome === ENDINGS.Rollback.outcome ? 'reverted' : 'aborted';
  const cause = `${revisionName(release)} goes back with Rollout ${first.name} of its group, which was ${what}`;
  return { name: first.name, cause };
}

/** A wait means that the release must go no further. */
export const watchGroup: Task<Stepping> = (now) => {
  const failed = failedMember(now);
  if (!failed) return {};
  const message = `the abort, since ${failed.cause}`;
  return { outcome: wait(GROUP_WAIT, now.facts.resource, message, { nature: 'planned' }) };
};
