import { releaseOf } from '../../api/position.js';
import type { Stepping } from '../../api/release.js';
import { groupNameOf, stepsOf, type Rollout } from '../../api/rollout.js';
import { replicasOf } from '../../api/workload-kinds.js';
import { fault, wait, type Wait } from '../../effects/outcome.js';
import { NO_PERIOD } from '../../grace/gated-step.js';
import { raise, requestInStatus } from '../machine/events.js';
import { onlyIf, type Situation, type Task } from '../task.js';
import { GROUP_WAIT, hasAbortAnnotation, isHolding, MAX_MEMBERS, nextRevisionOf, type Member } from './member.js';

// How the members of a group wait for each other. The one that is furthest behind never waits, so there is no deadlock.

type Now = Situation<Stepping>;

/** One that is not releasing holds nobody up, and so counts as having passed every step. */
function stepsPassedBy(member: Member): number {
  const { rollout, workload } = member;
  if (!isHolding(member) || (workload && replicasOf(workload) === 0)) return Infinity;
  const release = releaseOf(rollout);
  if (release.stage === 'Idle' || nextRevisionOf(member)) return 0;
  if (release.alreadyUpdated !== undefined || release.stage === 'Aborted') return Infinity;
  // Until its status tells of an abort, nobody knows whether that takes them back too.
  if (release.stage === 'Exiting') return release.reason === 'Success' && hasAbortAnnotation(member) ? 0 : Infinity;
  if (release.stage === 'Clearing' || hasAbortAnnotation(member)) return 0;
  return release.passed === 'All' ? Infinity : release.step - (release.passed ? 0 : 1);
}

function behind(members: Member[], step: number): string[] {
  return members.filter((each) => stepsPassedBy(each) < step).map(({ rollout }) => rollout.metadata.name);
}

/** The step that every member must have passed before the release goes on. A promotion is the step after the last. */
function awaitedStep(rollout: Rollout, { passed, step }: Stepping): number {
  return passed === 'All' ? stepsOf(rollout).length : step - (passed ? 0 : 1);
}

/** Whether the Rollout, as it is stored, is at a point where it waits for these members, and they seem to let it pass. */
export function isAboutToGoOn(rollout: Rollout, members: Member[]): boolean {
  const [release, request] = [releaseOf(rollout), requestInStatus(rollout)];
  if (release.stage !== 'Stepping' || members.length >= MAX_MEMBERS) return false;
  if (request?.name === 'Jump') return behind(members, request.step - 1).length === 0;
  const waits = release.passed !== undefined || rollout.status?.waitingFor?.reason === GROUP_WAIT;
  return waits && behind(members, awaitedStep(rollout, release)).length === 0;
}

/** A rollback in batches is a revert, and nothing holds that up. */
function takesPart({ facts, release }: Now): boolean {
  return facts.snapshot.members.length > 0 && release.alreadyUpdated === undefined;
}

/** The wait is a planned one, because the member that is behind has a deadline of its own. */
function groupWait({ facts: { rollout, snapshot, resource } }: Now, step: number): Wait | undefined {
  const group = `the group ${groupNameOf(rollout) ?? ''}`;
  if (snapshot.members.length >= MAX_MEMBERS)
    return fault('GroupTooLarge', resource, `${group} has more than ${MAX_MEMBERS} members; split it`);
  const names = behind(snapshot.members, step);
  if (!names[0]) return undefined;
  const message = `${new Intl.ListFormat('en').format(names)} of ${group} to pass step ${step}`;
  return wait(GROUP_WAIT, `Rollout/${names[0]}`, message, { nature: 'planned' });
}

/** For a step that a jump or an edit has led to. */
export const awaitGroupBeforeStep = onlyIf<Stepping>(takesPart, (now) => ({
  outcome: groupWait(now, now.release.step - 1),
}));

/** Tells the group that the release has passed its step or all of them, and waits until every member has come as far. */
export function awaitGroup(passed: NonNullable<Stepping['passed']>): Task<Stepping> {
  return onlyIf(takesPart, (now) => {
    const { facts, release } = now;
    if (release.passed !== passed) return raise(passed === 'All' ? 'AllPassedAlone' : 'StepPassedAlone')();
    const outcome = groupWait(now, awaitedStep(facts.rollout, release));
    const stored = facts.stored.release;
    if (outcome || (stored.stage === 'Stepping' && stored.passed === passed && stored.step === release.step))
      return { outcome };
    // Only the next decision, which `isAboutToGoOn`, has the members' workloads as they really are.
    const message = `the other members of the group ${groupNameOf(facts.rollout) ?? ''} to be read`;
    return { outcome: wait(GROUP_WAIT, facts.resource, message, { nature: 'planned' }), wakeUps: [NO_PERIOD] };
  });
}
