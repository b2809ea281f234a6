import { PROMOTE } from '../../api/keys.js';
import { exitOf, hasBeenAborted, running, type Release, type Stepping } from '../../api/release.js';
import { stepsOf } from '../../api/rollout.js';
import { notice, warning, type Report } from '../../effects/report.js';
import { sameJson } from '../../objects/json.js';
import { REGISTER } from '../../traffic/provider.js';
import { actorOf, byStatus, isOverride, withActor } from '../actors.js';
import { pauseWait } from '../current-step.js';
import { ENDINGS } from '../endings.js';
import { membersToAbort } from '../group/failing.js';
import { endedEntry, withEntry } from '../history.js';
import { startMeasuring } from '../measuring.js';
import { byUser, describeActors, revisionName } from '../names.js';
import { bypassSentence, exitHeadline, outcomeSentence } from '../sentences.js';
import { after, merge, type Result, type Situation } from '../task.js';
import { outcomeWhenReplaced } from './next-release.js';
import type { Transition } from './transitions.js';

// What a change of state records and reports. The situation has the new state.

type Effect = (situation: Situation, transition: Transition) => Result;

/** The outcome for history, if the transition ends a release that history does not have yet. */
function outcomeOf(before: Release, release: Release | undefined): string | undefined {
  const exit = exitOf(before);
  if (hasBeenAborted(before) || exit === 'Leftovers') return undefined;
  if (release && release.id !== before.id) return outcomeWhenReplaced(before, release.alreadyUpdated !== undefined);
  return exit && (!release || release.stage === 'Aborted') ? ENDINGS[exit].outcome : undefined;
}

const recordOutcome: Effect = (situation, { before }) => {
  const { release, records } = situation;
  const outcome = before.stage !== 'Idle' && outcomeOf(before, running(release));
  if (!outcome) return {};
  // A rollback in batches is a release of its own, so the one that it reverts has taken no exit.
  const inBatches = running(release)?.alreadyUpdated !== undefined;
  const members = inBatches ? membersToAbort({ ...situation, release: before }) : before.members;
  const entry = { ...endedEntry(situation, before, outcome), members };
  const actors = entry.actors ? ` It was ${describeActors(entry.actors)}.` : '';
  const message = `${outcomeSentence(entry)}. ${entry.reason ?? ''}${actors}`;
  return { records: { history: withEntry(records.history, entry) }, reports: [{ kind: 'release', outcome, message }] };
};

const recordActor: Effect = (situation, transition) => {
  const sameRelease = running(transition.release)?.id === running(transition.before)?.id;
  return {
    records: { actors: withActor(sameRelease ? situation.records.actors : [], actorOf(situation, transition)) },
  };
};

const forgetDryRuns: Effect = (_situation, { release, before }) =>
  running(release)?.id === running(before)?.id ? {} : { records: { dryRuns: [] } };

const releaseStarted: Effect = ({ facts, release, records }, { before }) => {
  if (release.stage === 'Idle' || release.id === running(before)?.id) return {};
  const { workload, routing, held, hasLeftovers } = facts;
  // With no status, nothing says when these last changed, so none of their grace periods may be skipped.
  const inherited =
    before.stage === 'Idle' && hasLeftovers ? [workload.canaryResource, ...(routing?.resources ?? [])] : [];
  const grace = records.grace.expect(inherited, 'inherit').forget([workload.resource, workload.ownPodsResource]);
  const message = `Releasing ${revisionName(release)} to ${workload.resource}, as revision ${release.revision}`;
  if (!held) return { records: { grace } };
  const risks = [...workload.warnings, ...(routing?.warnings ?? []), ...facts.snapshot.unread];
  return {
    records: { grace },
    reports: [notice('ReleaseStarted', message), ...risks.map((each) => warning('ReleaseAtRisk', each))],
  };
};

const releaseClosed: Effect = ({ facts, release, records: { grace } }, { before }) => {
  if (release.stage !== 'Idle') return {};
  const records = { grace: grace.forget(grace.entries.map(({ resource }) => resource)) };
  if (before.stage !== 'Aborted') return { records };
  const advice = facts.deleting ? 'revert its template, then run "sluice cleanup --apply"' : 'revert its template';
  const message = `${facts.workload.resource} stays held, because ${revisionName(before)} was aborted; ${advice}`;
  return { records, reports: [warning('LeftHeld', message)] };
};

