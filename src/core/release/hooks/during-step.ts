import { DateTime } from 'luxon';
import { intervalAt } from '../../analysis/plan.js';
import type { Hook } from '../../api/hooks.js';
import type { Stepping } from '../../api/release.js';
import { hooksOf } from '../../api/rollout.js';
import { inOrder, type Result, type Situation, type Task } from '../task.js';
import { callHook } from './call.js';
import { subjectOf } from './points.js';
import { lacksNewPods } from './reach.js';

// A DuringStep hook is called in rounds, each of which is a call with one attempt.

/** `inPlace` says that the release's step has its traffic. Until then the rounds of the step before go on, as its checks do. */
function nextRound(hook: Hook, inPlace: boolean, situation: Situation<Stepping>): Result {
  const { facts, release, records } = situation;
  const stored = records.hooks.get(hook.name);
  const last = stored?.release === release.id && stored.round ? stored : undefined;
  const step = inPlace && last?.state !== 'Calling' ? release.step : last?.step;
  if (step === undefined || release.desired.unexposed || lacksNewPods(hook, situation)) return {};
  if (last && last.state !== 'Calling' && last.step === step) {
    const interval = intervalAt(facts.rollout, step);
    const left = DateTime.fromISO(last.since).plus(interval).diff(facts.time.wall);
    // More than an interval is left only if the clock was set back.
    if (left.toMillis() > 0 && left <= interval) return { wakeUps: [left] };
  }
  const round = (last?.round ?? 0) + (last?.state === 'Calling' ? 0 : 1);
  const { outcome, ...result } = callHook(hook, { ...subjectOf(situation), step, round }, situation);
  return outcome?.kind === 'reread' ? { outcome } : result;
}

function rounds(inPlace: boolean): Task<Stepping> {
  return (situation) => {
    const hooks = hooksOf(situation.facts.rollout, 'DuringStep');
    return inOrder(...hooks.map((hook) => nextRound.bind(undefined, hook, inPlace)))(situation);
  };
}

export const startRounds = rounds(true);
export const continueRounds = rounds(false);
