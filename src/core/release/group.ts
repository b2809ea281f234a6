import { ABORT } from '../api/keys.js';
import { releaseOf } from '../api/position.js';
import { exitOf, expectedTemplate, running, type Release, type Stepping } from '../api/release.js';
import { groupNameOf, isDetached, stepsOf, type Rollout } from '../api/rollout.js';
import type { HistoryEntry } from '../api/status.js';
import { replicasOf, type WorkloadObject } from '../api/workload-kinds.js';
import { fault, wait, type Wait } from '../effects/outcome.js';
import { digest, nonEmpty } from '../objects/json.js';
import { heldBy, isBypassed } from '../workloads/hold-record.js';
import { templateRevision } from '../workloads/template.js';
import { ENDINGS } from './endings.js';
import { raise } from './machine/events.js';
import { revisionName } from './names.js';
import type { Situation, Task } from './task.js';

// Members never write to each other. Each reads the others' status, so a crash loses nothing that they rely on.

export const MAX_MEMBERS = 50;
const GROUP_WAIT = 'Group';

/** Another Rollout of the same group. */
export interface Member {
  rollout: Rollout;
  workload: WorkloadObject | undefined;
}

type Now = Situation<Stepping>;

/** How many steps a member has passed. One that is not releasing holds nobody up. */
function stepsPassedBy({ rollout, workload }: Member): number {
  const { metadata, spec } = rollout;
  if (spec.disabled || metadata.deletionTimestamp || isDetached(rollout)) return Infinity;
  if (!workload || heldBy(workload) !== metadata.name || isBypassed(workload) || replicasOf(workload) === 0)
    return Infinity;
  const release = running(releaseOf(rollout));
  // Its status does not tell of this template yet.
  if (!release || expectedTemplate(release) !== templateRevision(workload.spec.template)) return 0;
  if (release.alreadyUpdated !== undefined) return Infinity;
  const isNamedInAbort = metadata.annotations?.[ABORT] !== undefined;
  if (release.stage === 'Clearing') return 0;
  // An abort that is withdrawn starts again from step 1.
  if (release.stage !== 'Stepping') return isNamedInAbort === (exitOf(release) === 'Abort') ? Infinity : 0;
  if (isNamedInAbort || release.abortCause) return 0;
  return release.passed === 'All' ? Infinity : release.step - (release.passed ? 0 : 1);
}

type Failure = Pick<HistoryEntry, 'revision' | 'replaces' | 'startedAt' | 'outcome' | 'abortedWith'> & {
  underWay?: boolean;
};

function asFailure(release: Release): Failure {
  const { revision, stableRevision: replaces, startedAt, abortedWith } = release;
  const exit = exitOf(release);
  const underWay = release.stage === 'Exiting' && !release.afterAbort;
  return { revision, replaces, startedAt, abortedWith, outcome: exit ? ENDINGS[exit].outcome : '', underWay };
}

/** Its last release that was aborted or reverted, other than for the sake of the group. */
function lastFailureOf({ rollout }: Member): Failure | undefined {
  const release = running(releaseOf(rollout));
  const outcomes = [ENDINGS.Abort.outcome, ENDINGS.Rollback.outcome];
  const releases: Failure[] = [...(release ? [asFailure(release)] : []), ...(rollout.status?.history ?? [])];
  // A hold that had nothing to release ends as a rollback too.
  return releases.find(
    (each) => outcomes.includes(each.outcome) && !each.abortedWith && each.revision !== each.replaces,
  );
}

function idOf(failure: Failure | undefined): string | undefined {
  return failure && digest([failure.revision, failure.startedAt], 10);
}

/**
 * The members, each with the failure that it had when the release first saw it. One that is still under way counts
 * against a release that joins the round late, and not against one that has had its turn in it and is retried.
 */
export function knownMembers({ facts, release, records }: Situation<Release>): Release['members'] {
  const [last] = records.history;
  const members = facts.snapshot.members.map((member) => {
    const { name } = member.rollout.metadata;
    const known = release.members?.find((each) => each.name === name);
    if (known) return known;
    const failure = lastFailureOf(member);
    const counts = failure?.underWay && (!last || last.endedAt < failure.startedAt);
    return { name, failure: counts ? undefined : idOf(failure) };
  });
  return members.length < MAX_MEMBERS ? nonEmpty(members) : undefined;
}

/** The member that has failed during this release, if one has and the promotion has not begun. */
export function failedMember({ facts, release }: Situation): { name: string; cause: string } | undefined {
  if (release.stage !== 'Stepping' || release.alreadyUpdated !== undefined) return undefined;
  const failed = facts.snapshot.members.flatMap((member) => {
    const [{ name }, failure] = [member.rollout.metadata, lastFailureOf(member)];
    const known = release.members?.find((each) => each.name === name);
    return failure && known && known.failure !== idOf(failure) ? { name, failure } : [];
  });
  const first = failed.find(({ name }) => name === release.abortedWith) ?? failed[0];
  if (!first) return undefined;
  const what = first.failure.outcome === ENDINGS.Abort.outcome ? 'aborted' : 'reverted';
  const cause = `${revisionName(release)} goes back with Rollout ${first.name} of its group, which was ${what}`;
  return { name: first.name, cause };
}

/** A wait means that the release must go no further. */
export const watchGroup: Task<Stepping> = (now) => {
  const { name, cause } = failedMember(now) ?? {};
  return cause
    ? { outcome: wait(GROUP_WAIT, `Rollout/${name ?? ''}`, `the abort, since ${cause}`, { nature: 'planned' }) }
    : {};
};

/** The wait is a planned one, because the member that is behind has a deadline of its own. */
function groupWait({ facts, release }: Now, step: number): Wait | undefined {
  const { members } = facts.snapshot;
  const group = groupNameOf(facts.rollout) ?? '';
  if (members.length >= MAX_MEMBERS)
    return fault('GroupTooLarge', facts.resource, `the group ${group} has more than ${MAX_MEMBERS} members`);
  const behind = members.filter((each) => stepsPassedBy(each) < step).map(({ rollout }) => rollout.metadata.name);
  if (!behind[0] || release.alreadyUpdated !== undefined) return undefined;
  const message = `${new Intl.ListFormat('en').format(behind)} of the group ${group} to pass step ${step}`;
  return wait(GROUP_WAIT, `Rollout/${behind[0]}`, message, { nature: 'planned' });
}

/** For a step that a jump or an edit has led to. */
export const awaitGroupBeforeStep: Task<Stepping> = (now) => ({ outcome: groupWait(now, now.release.step - 1) });

/** Tells the group that the release has passed its step or all of them, and waits until every member has come as far. */
export function awaitGroup(passed: NonNullable<Stepping['passed']>): Task<Stepping> {
  return (now) => {
    const { facts, release } = now;
    const outcome = groupWait(now, passed === 'All' ? stepsOf(facts.rollout).length : release.step);
    if (!outcome || release.passed === passed) return { outcome };
    return raise(passed === 'All' ? 'AllPassedAlone' : 'StepPassedAlone')();
  };
}