const exitTaken: Effect = (situation, transition) => {
  const { facts, release } = situation;
  const reason = exitOf(release);
  if ((release.stage !== 'Exiting' && release.stage !== 'Aborted') || reason === exitOf(transition.before)) return {};
  const actor = actorOf(situation, transition);
  if (reason === 'Bypassed') return { reports: [warning(reason, bypassSentence(facts.rollout, release, actor))] };
  const message = exitHeadline(facts, release, actor ? [actor] : []);
  if (reason === 'Abort') return { reports: [warning('Aborting', message)] };
  return { reports: [reason === 'Unheld' ? warning(reason, message) : notice('Finalising', message)] };
};

/** Says why the steps did not simply go on, where a user made them do otherwise. */
const steered: Effect = (situation, transition) => {
  const { before, release, event } = transition;
  if (before.stage !== 'Stepping') return {};
  const name = revisionName(before);
  const one = (report: Report): Result => ({ reports: [report] });
  if (event?.name === 'Jump') {
    const by = byStatus(situation.facts);
    return one(
      notice(
        'Jumped',
        `${name} jumps from step ${before.step} to step ${event.step}${by ? `, as ${by.user} asks` : ''}`,
      ),
    );
  }
  if (event?.name === 'Approved' || event?.name === 'ApprovedInStatus')
    return one(
      notice('Approved', `Step ${before.step} of ${name} was approved${byUser(actorOf(situation, transition))}`),
    );
  if (event?.name === 'StepsSkipped') {
    const promoted = situation.facts.commands[PROMOTE] === before.revision;
    const cause = promoted
      ? `it was promoted${byUser(actorOf(situation, transition))}`
      : 'it is within the rollback window';
    return one(notice('StepsSkipped', `Skipping the remaining steps of ${name}, because ${cause}`));
  }
  if (isOverride(transition)) {
    const message = `${name} was let through its windows and freezes${byUser(actorOf(situation, transition))}`;
    return one(warning('Overridden', message));
  }
  const edited = !event && release.stage === 'Stepping' && release.stepsHash !== before.stepsHash;
  return edited ? one(notice('StepsEdited', 'The steps were edited')) : {};
};

/** New traffic needs its grace periods in full, even if someone else has just made the very same change. */
function expectTraffic({ facts: { routing }, release, records }: Situation<Stepping>, before: Stepping): Result {
  const [now, earlier] = [release.desired.traffic, before.desired.traffic];
  if (!routing || !now) return {};
  const changed = !sameJson({ ...now, replicas: 0 }, { ...earlier, replicas: 0 });
  // A registration that is under way goes first, and the new traffic's period follows it in any case.
  const isRegistering = (resource: string): boolean => {
    const entry = records.grace.entry(resource);
    return entry?.action === REGISTER.action && !entry.completed;
  };
  const grace = records.grace
    .reopen(earlier ? [] : routing.splits.map(({ canaryResource }) => canaryResource))
    .expect(changed ? routing.routeResources.filter((each) => !isRegistering(each)) : [], 'plan');
  return { records: { grace } };
}

const stepStateEntered: Effect = (situation, { before, event }) => {
  const { facts, release } = situation;
  if (release.stage !== 'Stepping' || before.stage !== 'Stepping') return {};
  const moved = release.state !== before.state || release.stepsHash !== before.stepsHash || event?.name === 'Jump';
  if (!moved) return {};
  const now = { ...situation, release };
  if (release.state === 'BeforeStepUpgrade')
    return {
      reports: [
        notice(
          'StepStarted',
          `${revisionName(release)} starts step ${release.step} of ${stepsOf(facts.rollout).length}`,
        ),
      ],
    };
  if (release.state === 'StepTrafficRouting') return expectTraffic(now, before);
  if (release.state === 'StepMetricsAnalysis') return startMeasuring(now);
  const pause = release.state === 'StepPaused' && pauseWait(now);
  return pause
    ? {
        reports: [
          notice(
            'StepPaused',
            `Step ${release.step} of ${revisionName(release)} is in place; waiting for ${pause.message}`,
          ),
        ],
      }
    : {};
};

// The actor is recorded last, because one that is on record is not named again.
const EFFECTS = [
  recordOutcome,
  forgetDryRuns,
  releaseStarted,
  releaseClosed,
  steered,
  exitTaken,
  stepStateEntered,
  recordActor,
];

export function effectsOf(situation: Situation, transition: Transition): Result {
  return EFFECTS.reduce<Result>((result, effect) => merge(result, effect(after(situation, result), transition)), {});
}
